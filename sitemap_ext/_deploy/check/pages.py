"""The faults that show when a folder's sitemaps are held against its pages."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sitemap_ext._deploy.assembled.versions import version_folders
from sitemap_ext._deploy.check.findings import Finding, finding
from sitemap_ext._deploy.read.sources import Folder, index_names, sitemap_folders
from sitemap_ext._generators.output import walk
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._pages.head_urls import resolve_head_urls
from sitemap_ext._pages.html import Head, read_page
from sitemap_ext._pages.select import why_not_a_page
from sitemap_ext._progress import track
from sitemap_ext._protocol.robots import Robots
from sitemap_ext._protocol.urls import is_html, link_to, restyle, same_page
from sitemap_ext._record import Kind, Record


class Listing(NamedTuple):
    """Where an address is listed."""

    place: str
    line: int


class PageCheck:
    def __init__(self, folder: Folder, exclude: Patterns) -> None:
        self._folder = folder
        self._exclude = exclude
        self._robots = folder.robots or Robots()
        self._records = [
            (prefix, Record.read(folder.directory / prefix / name))
            for prefix in ("", *sitemap_folders(folder.directory))
            for name in index_names(folder.directory / prefix)
        ]

    def run(self, listed: Mapping[str, Listing]) -> Iterator[Finding]:
        folder, by_path = self._folder, dict[str, str]()
        for url, (place, line) in listed.items():
            if not folder.covers(url):
                continue
            path = folder.page_file(url[len(folder.site_url) :])
            if path is None:
                # `extra_urls` names what the build does not produce.
                if not self._is_recorded("extra", url[len(folder.site_url) :]):
                    yield finding("dead-entry", place, line, f"{url} has no file in the folder")
            elif by_path.setdefault(path, url) != url and "?" not in url:
                yield finding(
                    "duplicate", place, line, f"{url} is the same page as {by_path[path]}"
                )

        pages = {path: helper for path, helper in walk(folder.directory) if is_html(path)}
        pages |= {path: False for path in by_path if is_html(path)}
        # The index of a mike site leaves whole versions out on purpose.
        versions = version_folders(folder.directory)
        unindexed = tuple(v for v in versions if not any(p.startswith(v) for p in by_path))
        for path, helper in track(list(pages.items()), "Reading pages"):
            place = str(folder.directory / path)
            try:
                head, _ = read_page(folder.directory / path)
            except OSError as error:
                yield finding("unreadable", place, None, f"it cannot be read: {error.strerror}")
                continue
            wanted = not (path in by_path or helper or path.startswith(unindexed))
            for code, message in self._problems(path, head, by_path.get(path), wanted):
                yield finding(code, place, None, message)

    def _problems(
        self, path: str, head: Head, listed_as: str | None, wanted: bool
    ) -> Iterator[tuple[str, str]]:
        folder = self._folder
        own = folder.site_url + link_to(path)
        url = listed_as or restyle(own, "directory")
        _, redirect, canonicals = resolve_head_urls(head, own)
        if redirect:
            if listed_as:
                yield "redirect-listed", f"{url} is listed, but redirects to {redirect}"
            return
        if head.noindex and listed_as:
            yield "noindex-listed", f"{url} is listed, but has noindex"
        blocked = self._robots.blocks(url)
        if head.noindex and blocked:
            yield "noindex-unseen", f"{url} has noindex, but robots.txt keeps crawlers from it"
        for canonical in canonicals:
            if folder.covers(canonical) and not head.noindex:
                if folder.page_file(canonical[len(folder.site_url) :]) is None:
                    yield "dead-canonical", f"its canonical, {canonical}, has no file in the folder"
            if listed_as and not same_page(canonical, url):
                yield "canonical-mismatch", f"{url} is listed, but its canonical is {canonical}"
        indexable = not (head.noindex or blocked) and all(same_page(c, own) for c in canonicals)
        if wanted and indexable and not why_not_a_page(path, head):
            link = url[len(folder.site_url) :]
            if not (self._is_recorded("omitted", path) or self._exclude.match_page(link, path)):
                yield "unlisted-page", f"{url} can be indexed, but is in no sitemap"

    def _is_recorded(self, kind: Kind, path: str) -> bool:
        """Whether the build that made this part of the site noted the path as meant."""
        return any(
            path.startswith(prefix) and record.has(kind, path[len(prefix) :])
            for prefix, record in self._records
        )
