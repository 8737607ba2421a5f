"""Decide which pages are listed and under which URL, and why the others are left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec import Struct

from sitemap_ext._messages import Message, SitemapError, count, warning
from sitemap_ext._model import Omitted, Site
from sitemap_ext._options import Options
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._pages.links import LinkSearch, pages_that_need_a_link
from sitemap_ext._pages.read import ReadPage
from sitemap_ext._protocol.urls import (
    files_behind,
    is_absolute,
    link_to,
    page_key,
    path_of,
    resolve,
    restyle,
    same_page,
    without_credentials,
)
from sitemap_ext._record import Record
from sitemap_ext._site.built import BuiltPage, BuiltSite, build_record, has_sitemap
from sitemap_ext._site.indexable import (
    Omission,
    shared_canonical,
    why_not_for_readers,
    why_not_indexable,
)

#: The reasons that nobody can see in the built site.
_INVISIBLE_REASONS = (
    *(Omitted.EXCLUDED, Omitted.OPTED_OUT, Omitted.HELPER, Omitted.DRAFT),
    *(Omitted.FALLBACK, Omitted.DUPLICATE, Omitted.LENGTH, Omitted.UNLINKED),
)


class ListedPage(Struct, frozen=True):
    url: str
    read: ReadPage


class OmittedPage(Struct, frozen=True):
    url: str
    read: ReadPage
    omission: Omission
    #: True if the author hid the page or never linked to it, whatever `omission` names.
    is_hidden: bool


class Selection(NamedTuple):
    """The result for every page. Each list is in order of URL."""

    listed: list[ListedPage]
    omitted: list[OmittedPage]
    #: Each URL of `extra_urls` that is not a page, with the reason if it is left out.
    extra_urls: dict[str, Omission | None]
    #: The record of each directory into which another build wrote a site with its own sitemap.
    subprojects: dict[str, Record]
    built: BuiltSite


class _Verdict(Struct):
    """What is known so far about one page."""

    url: str
    read: ReadPage
    #: The reason in the built page, or from its generator.
    own: Omission | None
    #: The reason that the author gave, or that the page is unlinked.
    hidden: Omission | None

    @property
    def omission(self) -> Omission | None:
        return self.own or self.hidden


def select(pages: Iterable[ReadPage], site: Site, options: Options) -> Selection:
    """Give each page its URL, and sort the pages into those listed and those left out."""
    built = BuiltSite.for_writing(site.directory, site.url, site.root)
    located = [(restyle(_own_url(read, site), options.url_style), read) for read in pages]
    # Of several files with one URL, the one that is served there comes first, and stays.
    located.sort(key=lambda pair: (pair[0], pair[1].generator_url != pair[0], pair[1].page.path))
    subprojects = {} if site.lists_unlinked else _subprojects((r for _, r in located), site)
    exclude = Patterns(options.exclude)

    def excluded(url: str, generator_url: str, source_name: str | None) -> Omission | None:
        for each in (url, generator_url) if options.exclude else ():
            if pattern := exclude.pattern_for_page(built.link(each), source_name):
                return Omission(Omitted.EXCLUDED, pattern)
        return None

    verdicts = [
        _Verdict(
            url,
            read,
            _own_omission(url, read, built, read.included),
            _hidden_at_source(read, subprojects)
            or excluded(url, read.generator_url, read.page.source_name),
        )
        for url, read in located
    ]
    _accept_framed_pages(verdicts, built)
    extra = _extra_urls(site, options)
    if not site.lists_unlinked:
        others = (*options.languages.values(), *(site.url + link_to(p) for p in subprojects))
        _hide_unlinked_pages(verdicts, (*extra, *others), site)

    listed: list[ListedPage] = []
    omitted: list[OmittedPage] = []
    for each in verdicts:
        omission = each.omission
        if not omission and listed and listed[-1].url == each.url:
            omission = Omission(Omitted.DUPLICATE, listed[-1].read.page.path)
        if omission:
            omitted.append(OmittedPage(each.url, each.read, omission, bool(each.hidden)))
        else:
            listed.append(ListedPage(each.url, each.read))

    known = {page_key(url) for url, _ in located} if extra else set()
    extra_urls = {
        url: excluded(restyle(url, options.url_style), url, None)
        or why_not_indexable(built, url, None)
        for url in extra
        if page_key(url) not in known
    }
    return Selection(listed, omitted, extra_urls, subprojects, built)


def record_entries(selection: Selection, site: Site) -> Record:
    """Record the decisions that `check` would otherwise take for faults."""
    omitted = (
        each.read.page.path
        for each in selection.omitted
        if each.omission.reason in _INVISIBLE_REASONS and not why_not_for_readers(_built(each.read))
    )
    extra = (url[len(site.url) :] for url, omission in selection.extra_urls.items() if not omission)
    return Record().adding("omitted", omitted).adding("extra", extra)


def shared_canonical_warnings(selection: Selection) -> list[Message]:
    """Warn if most pages name one canonical URL, which is how a faulty theme hides a site."""
    groups = defaultdict(list)
    for each in selection.omitted:
        if each.omission.reason in (Omitted.CANONICAL, Omitted.FOREIGN):
            groups[each.omission.detail or ""].append(each.read)
    url = shared_canonical(
        {url: [read.head.title for read in pages] for url, pages in groups.items()},
        len(selection.listed) + sum(map(len, groups.values())),
        lambda url: any(each.url == url for each in selection.listed),
    )
    if url is None:
        return []
    text = (
        f"{count(len(groups[url]), 'page')} name {url} as their canonical URL, so search engines "
        "ignore them and they are not listed. Make the theme give each page its own canonical URL:"
    )
    return [warning("shared-canonical", text, [read.name for read in groups[url]], most=5)]


def _built(read: ReadPage) -> BuiltPage:
    return BuiltPage.of(read.page.path, read.head, read.urls)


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


def _own_omission(url: str, read: ReadPage, built: BuiltSite, included: bool) -> Omission | None:
    """Find a reason to leave a page out in the built site, or in what its generator says."""
    page = read.page
    if page.omit and not read.urls.redirect and not (page.omit == "helper" and read.included):
        return Omission(Omitted.named(page.omit))
    return why_not_indexable(
        built, url, _built(read), rendered=page.rendered, included=included, alias=page.alias
    )


def _hidden_at_source(read: ReadPage, subprojects: dict[str, Record]) -> Omission | None:
    """Tell whether the page's front matter, or the build that made it, keeps it out."""
    if read.front_matter.opted_out:
        return Omission(Omitted.OPTED_OUT)
    path = read.page.path
    for directory, record in subprojects.items():
        if path.startswith(directory) and record.has("omitted", path[len(directory) :]):
            return Omission(Omitted.EXCLUDED, f"in the build of {directory}")
    return Omission(Omitted.EXCLUDED) if read.page.omit == "excluded" else None


def _subprojects(pages: Iterable[ReadPage], site: Site) -> dict[str, Record]:
    written = (read.page.path for read in pages if not (read.page.source or read.page.rendered))
    directories = {f"{each}/" for path in written for each in PurePosixPath(path).parents[:-1]}
    return {
        path: build_record(site.directory / path)
        for path in sorted(directories)
        if has_sitemap(site.directory / path)
    }


def _accept_framed_pages(verdicts: Sequence[_Verdict], built: BuiltSite) -> None:
    """Take the pages that a frameset shows as pages. They need no title, since it has one."""
    frames = {
        resolve(each.read.urls.base, frame)
        for each in verdicts
        if not each.omission
        for frame in each.read.head.frames
    }
    for each in verdicts if frames else ():
        if each.url in frames:
            each.own = _own_omission(each.url, each.read, built, included=True)


def _hide_unlinked_pages(
    verdicts: Sequence[_Verdict], entrances: Iterable[str], site: Site
) -> None:
    """Hide each page that needs a link and has none. `entrances` are URLs that need no link."""
    shown = [each for each in verdicts if not each.hidden]
    need_a_link = pages_that_need_a_link([each.read for each in verdicts])
    # A page that is left out anyway matters only if it could get into the theme's list.
    waiting = [
        each
        for each in shown
        if each.read.page.path in need_a_link and (not each.own or each.read.may_be_in_theme_list)
    ]
    if not waiting:
        return
    search = LinkSearch(
        (each.read for each in waiting),
        (each.read for each in shown if each.read.urls.redirect),
        {each.read.page.path for each in waiting if each.own},
        site,
    )
    starts = (
        each.read
        for each in verdicts
        if not (each.omission or each.read.page.path in need_a_link)
        or (each.read.is_written and same_page(each.read.generator_url, site.url))
    )
    search.follow((site.url, *entrances), starts)
    for each in waiting:
        if each.read.page.path in search.unreached:
            each.hidden = Omission(Omitted.UNLINKED)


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
