"""The writer by itself, for entries that come from anywhere."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from sitemap_ext._messages import SitemapError
from sitemap_ext._model import Entry
from sitemap_ext._options import parse_options
from sitemap_ext._options.convert import field_name
from sitemap_ext._options.rules import Rules
from sitemap_ext._protocol.urls import LOCAL_SITE, resolve
from sitemap_ext._report import Report, nothing_listed, summary
from sitemap_ext._writer import write

WRITER_OPTIONS = (
    *("filename", "rules", "lastmod_format", "formats", "gzip", "max_urls", "max_bytes"),
    *("split_by", "indent", "stylesheet", "robots", "news", "mobile", "baidu", "indexnow_key"),
)


def write_sitemaps(
    entries: Iterable[Entry], directory: str | os.PathLike[str], site_url: str, **options: object
) -> Report:
    """Write sitemaps, their index and the Sitemap line of robots.txt into `directory`.

    `entries` is read once and never held in memory. `site_url` is where the folder is published.
    An invalid entry or option raises `SitemapError` and leaves the folder's files as they were.
    """
    parsed = parse_options({**options, "site_url": site_url})
    if parsed.site_url is None or parsed.site_url == LOCAL_SITE:
        text = "site_url is empty or only a path; give the directory's public URL."
        raise SitemapError(text, "bad-option")
    for name in options:
        if field_name(name) not in WRITER_OPTIONS:
            raise SitemapError(
                f"{name} concerns built pages, and write_sitemaps takes finished entries. Its "
                f"options are {', '.join(WRITER_OPTIONS)}.",
                "bad-option",
            )
    if parsed.rules:
        entries = _with_rules(entries, Rules(parsed.rules), parsed.site_url)
    written = write(entries, Path(directory), parsed.site_url, parsed)
    empty = () if written.listed else (nothing_listed((), parsed.site_url),)
    return Report(
        site_url=parsed.site_url,
        summary=summary(written.listed, written.dated, written.sitemaps, ()),
        listed=written.listed,
        dated=written.dated,
        files=written.files,
        messages=written.messages + empty,
    )


def _with_rules(entries: Iterable[Entry], rules: Rules, site_url: str) -> Iterator[Entry]:
    """An entry's own values win. An invalid entry passes on to the writer, which names it."""
    for entry in entries:
        if isinstance(entry, Entry) and (loc := resolve(site_url, str(entry.loc))):
            changefreq, priority = rules.hints(loc.removeprefix(site_url))
            priority = priority if entry.priority is None else entry.priority
            entry = replace(entry, changefreq=entry.changefreq or changefreq, priority=priority)
        yield entry
