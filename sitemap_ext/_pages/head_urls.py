"""Resolve the URLs in a page's head."""

from typing import NamedTuple

from sitemap_ext._pages.html import Head
from sitemap_ext._protocol.urls import resolve


class HeadUrls(NamedTuple):
    #: The URL that the page's relative links start from.
    base: str
    redirect: str | None
    #: Absolute and normalised.
    canonicals: tuple[str, ...]


def resolve_head_urls(head: Head, url: str) -> HeadUrls:
    """Make the URLs in the head of the page at `url` absolute.

    A refresh that only reloads the page does not count as a redirect.
    """
    base = (resolve(url, head.base) if head.base else None) or url
    redirect = None
    if head.refresh:
        target = resolve(base, head.refresh) or head.refresh
        if target.removesuffix("index.html") != url.removesuffix("index.html"):
            redirect = target
    canonicals = tuple(filter(None, (resolve(base, each) for each in head.canonicals)))
    return HeadUrls(base, redirect, canonicals)
