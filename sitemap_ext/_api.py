"""The whole product: pages in, sitemaps and a report out."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import asdict

from sitemap_ext._dates.choose import Request, date_pages
from sitemap_ext._files import write_file
from sitemap_ext._messages import Message, SitemapError, notice, warning
from sitemap_ext._model import Dating, Entry, Page, Site
from sitemap_ext._options import Options, parse_options
from sitemap_ext._pages.entries import make_entries
from sitemap_ext._pages.read import Candidate, read_pages
from sitemap_ext._pages.select import record_entries, select
from sitemap_ext._pages.theme import theme_pages
from sitemap_ext._protocol.times import format_time
from sitemap_ext._protocol.urls import LOCAL_SITE, site_root_or_local, without_credentials
from sitemap_ext._report import PageReport, Report, nothing_listed, render_report, summary
from sitemap_ext._writer import Build, write
from sitemap_ext._writer.render.theme import ThemeList

_URL_VARIABLES = ("READTHEDOCS_CANONICAL_URL", "CI_PAGES_URL")


def generate(
    pages: Iterable[Page],
    directory: str | os.PathLike[str],
    options: Options | None = None,
    *,
    root: str | os.PathLike[str] = ".",
    docs: str | os.PathLike[str] | None = None,
    has_own_sitemap: bool = False,
    url_setting: str = "site_url",
) -> Report:
    """Write the sitemaps, the index and robots.txt for a site that was built into `directory`.

    `root` is the folder of the host's configuration file and `docs` that of the sources.
    `has_own_sitemap` says that the host wrote a `sitemap.xml`, which this run replaces or removes.
    `url_setting` is the name to give a user who has set no site URL.
    """
    options = parse_options(asdict(options or Options()))
    url = find_site_url({"site_url": options.site_url})
    if url is None or url == LOCAL_SITE:
        write([], Path(directory), "", Options(filename=options.filename), Build())
        no_url = _no_site_url(url, url_setting)
        return Report(site_url=None, summary=summary(0, 0, (), ()), messages=(no_url,))
    site = Site(
        url=url,
        directory=Path(directory),
        root=Path(root).absolute(),
        docs=Path(docs or root).absolute(),
        has_own_sitemap=has_own_sitemap,
    )

    rows = select(read_pages(pages, site, options), site, options)
    for_theme, theme_needs_them = theme_pages(rows, site, options)
    dates, date_messages = _date([*for_theme, *(r for r in rows if not r.reason)], site, options)
    entries, notes, page_messages = make_entries(rows, dates, site, options)
    theme_entries = [Entry(row.host_url, dates[row.page.path].value) for row in for_theme]
    build = Build(
        has_own_sitemap,
        ThemeList(theme_entries, theme_needs_them) if theme_entries else None,
        record_entries(rows),
    )
    written = write(entries, site.directory, url, options, build)

    accounts = tuple(_account(row, dates, notes, options) for row in rows)
    reasons = (dates[row.page.path].reason for row in rows if not row.reason)
    undated = [reason for reason in reasons if reason and options.lastmod]
    messages = (*page_messages, *date_messages, *written.messages)
    report = Report(
        site_url=url,
        summary=summary(written.listed, written.dated, written.sitemaps, accounts, undated),
        listed=written.listed,
        dated=written.dated,
        files=written.files,
        messages=messages if entries else (*messages, nothing_listed(accounts, url)),
        pages=accounts,
    )
    if options.report:
        path = site.root / options.report
        write_file(path, render_report(report, path.suffix))
    return report


def find_site_url(settings: dict[str, str | None]) -> str | None:
    """Return the first full URL among the settings, or else the hosting platform's URL.

    A value of None means "not set". With no full URL, the result is LOCAL_SITE if some setting
    is empty or only a path, and otherwise None.
    """
    variables = ((name, os.environ.get(name) or None) for name in _URL_VARIABLES)
    url = None
    for name, value in (*settings.items(), *variables):
        try:
            url = url if value is None else site_root_or_local(str(value))
        except ValueError as error:
            text = without_credentials(f"{name}: {value!r} {error}.")
            raise SitemapError(text, "bad-option") from None
        if url and url != LOCAL_SITE:
            break
    return url


def _no_site_url(url: str | None, url_setting: str) -> Message:
    fix = f"Set {url_setting} to the full URL of the published site"
    if url is None:
        return warning("no-site-url", f"No sitemap was written. {fix}.")
    cause = "The site URL is empty or only a path, so this is a local build and has no sitemap."
    return notice("local-build", f"{cause} {fix} to get one.")


def _date(
    rows: list[Candidate], site: Site, options: Options
) -> tuple[dict[str, Dating], list[Message]]:
    requests = {
        row.page.path: Request(row.page, row.front_matter.settings, row.reason is None)
        for row in rows
    }
    datings, messages = date_pages(list(requests.values()), site, options)
    return dict(zip(requests, datings, strict=True)), messages


def _account(
    row: Candidate, dates: dict[str, Dating], notes: dict[str, list[str]], options: Options
) -> PageReport:
    dating = Dating() if row.reason else dates[row.page.path]
    return PageReport(
        path=row.page.path,
        source=row.page.source_name,
        url=row.url,
        listed=row.reason is None,
        reason=row.reason,
        detail=row.detail,
        lastmod=format_time(dating.value, options.lastmod_format) if dating.value else None,
        date_from=dating.source,
        date_file=dating.file,
        date_commit=dating.commit,
        no_date_reason=dating.reason.explanation if dating.reason else None,
        notes=tuple(notes.get(row.page.path, ())),
    )
