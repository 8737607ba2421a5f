"""Decide which pages are listed and under which URL, and why the others are left out."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from sitemap_ext._generators.platforms import reaches_crawlers
from sitemap_ext._messages import Message, SitemapError, count, warning
from sitemap_ext._model import Omitted, Site
from sitemap_ext._options import Options
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._pages.read import ReadPage
from sitemap_ext._protocol.limits import MAX_URL_LENGTH, MIN_URL_LENGTH
from sitemap_ext._protocol.robots import Robots, site_robots
from sitemap_ext._protocol.urls import (
    files_behind,
    is_absolute,
    is_html,
    page_key,
    path_of,
    resolve,
    restyle,
    same_page,
    without_credentials,
)
from sitemap_ext._record import Record
from sitemap_ext._site.indexable import why_not_a_page

#: The reasons that nobody can see in the built site.
_INVISIBLE_REASONS = (
    *(Omitted.EXCLUDED, Omitted.OPTED_OUT, Omitted.HELPER, Omitted.DRAFT),
    *(Omitted.FALLBACK, Omitted.DUPLICATE, Omitted.LENGTH),
)


class Omission(NamedTuple):
    reason: Omitted
    #: The URL or the file that the reason concerns.
    detail: str | None = None


class ListedPage(Struct, frozen=True):
    url: str
    read: ReadPage


class OmittedPage(Struct, frozen=True):
    url: str
    read: ReadPage
    omission: Omission


class Selection(NamedTuple):
    """The result for every page. Each list is in order of URL."""

    listed: list[ListedPage]
    omitted: list[OmittedPage]
    #: Each URL of `extra_urls` that is not a page, with the reason if it is left out.
    extra_urls: dict[str, Omission | None]


def select(pages: Iterable[ReadPage], site: Site, options: Options) -> Selection:
    """Give each page its URL, and sort the pages into those listed and those left out."""
    filters = _UrlFilters(site, options)
    located = [(restyle(_own_url(read, site), options.url_style), read) for read in pages]
    # Of several files with one URL, the one that is served there comes first, and stays.
    located.sort(key=lambda pair: (pair[0], pair[1].generator_url != pair[0], pair[1].page.path))

    listed: list[ListedPage] = []
    omitted: list[OmittedPage] = []

    def omission_of(url: str, read: ReadPage) -> Omission | None:
        omission = _page_omission(read, site)
        return omission or filters.omission(url, read.generator_url, read.page.source_name)

    frames = {
        resolve(read.urls.base, frame)
        for url, read in located
        if read.head.frames and not omission_of(url, read)
        for frame in read.head.frames
    }
    for url, read in located:
        # The page in a frame needs no title, since its frameset has one.
        omission = omission_of(url, replace(read, included=True) if url in frames else read)
        if not omission and listed and listed[-1].url == url:
            omission = Omission(Omitted.DUPLICATE, listed[-1].read.page.path)
        if omission:
            omitted.append(OmittedPage(url, read, omission))
        else:
            listed.append(ListedPage(url, read))

    known = {page_key(url) for url, _ in located} if options.extra_urls else set()
    extra_urls = {
        url: filters.omission(restyle(url, options.url_style), url, None)
        for url in _extra_urls(site, options)
        if page_key(url) not in known
    }
    return Selection(listed, omitted, extra_urls)


def record_entries(selection: Selection, site: Site) -> Record:
    """Record the decisions that `check` would otherwise take for faults."""
    omitted = (
        each.read.page.path
        for each in selection.omitted
        if each.omission.reason in _INVISIBLE_REASONS
        and not why_not_a_page(each.read.page.path, each.read.head)
    )
    extra = (url[len(site.url) :] for url, omission in selection.extra_urls.items() if not omission)
    return Record().adding("omitted", omitted).adding("extra", extra)


def shared_canonical_warnings(selection: Selection) -> list[Message]:
    """Warn if most pages name one canonical URL, which is how a faulty theme hides a site."""
    groups = defaultdict(list)
    for each in selection.omitted:
        if each.omission.reason in (Omitted.CANONICAL, Omitted.FOREIGN):
            groups[each.omission.detail].append(each.read)
    url, pages = max(groups.items(), key=lambda pair: len(pair[1]), default=(None, []))
    others = sum(each.url != url for each in selection.listed) + sum(map(len, groups.values()))
    # True copies of one page have its title.
    if 2 * len(pages) <= others or len({read.head.title for read in pages}) < 2:
        return []
    text = (
        f"{count(len(pages), 'page')} name {url} as their canonical URL, so search engines ignore "
        "them and they are not listed. Make the theme give each page its own canonical URL:"
    )
    return [warning("shared-canonical", text, [read.name for read in pages], most=5)]


def _own_url(read: ReadPage, site: Site) -> str:
    """Return the page's URL as its canonical tag spells it, if that leads to the page's file."""
    for canonical in read.urls.canonicals:
        if canonical == read.generator_url:
            break
        if canonical.startswith(site.url) and same_page(canonical, read.generator_url):
            path = path_of(canonical[len(site.url) :])
            if read.page.path in files_behind(path) or not path.endswith(".html"):
                return canonical
    return read.generator_url


def _page_omission(read: ReadPage, site: Site) -> Omission | None:
    """Find a reason to leave a page out in what the page and its generator say."""
    page, head = read.page, read.head
    if read.urls.redirect:
        return Omission(Omitted.REDIRECT, read.urls.redirect)
    if page.omit and not (page.omit == "helper" and read.included):
        return Omission(Omitted.named(page.omit))
    if not read.included and (page.rendered or is_html(page.path)):
        if reason := why_not_a_page(page.path, head, rendered=page.rendered):
            return Omission(reason)
    if head.noindex:
        return Omission(Omitted.NOINDEX)
    for canonical in read.urls.canonicals:
        if not same_page(canonical, read.generator_url) and not _is_alias(canonical, page.alias):
            inside = f"{canonical}/".startswith(site.url)
            return Omission(Omitted.CANONICAL if inside else Omitted.FOREIGN, canonical)
    return Omission(Omitted.OPTED_OUT) if read.front_matter.opted_out else None


def _is_alias(url: str, alias: str | None) -> bool:
    return alias is not None and same_page(url, resolve("", alias) or alias)


class _UrlFilters:
    """The `exclude` option, robots.txt and the limits on a URL's length."""

    def __init__(self, site: Site, options: Options) -> None:
        self._site_url = site.url
        self._robots = site_robots(site.directory) if reaches_crawlers(site.url) else Robots()
        self._exclude = Patterns(options.exclude)

    def omission(self, url: str, generator_url: str, source_name: str | None) -> Omission | None:
        links = {each[len(self._site_url) :] for each in (url, generator_url)}
        if any(self._exclude.match_page(link, source_name) for link in links):
            return Omission(Omitted.EXCLUDED)
        if self._robots.blocks(url):
            return Omission(Omitted.DISALLOWED)
        if not MIN_URL_LENGTH <= len(url) <= MAX_URL_LENGTH:
            return Omission(Omitted.LENGTH, f"{len(url):,} characters")
        return None


def _extra_urls(site: Site, options: Options) -> list[str]:
    urls = set()
    for given in options.extra_urls:
        url = resolve(site.url, given)
        if not is_absolute(given) and not (url or "").startswith(site.url):
            url = resolve(site.url, given.lstrip("/"))
        if url is None or not url.startswith(site.url):
            raise SitemapError(
                f"extra_urls: {without_credentials(given)!r} is not under {site.url}, so this "
                "sitemap cannot list it; use a URL in that directory or below.",
                "bad-option",
            )
        urls.add(url)
    return sorted(urls)
