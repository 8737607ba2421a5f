"""`diff`: the addresses that a deploy adds, changes and removes."""

from datetime import date, datetime
from typing import NamedTuple

from sitemap_ext._deploy.read.sources import Live, Source
from sitemap_ext._deploy.read.walk import Fault, Walk
from sitemap_ext._messages import SitemapError
from sitemap_ext._progress import track
from sitemap_ext._protocol.times import instant, parse_time
from sitemap_ext._protocol.urls import normalise, without_credentials

_Dates = dict[str, str | None]


class Difference(NamedTuple):
    added: list[str]
    changed: list[str]
    removed: list[str]
    #: Addresses on both sides whose new entry has no date, so that a change cannot show.
    undated: int
    first_deploy: bool

    def as_text(self) -> str:
        kinds = {"added": self.added, "changed": self.changed, "removed": self.removed}
        totals = ", ".join(f"{len(urls):,} {kind}" for kind, urls in kinds.items())
        if self.first_deploy:
            totals += "; a first deploy, as the old site answers 404"
        if self.undated:
            totals += f"; {self.undated:,} without a date to compare"
        lines = (f"{kind:<7} {url}" for kind, urls in kinds.items() for url in urls)
        return "\n".join([*lines, f"sitemap-ext: {totals}"])


def compare(old_source: Source, new_source: Source) -> Difference:
    new = _entries(new_source)
    old = _entries(old_source)
    for source, entries in ((old_source, old), (new_source, new)):
        if entries is None and not (source is old_source and isinstance(source, Live)):
            place = source.name(source.only or source.site_url)
            raise SitemapError(
                f"{place} has no sitemap, so there is nothing to compare.", "no-sitemap"
            )
    before, after = old or {}, new or {}
    kept = before.keys() & after.keys()
    return Difference(
        sorted(after.keys() - kept),
        sorted(url for url in kept if _changed(before[url], after[url])),
        sorted(before.keys() - kept),
        sum(not after[url] for url in kept),
        old is None,
    )


def _entries(source: Source) -> _Dates | None:
    """None if there is no sitemap at all. Half a site would make the other half look new."""
    walk, entries = Walk(source), _Dates()
    for step in walk:
        if isinstance(step, Fault):
            if step.problem.code == "nested-index":
                continue
            raise step.as_error()
        _, place, document = step
        if document.kind == "text" and not document.items:
            raise SitemapError(f"{place} is empty.", "empty")
        for item in track(document.items, f"Reading {place}"):
            try:
                loc = normalise(item.loc)
            except ValueError as error:
                text = f"{place}, line {item.line}: {item.loc[:200]!r} {error}."
                raise SitemapError(without_credentials(text), "bad-address") from None
            if document.kind != "sitemapindex":
                entries[loc] = entries.get(loc) or item.field("lastmod")
    if walk.found and (missing := walk.advertised_in_vain()):
        text = f"robots.txt names {missing[0]}, which does not exist."
        raise SitemapError(text, "missing-sitemap")
    return entries if walk.found else None


def _changed(before: str | None, after: str | None) -> bool:
    """A lost date is no change: shallow clones lose them. Nor is the same time in another form."""
    if not after or before == after:
        return False
    try:
        one, other = parse_time(before), parse_time(after)
    except ValueError:
        return True
    if isinstance(one, datetime) and isinstance(other, datetime):
        return one != other
    return _day(one) != _day(other)


def _day(value: date) -> date:
    return instant(value).date()
