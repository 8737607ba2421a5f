"""Validate entries one at a time and deal them out to the series that they belong in."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import lru_cache

from sitemap_ext._languages import X_DEFAULT, hreflang
from sitemap_ext._messages import SitemapError
from sitemap_ext._model import Entry, News
from sitemap_ext._options import Options
from sitemap_ext._times import build_clock, format_time, instant, parse_time
from sitemap_ext._urls import (
    MAX_LENGTH,
    MIN_LENGTH,
    is_plain_path,
    normalise,
    path_of,
    without_credentials,
)
from sitemap_ext._writer import elements
from sitemap_ext._writer.files import Staging
from sitemap_ext._writer.split import NO_PREFIXES, Series
from sitemap_ext._writer.xml import BAIDU_NAMESPACES, Element, Envelope, Layout, escape

BAIDU_MAX_BYTES = 10_485_759
BAIDU_MAX_LENGTH = 256

_BAIDU_MOBILE = {"responsive": "pc,mobile", "adaptive": "htmladapt", "mobile": "mobile"}
NEWS_MAX_URLS = 1000
_NEWS_AGE = timedelta(days=2)
#: Repeats are looked for in runs of this many entries, so that memory has a bound.
_REMEMBERED = 100_000


class Sorter:
    def __init__(
        self, staging: Staging, site_url: str, options: Options, envelope: Envelope
    ) -> None:
        def series(
            envelope: Envelope, urls: int = options.max_urls, size: int = options.max_bytes
        ) -> Series:
            limits = min(urls, options.max_urls), min(size, options.max_bytes)
            return Series(staging, envelope, *limits)

        self.groups: defaultdict[str, Series] = defaultdict(lambda: series(envelope))
        self.text = series(Envelope(root=None))
        self.news = series(envelope, urls=NEWS_MAX_URLS)
        self.baidu = series(Envelope(namespaces=BAIDU_NAMESPACES), size=BAIDU_MAX_BYTES)
        self.listed = self.dated = self.too_long_for_baidu = 0
        self._site_url = site_url
        self._options = options
        self._layout = Layout(options.indent)
        self._now = build_clock() if options.news else None

    def add_all(self, entries: Iterable[Entry]) -> None:
        options, site_url, start = self._options, self._site_url, len(self._site_url)
        xml, text, baidu = "xml" in options.formats, "txt" in options.formats, options.baidu
        grouped, mobile = options.split_by != "none", options.mobile == "mobile"
        lay_out, groups, plain_site = self._layout.entry, self.groups, escape(site_url) == site_url
        lastmod_of: Callable[[object], str] = lru_cache(maxsize=1 << 14)(
            lambda value: elements.checked(
                "lastmod", lambda each: format_time(each, options.lastmod_format), value
            )
        )
        seen: set[str] = set()
        for entry in entries:
            try:
                loc = escaped = entry.loc
                if not (plain_site and loc.startswith(site_url) and is_plain_path(loc, start)):
                    loc = self._in_scope(loc)
                    escaped = escape(loc)
                if not MIN_LENGTH <= len(loc) <= MAX_LENGTH:
                    raise ValueError(
                        f"its address has {len(loc):,} characters once encoded, and the protocol "
                        f"allows {MIN_LENGTH} to {MAX_LENGTH:,}"
                    )
                if loc in seen:
                    raise ValueError("its address was given before")
                if len(seen) == _REMEMBERED:
                    seen.clear()
                seen.add(loc)
                self.listed += 1
                lastmod = None
                if entry.lastmod is not None:
                    lastmod = lastmod_of(entry.lastmod)
                    self.dated += 1
                children, prefixes = "", NO_PREFIXES
                if (
                    entry.changefreq is not None
                    or entry.priority is not None
                    or entry.alternates
                    or entry.images
                    or entry.videos
                    or mobile
                ):
                    children, prefixes = self._children(entry, loc, mobile)
                if xml:
                    series = groups[self._group(entry, loc, lastmod) if grouped else ""]
                    series.add(lay_out("url", escaped, lastmod, children), lastmod, prefixes)
                if text:
                    self.text.add(f"{loc}\n", lastmod)
                if baidu:
                    self._add_for_baidu(entry, loc, lastmod)
                if entry.news is not None:
                    self._add_news(entry.news, escaped, lastmod)
            except (ValueError, TypeError, AttributeError) as error:
                raise _invalid(entry, error) from None

    def _in_scope(self, address: str) -> str:
        try:
            loc = normalise(address)
        except ValueError as error:
            raise ValueError(f"its address {error}") from None
        if not loc.startswith(self._site_url):
            raise ValueError(f"a sitemap at {self._site_url} covers only that folder and below")
        return loc

    def _children(self, entry: Entry, loc: str, mobile: bool) -> tuple[str, frozenset[str]]:
        children = [*elements.hints(entry), *elements.extensions(entry, loc)]
        if mobile:
            children.append(Element("mobile:mobile"))
        prefixes = frozenset(child.prefix for child in children if child.prefix)
        return self._layout.children(children), prefixes

    def _group(self, entry: Entry, loc: str, lastmod: str | None) -> str:
        if entry.group is not None:
            return str(entry.group)
        if self._options.split_by == "year":
            return (lastmod or "")[:4]
        if self._options.split_by == "language":
            tags = (hreflang(a.hreflang) for a in entry.alternates if normalise(a.href) == loc)
            return next((tag.lower() for tag in tags if tag != X_DEFAULT), "")
        section, slash, _ = path_of(loc[len(self._site_url) :]).partition("/")
        return section if slash else ""

    def _add_for_baidu(self, entry: Entry, loc: str, lastmod: str | None) -> None:
        if len(loc) > BAIDU_MAX_LENGTH:
            self.too_long_for_baidu += 1
            return
        children, prefixes = list(elements.hints(entry)), NO_PREFIXES
        if self._options.mobile:
            kind = _BAIDU_MOBILE[self._options.mobile]
            children.append(Element("mobile:mobile", (), {"type": kind}))
            prefixes = frozenset({"mobile"})
        text = self._layout.entry("url", escape(loc), lastmod, self._layout.children(children))
        self.baidu.add(text, lastmod, prefixes)

    def _add_news(self, news: News, escaped: str, lastmod: str | None) -> None:
        if self._options.news is None or self._now is None:
            raise ValueError("it has news, so the news option must give a name and a language")
        article = self._layout.children([elements.article(news, self._options.news)])
        published = parse_time(news.publication_date)
        if self._now - _NEWS_AGE <= instant(published) <= self._now:
            newest = max(lastmod or "", format_time(published, self._options.lastmod_format))
            text = self._layout.entry("url", escaped, lastmod, article)
            self.news.add(text, newest, frozenset({"news"}))


def _invalid(entry: object, error: Exception) -> SitemapError:
    if not isinstance(entry, Entry):
        return SitemapError(f"{entry!r:.200} is not an Entry; write Entry(address).", "bad-entry")
    problem = str(error) if isinstance(error, ValueError) else f"a field has a wrong type ({error})"
    text = f"The entry {entry.loc!r:.300} is invalid: {problem.rstrip('.')}."
    return SitemapError(without_credentials(text), "bad-entry")
