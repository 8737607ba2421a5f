"""Sitemaps and pages as other tools write them."""

import sys

import pytest

from tests.support.output import NS, URL
from tests.support.project import html, run, write

NOINDEX = '<meta name="robots" content="noindex">'


def url(link, inside="", base=URL):
    return f"<url><loc>{link if '://' in link else base + link}</loc>{inside}</url>"


def urlset(*entries):
    """Return a sitemap. Each entry is a link, or the markup that `url` returns."""
    declared = "".join(f' xmlns:{p}="{NS[p]}"' for p in ("xhtml", "image", "video", "news"))
    body = "\n".join(each if each.startswith("<") else url(each) for each in entries)
    return f'<?xml version="1.0"?>\n<urlset xmlns="{NS["s"]}"{declared}>\n{body}\n</urlset>\n'


def index(*urls):
    body = "\n".join(f"<sitemap><loc>{each}</loc></sitemap>" for each in urls)
    return f'<sitemapindex xmlns="{NS["s"]}">\n{body}\n</sitemapindex>\n'


def dated(link, lastmod):
    return url(link, f"<lastmod>{lastmod}</lastmod>")


def canonical(link):
    return f'<link rel="canonical" href="{link if "://" in link else URL + link}">'


def refresh(target):
    return f'<meta http-equiv="refresh" content="0; url={target}">'


def site(directory, heads, *entries):
    """Write a page for each path in `heads`, and a sitemap if there are entries."""
    for path, head in heads.items():
        write(directory / path, html(head, f"<p>About {path}</p>", title=path))
    if entries:
        write(directory / "sitemap.xml", urlset(*entries))
    return directory


def capped(*arguments, status=0):
    """Run `sitemap-ext` with at most a gigabyte of memory and 40 seconds of CPU time."""
    if sys.platform != "linux":
        pytest.skip("needs ulimit -v")
    command = 'ulimit -v 1000000 -t 40; exec "$0" -m sitemap_ext "$@"'
    return run("bash", "-c", command, sys.executable, *arguments, status=status)
