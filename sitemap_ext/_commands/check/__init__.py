"""`check`: an audit of a site's sitemaps, whichever tool wrote them."""

import os
from collections.abc import Sequence
from functools import partial

from sitemap_ext._commands.check.findings import Findings
from sitemap_ext._commands.check.hosts import check_host, check_robots
from sitemap_ext._commands.check.layout import Layout
from sitemap_ext._commands.check.output import Audit
from sitemap_ext._commands.check.pages import PageCheck
from sitemap_ext._commands.check.sitemaps import SitemapCheck
from sitemap_ext._messages import SitemapError
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._protocol.urls import link_to, path_of, restyle
from sitemap_ext._site.base import UNKNOWN_SITE, Source
from sitemap_ext._site.built import BuiltSite
from sitemap_ext._site.sitemaps.walk import Fault, Walk


def check(
    source: Source, exclude: Sequence[str], *, url_is_given: bool = False, keep_all: bool = False
) -> Audit:
    """Audit a directory, one file or a live site.

    `url_is_given` says that the site URL comes from the user and not from the sitemap. With
    `keep_all`, findings with one cause are not merged.
    """
    findings = Findings(keep_all=keep_all)
    sitemaps, walk = SitemapCheck(source, findings), Walk(source)
    sitemaps.read(walk, source.site_url)
    if isinstance(source, BuiltSite) and not source.only:
        site = source
        layout = Layout(site)
        if not walk.found:
            if not url_is_given and (inner := layout.whole_sites()):
                text = _where_to_look(inner)
                findings.add("wrong-directory", str(source.directory), None, text)
                return Audit(None, 0, 0, list(findings))
            # This is an assembled site that has no index yet.
            for prefix in layout.parts_to_read():
                part = BuiltSite(source.directory / prefix, source.site_url + link_to(prefix))
                sitemaps.read(Walk(part), part.site_url)
        check_robots(source, walk, findings)
        if source.site_url == UNKNOWN_SITE and (url := _home_canonical(site)):
            site = BuiltSite(source.directory, url)
        _check_pages(site, PageCheck(site, layout, Patterns(exclude), findings), sitemaps, findings)
    else:
        if walk.found_nothing:
            raise _no_sitemap(source)
        check_robots(source, walk, findings)
        sitemaps.check_hreflang(lambda url: None)
    sitemaps.check_dates()
    if isinstance(source, BuiltSite) and sitemaps.listed:
        place = next(iter(sitemaps.listed.values())).place
        check_host(source, place, findings, url_is_given=url_is_given)
    site_url = None if source.site_url == UNKNOWN_SITE else source.site_url
    return Audit(site_url, sitemaps.sitemaps, sitemaps.entries, list(findings))


def _where_to_look(directories: list[str]) -> str:
    if len(directories) == 1:
        return f"the sitemap is in {directories[0]}; give that directory"
    return f"it holds {len(directories):,} separate sites; give one, such as {directories[0]}"


def _no_sitemap(source: Source) -> SitemapError:
    if source.robots_problem:
        return Fault(source.name(source.robots_url), source.robots_problem).as_error()
    return SitemapError(
        f"{source.name(source.only or source.site_url)} has no sitemap: the server answered 404. "
        "Give the sitemap's own URL.",
        "no-sitemap",
    )


def _home_canonical(site: BuiltSite) -> str | None:
    """Return the site URL that the home page names, for a directory without a usable sitemap."""
    home = site.folder.page_file("")
    if home and not site.page(home).redirect:
        urls = (restyle(each, "directory") for each in site.page(home).canonicals)
        return next((url for url in urls if url.endswith("/")), None)
    return None


def _check_pages(
    site: BuiltSite, pages: PageCheck, sitemaps: SitemapCheck, findings: Findings
) -> None:
    directory = site.folder.directory
    pages.run(sitemaps.listed)
    sitemaps.check_hreflang(partial(_why_unusable_translation, site, pages, sitemaps))
    if not sitemaps.files:
        # Every page is unlisted, and one finding says so. A site in which no page can be indexed
        # is right to have no sitemap.
        if pages.unlisted or not site.folder.page_file(""):
            findings.add("no-sitemap", str(directory), None, "it has no sitemap")
        return
    # The pages of a sitemap that cannot be used are unlisted for a reason that is reported.
    broken = tuple(url.replace(UNKNOWN_SITE, site.folder.site_url) for url in sitemaps.broken)
    for path, url in pages.unlisted.items():
        if not url.startswith(broken):
            text = f"{url} can be indexed, but is in no sitemap"
            findings.add("unlisted-page", str(directory / path), None, text)


def _why_unusable_translation(
    site: BuiltSite, pages: PageCheck, sitemaps: SitemapCheck, url: str
) -> str | None:
    """Say why an hreflang link's target cannot be indexed, unless it is built separately."""
    top, slash, _ = site.link(url).partition("/")
    if sitemaps.from_a_build and not sitemaps.joined and slash:
        if not os.path.isdir(site.folder.directory / path_of(top)):
            return None
    return pages.why_unusable(url)
