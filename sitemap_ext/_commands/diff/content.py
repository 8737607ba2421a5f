"""Find the fingerprints of a site's pages: in its manifests, or by reading the pages."""

import re
from contextlib import suppress

from sitemap_ext._commands.diff.entries import Side
from sitemap_ext._dates.fingerprint import content_fingerprint
from sitemap_ext._dates.manifest import DamagedManifest, PageState, manifest_name, parse_manifest
from sitemap_ext._messages import Message, SitemapError, notice
from sitemap_ext._protocol.urls import folder_of, is_html
from sitemap_ext._site.built import BuiltSite
from sitemap_ext._site.sitemaps.document import Outage, Unreadable
from sitemap_ext._site.sitemaps.reader import decompressed, looks_like_html

_FALLBACK = "Changes are judged by dates instead."
#: What follows the stem of the `filename` option in the names that a build writes.
_AFTER_STEM = re.compile(r"(?:-index)?\.xml(?:\.gz)?\Z")


class Manifests:
    """The manifests that lie beside the sitemaps of one side. A site with versions has several."""

    def __init__(self, side: Side) -> None:
        self.notices: list[Message] = []
        #: By URL.
        self.pages: dict[str, PageState] = {}
        self.schemes: set[tuple[int, str]] = set()
        self._source = side.source
        # An index comes before its sitemaps, so the first file in a directory gives the stem.
        first_files = {folder_of(url): url for url in reversed(side.files)}
        for directory, url in first_files.items():
            stem, found = _AFTER_STEM.subn("", url)
            if found:
                self._read(directory, manifest_name(f"{stem}.xml"))

    def _read(self, directory: str, url: str) -> None:
        place = self._source.name(url)
        try:
            data = self._source.read(url)
            # Some servers send a web page for every file that they do not have.
            if data is None or (not data.startswith(b"{") and looks_like_html(data)):
                return
            manifest = parse_manifest(decompressed(data), place)
        except (Unreadable, DamagedManifest) as problem:
            # And others answer 403.
            if isinstance(problem, Outage | DamagedManifest):
                self.notices.append(notice("manifest-unused", f"{place}: {problem}. {_FALLBACK}"))
        except SitemapError:
            text = f"{place} was written by a newer release of sitemap-ext. {_FALLBACK}"
            self.notices.append(notice("manifest-unused", text))
        else:
            self.schemes.add(manifest.scheme)
            self.pages |= {directory + link: page for link, page in manifest.pages.items()}

    def fingerprint(self, url: str) -> str | None:
        page = self.pages.get(url)
        return (page.unstamped or page.fingerprint) if page else None


def comparable_manifests(
    old: Side, new: Side, notices: list[Message]
) -> tuple[Manifests, Manifests] | None:
    """Return the manifests of both sides, if their fingerprints can be compared.

    If a manifest exists but cannot be used, add a notice.
    """
    after = Manifests(new)
    notices += after.notices
    if not after.pages:
        return None
    before = Manifests(old)
    notices += before.notices
    if not before.pages:
        return None
    if len(before.schemes | after.schemes) > 1:
        text = "The manifests come from different releases or content_ignore settings."
        notices.append(notice("manifest-unused", f"{text} {_FALLBACK}"))
        return None
    return before, after


def text_fingerprint(site: BuiltSite, url: str) -> str | None:
    """Return a digest of the text of the page at a URL, or None if there is no such page."""
    folder = site.folder
    path = folder.page_file(site.link(url)) if folder.covers(url) else None
    with suppress(Unreadable):
        if path and is_html(path) and (data := folder.read_path(path)):
            return content_fingerprint(data)
    return None
