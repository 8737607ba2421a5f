"""Find a site's sitemaps and follow its indexes, one file at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sitemap_ext._deploy.read.reader import Document, Item, Unreadable, parse_sitemap
from sitemap_ext._deploy.read.sources import WELL_KNOWN, Source
from sitemap_ext._messages import SitemapError
from sitemap_ext._protocol.urls import resolve

_DEEPEST = 4


class Visit(NamedTuple):
    url: str
    #: The file, as the user calls it.
    place: str
    document: Document


class Fault(NamedTuple):
    place: str
    problem: Unreadable

    def as_error(self) -> SitemapError:
        line = f", line {self.problem.line}" if self.problem.line else ""
        return SitemapError(f"{self.place}{line}: {self.problem}.", self.problem.code)


class Walk:
    """Yields each file once, so that cycles end; and nothing if the site has no sitemap."""

    def __init__(self, source: Source, wanted: Callable[[str], bool] | None = None) -> None:
        self._wanted = wanted
        self._source = source
        #: The addresses that turned out to have a file.
        self.found: set[str] = set()
        self.indexes: set[str] = set()

    def __iter__(self) -> Iterator[Visit | Fault]:
        source = self._source
        if source.only:
            yield from self._visit(source.only)
            return
        for url in dict.fromkeys((*source.indexes(), *self.advertised())):
            yield from self._visit(url)
        # Crawlers try sitemap.xml whether or not anything names it. The others are last resorts.
        for url in (source.site_url + name for name in WELL_KNOWN):
            yield from self._visit(url)
            if self.found:
                break

    def advertised(self) -> list[str]:
        """This site's sitemaps in robots.txt."""
        source = self._source
        named = source.robots.sitemaps if source.robots and not source.only else []
        return [url for url in named if url.startswith(source.site_url) and self._is_wanted(url)]

    def advertised_in_vain(self) -> list[str]:
        return [url for url in self.advertised() if url not in self.found]

    def _is_wanted(self, url: str) -> bool:
        return self._wanted is None or self._wanted(url)

    def _visit(self, url: str, depth: int = 0) -> Iterator[Visit | Fault]:
        # A file and its gzipped copy are one sitemap, unless an index names both.
        twin = url.removesuffix(".gz") if url.endswith(".gz") else f"{url}.gz"
        if url in self.found or (twin in self.found and not depth):
            self.found.add(url)
            return
        place = self._source.name(url)
        try:
            document = self._load(url)
        except Unreadable as problem:
            self.found.add(url)
            yield Fault(place, problem)
            return
        if document is None:
            return
        self.found.add(url)
        if document.for_theme and not self._source.only:
            return
        yield Visit(url, place, document)
        if document.kind == "sitemapindex":
            self.indexes.add(url)
            for item in document.items:
                yield from self._child(item, place, depth)

    def _load(self, url: str) -> Document | None:
        data = self._source.read(url)
        return None if data is None else parse_sitemap(data)

    def _child(self, item: Item, place: str, depth: int) -> Iterator[Visit | Fault]:
        def fault(code: str, words: str) -> Fault:
            return Fault(place, Unreadable(code, f"it names {item.loc}, which {words}", item.line))

        url = resolve("", item.loc)
        if url is None:
            yield fault("bad-address", "is not a full address")
        elif not self._source.covers(url):
            yield fault("foreign-sitemap", f"is outside {self._source.site_url} and was not read")
        elif depth == _DEEPEST:
            yield fault("too-deep", f"lies below {_DEEPEST} other indexes and was not read")
        elif self._is_wanted(url):
            yield from self._visit(url, depth + 1)
            if url not in self.found:
                yield fault("missing-sitemap", "does not exist")
            elif url in self.indexes:
                yield fault("nested-index", "is an index itself")
