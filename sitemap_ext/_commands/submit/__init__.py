"""`submit`: tell a search engine what changed, and account for every URL."""

from typing import IO

from sitemap_ext._commands.submit.outcome import Submission
from sitemap_ext._messages import SitemapError
from sitemap_ext._protocol.urls import normalise, without_credentials
from sitemap_ext._site.sitemaps.document import Unreadable, read_limited
from sitemap_ext._site.sitemaps.reader import parse_sitemap
from sitemap_ext._site.sitemaps.walk import Fault


def read_urls(file: IO[bytes], name: str, site_url: str, outcome: Submission) -> list[str]:
    """Return the URLs in a list or a sitemap, once each. Mark those of another site as not sent."""
    try:
        document = parse_sitemap(read_limited(file), details=False)
    except Unreadable as problem:
        raise Fault(name, problem).as_error() from None
    if document.kind == "sitemapindex":
        text = (
            f"{name} is an index of sitemaps. Give a list of pages, as `diff --output` writes it."
        )
        raise SitemapError(text, "bad-input")
    urls: dict[str, None] = {}
    for item in document.items:
        try:
            urls[normalise(item.loc)] = None
        except ValueError as error:
            text = f"{name}, line {item.line}: {item.loc[:200]!r} {error}. Nothing was sent."
            raise SitemapError(without_credentials(text), "bad-address") from None
    outside = [url for url in urls if not url.startswith(site_url)]
    outcome.fail("not sent", f"These are not under {site_url}. Check --site-url.", outside)
    return [url for url in urls if url.startswith(site_url)]
