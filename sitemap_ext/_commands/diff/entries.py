"""Read one side of a comparison."""

from collections.abc import Iterator

from sitemap_ext._messages import Message, SitemapError, notice
from sitemap_ext._progress import track
from sitemap_ext._protocol.urls import normalise, without_credentials
from sitemap_ext._site.sitemaps.walk import Fault, Walk
from sitemap_ext._site.sources import Folder, Source, sitemap_folders


class Side:
    """Yields the URL and the date of each entry.

    It raises if any sitemap is unreadable, so that its URLs are not reported as added or removed.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        #: The URLs of the sitemaps and indexes that were read.
        self.files: list[str] = []
        self._walk = Walk(source, details=False)

    def __iter__(self) -> Iterator[tuple[str, str | None]]:
        for step in self._walk:
            if isinstance(step, Fault):
                if step.problem.code == "nested-index":
                    continue
                raise step.as_error()
            url, place, document = step
            self.files.append(url)
            if document.kind == "text" and not document.items:
                raise SitemapError(f"{place} is empty.", "empty")
            is_index = document.kind == "sitemapindex"
            for item in track(document.items, f"Reading {place}"):
                try:
                    loc = normalise(item.loc)
                except ValueError as error:
                    text = f"{place}, line {item.line}: {item.loc[:200]!r} {error}."
                    raise SitemapError(without_credentials(text), "bad-address") from None
                if not is_index:
                    yield loc, item.lastmod
        self._raise_if_incomplete()

    def _raise_if_incomplete(self) -> None:
        source = self.source
        if self.has_sitemap and (missing := self._walk.missing_robots_sitemaps()):
            text = f"robots.txt names {missing[0]}, which does not exist."
            raise SitemapError(text, "missing-sitemap")
        if not self.has_sitemap and source.robots_problem:
            raise SitemapError(
                f"{source.name(source.robots_url)}: {source.robots_problem}. It may name the "
                "sitemap, and none was found elsewhere. Run again, or give the sitemap's URL.",
                "unreadable",
            )

    @property
    def has_sitemap(self) -> bool:
        """Whether a sitemap was found. This is known once the entries have been read."""
        return bool(self._walk.found)

    def notices(self) -> Iterator[Message]:
        if problem := self.source.robots_problem:
            text = "Sitemaps that only robots.txt names were not compared."
            place = self.source.name(self.source.robots_url)
            yield notice("robots-unreadable", f"{place}: {problem}. {text}")

    def no_sitemap_error(self) -> SitemapError:
        source = self.source
        place, fix = source.name(source.only or source.site_url), ""
        if isinstance(source, Folder) and (inner := sitemap_folders(source.directory)):
            first = source.directory / inner[0]
            fix = f" The sitemap is in {first}; give that directory."
            if not all(each.startswith(inner[0]) for each in inner):
                fix = f" Give a directory that has one, such as {first}, or run `index` first."
        return SitemapError(
            f"{place} has no sitemap, so there is nothing to compare.{fix}", "no-sitemap"
        )
