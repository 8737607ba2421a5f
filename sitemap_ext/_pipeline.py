"""The whole product as a list of steps: pages go in, and sitemaps and a report come out."""

from collections.abc import Iterable

from sitemap_ext._dates.choose import Dater, Request
from sitemap_ext._messages import SitemapError
from sitemap_ext._model import Entry, Page, Site
from sitemap_ext._options import Options
from sitemap_ext._pages.entries import make_entries
from sitemap_ext._pages.read import read_pages
from sitemap_ext._pages.select import record_entries, select, shared_canonical_warnings
from sitemap_ext._pages.theme import theme_pages
from sitemap_ext._report import Report
from sitemap_ext._report.pages import page_reports
from sitemap_ext._report.summary import nothing_listed, summary
from sitemap_ext._writer import Build, write
from sitemap_ext._writer.render.theme import ThemeList


def run(pages: Iterable[Page], site: Site, options: Options) -> Report:
    """Read, select and date the pages of a built site, and write its sitemaps."""
    selection = select(read_pages(pages, site, options), site, options)
    theme = theme_pages(selection, site, options)

    requests = {r.page.path: Request(r.page, r.front_matter.settings, False) for r in theme.pages}
    for each in selection.listed:
        requests[each.read.page.path] = Request(
            each.read.page, each.read.front_matter.settings, True
        )
    dates, _, losses, date_messages = Dater(site, options).date(list(requests.values()), {})

    if losses and options.require_lastmod:
        raise SitemapError(
            "require_lastmod is on. " + " ".join(m.text for m in losses + date_messages),
            "lastmod-required",
        )
    entries, notes, page_messages = make_entries(selection, dates, site, options)
    theme_entries = [Entry(read.generator_url, dates[read.page.path].value) for read in theme.pages]
    build = Build(
        site.has_own_sitemap,
        ThemeList(theme_entries, theme.always) if theme_entries else None,
        record_entries(selection, site),
    )
    written = write(entries, site.directory, site.url, options, build)

    reports = page_reports(selection, dates, notes, site, options)
    messages = (
        *shared_canonical_warnings(selection),
        *page_messages,
        *losses,
        *date_messages,
        *written.messages,
    )
    return Report(
        site_url=site.url,
        summary=summary(written.listed, written.dated, written.sitemaps, reports),
        listed=written.listed,
        dated=written.dated,
        files=written.files,
        messages=messages if entries else (*messages, nothing_listed(reports, site.url)),
        pages=reports,
    )
