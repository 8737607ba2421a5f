"""Which pages are listed, under which address, and why the others are not."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from sitemap_ext._messages import SitemapError
from sitemap_ext._model import Page, Site
from sitemap_ext._options import Options
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._pages.content import Content
from sitemap_ext._pages.front_matter import FrontMatter
from sitemap_ext._pages.head_urls import Claims
from sitemap_ext._pages.html import Head, is_html
from sitemap_ext._pages.read import Candidate
from sitemap_ext._protocol.limits import MAX_URL_LENGTH, MIN_URL_LENGTH
from sitemap_ext._protocol.robots import Robots, reaches_crawlers, site_robots
from sitemap_ext._protocol.urls import (
    files_behind,
    is_absolute,
    page_key,
    path_of,
    resolve,
    restyle,
    same_page,
    without_credentials,
)
from sitemap_ext._record import Record

#: Reasons that nobody can see in the built site.
_UNSEEN_REASONS = ("excluded", "opted-out", "helper", "draft", "fallback", "duplicate", "length")

_HELPER = re.compile(r"(?:404|(?:.*/)?SUMMARY)(?:/index)?\.html")
_ASSET = re.compile(r"assets/|(?:.*/)?_(?:static|images|sources|downloads)/")


def not_a_page(path: str, head: Head, *, rendered: bool) -> str | None:
    """The reason that an HTML file is no page for readers, as far as its name and title tell."""
    if _HELPER.fullmatch(path):
        return "helper"
    if not rendered and _ASSET.match(path) and not head.canonicals:
        return "asset"
    return None if rendered or head.title else "untitled"


def select(candidates: Iterable[Candidate], site: Site, options: Options) -> list[Candidate]:
    """Every candidate with its address and, if it is left out, the reason; in order of address."""
    robots = site_robots(site.directory) if reaches_crawlers(site.url) else Robots()
    exclude = Patterns(options.exclude)

    def judged(candidate: Candidate) -> Candidate:
        url = restyle(_own_address(candidate, site), options.url_style)
        reason, detail = _reason(candidate, url, site, exclude, robots)
        return replace(candidate, url=url, reason=reason, detail=detail)

    rows = [judged(candidate) for candidate in candidates]
    known = {page_key(row.url) for row in rows} if options.extra_urls else set()
    for url in _extra_urls(site, options):
        if page_key(url) not in known:
            rows.append(replace(judged(_extra(url, site)), url=url))

    # Of several files with one address, the one that is served there stays.
    rows.sort(key=lambda row: (row.url, row.host_url != row.url, row.page.path))
    listed: dict[str, str] = {}
    for position, row in enumerate(rows):
        if row.reason is None and listed.setdefault(row.url, row.page.path) != row.page.path:
            rows[position] = replace(row, reason="duplicate", detail=listed[row.url])
    return rows


def record_entries(rows: Iterable[Candidate]) -> Record:
    """Facts for the record, about the decisions that would look like faults in the built site."""
    omitted, extra = [], []
    for row in rows:
        if row.reason in _UNSEEN_REASONS and not not_a_page(
            row.page.path, row.head, rendered=False
        ):
            omitted.append(row.page.path)
        elif row.is_extra and not row.reason:
            extra.append(row.page.path)
    return Record().adding("omitted", omitted).adding("extra", extra)


def _own_address(candidate: Candidate, site: Site) -> str:
    """The canonical's spelling of the page's address, unless that would not lead to its file."""
    for canonical in candidate.claims.canonicals:
        if canonical == candidate.host_url:
            break
        if canonical.startswith(site.url) and same_page(canonical, candidate.host_url):
            path = path_of(canonical[len(site.url) :])
            if candidate.page.path in files_behind(path) or not path.endswith(".html"):
                return canonical
    return candidate.host_url


def _reason(
    candidate: Candidate, url: str, site: Site, exclude: Patterns, robots: Robots
) -> tuple[str | None, str | None]:
    page, head = candidate.page, candidate.head
    if candidate.claims.redirect:
        return "redirect", candidate.claims.redirect
    if page.omit and page.omit != "helper":
        return page.omit, None
    if not candidate.included:
        rendered = page.rendered or not is_html(page.path)
        if reason := page.omit or not_a_page(page.path, head, rendered=rendered):
            return reason, None
    if head.noindex:
        return "noindex", None
    for canonical in candidate.claims.canonicals:
        if not any(own and same_page(canonical, own) for own in (candidate.host_url, page.alias)):
            inside = f"{canonical}/".startswith(site.url)
            return "canonical" if inside else "foreign", canonical
    if candidate.front_matter.opted_out:
        return "opted-out", None
    links = {each[len(site.url) :] for each in (url, candidate.host_url)}
    if any(exclude.match_page(link, page.source_name) for link in links):
        return "excluded", None
    if robots.blocks(url):
        return "disallowed", None
    if not MIN_URL_LENGTH <= len(url) <= MAX_URL_LENGTH:
        return "length", f"{len(url):,} characters"
    return None, None


def _extra_urls(site: Site, options: Options) -> list[str]:
    urls = []
    for given in options.extra_urls:
        url = resolve(site.url, given)
        if not is_absolute(given) and not (url or "").startswith(site.url):
            url = resolve(site.url, given.lstrip("/"))
        if url is None or not url.startswith(site.url):
            raise SitemapError(
                f"extra_urls: {without_credentials(given)!r} is not under {site.url}, so this "
                "sitemap cannot list it; use an address in that folder or below.",
                "bad-option",
            )
        urls.append(url)
    return list(dict.fromkeys(urls))


def _extra(url: str, site: Site) -> Candidate:
    link = url[len(site.url) :]
    page = Page(link, link, rendered=False)
    nothing = FrontMatter(), Head(), Claims(url, None, ()), Content()
    return Candidate(page, url, True, False, *nothing, is_extra=True)
