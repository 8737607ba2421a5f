"""Sitemaps as other tools write them."""

from tests.support.output import NS, URL


def url(link, inside="", base=URL):
    return f"<url><loc>{link if '://' in link else base + link}</loc>{inside}</url>"


def urlset(*entries):
    """An entry is a link, or the markup of `url`."""
    declared = "".join(f' xmlns:{p}="{NS[p]}"' for p in ("xhtml", "image", "video", "news"))
    body = "\n".join(each if each.startswith("<") else url(each) for each in entries)
    return f'<?xml version="1.0"?>\n<urlset xmlns="{NS["s"]}"{declared}>\n{body}\n</urlset>\n'


def index(*addresses):
    body = "\n".join(f"<sitemap><loc>{each}</loc></sitemap>" for each in addresses)
    return f'<sitemapindex xmlns="{NS["s"]}">\n{body}\n</sitemapindex>\n'


def dated(link, lastmod):
    return url(link, f"<lastmod>{lastmod}</lastmod>")
