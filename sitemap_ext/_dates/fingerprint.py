"""A page's fingerprint: a digest that changes when, and only when, what readers see changes."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._dates.digests import FileDigests, digest
from sitemap_ext._dates.noise import BuildStamps, TextCleaner, link_key
from sitemap_ext._dates.visible import Image, Visible, read_visible
from sitemap_ext._generators.markup import COLLECTED_IMAGES, EMOJI_IMAGE, PLOTTED_IMAGE
from sitemap_ext._model import Page, Site
from sitemap_ext._protocol.urls import is_html, path_of, resolve

_Urls = tuple[str, ...]

_SPACE_AT_LINE_END = re.compile(r"[^\S\n]+$", re.M)


class Fingerprint(NamedTuple):
    value: str
    #: The value without the day and the commit of this build. Empty if the page shows neither.
    unstamped: str = ""
    #: Other values that the same content may have had under the last deploy's site URL.
    earlier: tuple[str, ...] = ()


def content_fingerprint(html: bytes) -> str:
    """Return a digest of a page's text, which stays the same when the page moves."""
    return _text_digest(read_visible(html), TextCleaner(()).clean)


class Fingerprinter:
    """Makes the fingerprints of one build. `pages` has every file that the generator knows."""

    def __init__(
        self,
        site: Site,
        pages: Iterable[Page],
        *,
        ignored: Sequence[str],
        cleaner: TextCleaner,
        stamps: BuildStamps,
        files: FileDigests,
        read_html: Callable[[str], bytes],
        earlier_site_url: str | None,
    ) -> None:
        self._site = site
        self._ignored = ignored
        self._cleaner = cleaner
        self._stamps = stamps
        self._files = files
        self._read_html = read_html
        self._sources = {p.path: p.source for p in pages if p.source and not p.generated}
        # A link that spells out the site URL may have been generated from it, or typed. After a
        # move the first kind has changed and the second has not, but neither changes the page.
        self._site_urls: list[_Urls] = [(site.url,)]
        if earlier_site_url and earlier_site_url != site.url:
            both = sorted((site.url, earlier_site_url), key=len, reverse=True)
            self._site_urls += [(earlier_site_url,), tuple(both)]

    def of(self, page: Page, link: str, data_files: Sequence[str]) -> Fingerprint:
        """Make a page's fingerprint. `data_files` are those that its `depends_on` names."""
        data = self._files.of(data_files)
        if not (page.rendered or is_html(page.path)):
            return Fingerprint(digest(self._files.of([self._site.directory / page.path]), data))
        visible = read_visible(self._read_html(page.path), self._ignored)
        clean, unstamp = self._cleaner.clean, self._stamps.remove
        text = _text_digest(visible, clean)
        targets = [self._targets(visible, page, link, urls) for urls in self._site_urls]
        value, *earlier = (digest(text, each, data) for each in targets)
        unstamped = ""
        if unstamp(visible.text) != visible.text or unstamp(targets[0]) != targets[0]:
            text = _text_digest(visible, lambda each: unstamp(clean(each)))
            unstamped = digest(text, unstamp(targets[0]), data)
        return Fingerprint(value, unstamped, tuple(each for each in earlier if each != value))

    def _targets(self, visible: Visible, page: Page, link: str, site_urls: _Urls) -> str:
        links = (link_key(each, link, site_urls) for each in visible.links)
        images = (self._image_key(each, page, link, site_urls) for each in visible.images)
        return "\n".join([*links, "", *images])

    def _image_key(self, image: Image, page: Page, link: str, site_urls: _Urls) -> str:
        if EMOJI_IMAGE.search(image.source):
            return image.alternative
        name, sources = link_key(image.source, link, site_urls), []
        url = resolve(self._site.url + link, image.source) or ""
        path = path_of(url.removeprefix(self._site.url)) if url.startswith(self._site.url) else ""
        if path in self._sources:
            sources = [self._sources[path]]
        elif posixpath.dirname(path) == COLLECTED_IMAGES:
            # Sphinx numbers images that share a name, so this name depends on other pages.
            sources = _named_like(posixpath.basename(path), page.dependencies)
            name = sources[0].name if sources else name
        content = self._files.of(f for f in sources if not PLOTTED_IMAGE.search(f.as_posix()))
        # Without an author's text, Sphinx uses the image's URL as its alternative text.
        is_default = image.alternative == "".join(image.source.split())
        return f"{name} {content} {'' if is_default else image.alternative}"


def _named_like(name: str, files: Iterable[Path]) -> list[Path]:
    """Return the files that have this name, perhaps without a number at the end of its stem."""
    stem, suffix = os.path.splitext(name)
    stems = (stem[:end] for end in range(len(stem), len(stem.rstrip("0123456789")) - 1, -1))
    for each in stems:
        if found := [file for file in files if file.name == each + suffix]:
            return found
    return []


def _text_digest(visible: Visible, clean: Callable[[str], str]) -> str:
    blocks = (_SPACE_AT_LINE_END.sub("", clean(each)).strip("\n") for each in visible.preformatted)
    return digest("".join(clean(visible.text).split()), visible.ticks, *blocks)
