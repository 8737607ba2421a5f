"""What a page's head means for its address."""

from typing import NamedTuple

from sitemap_ext._pages.html import Head
from sitemap_ext._protocol.urls import resolve


class Claims(NamedTuple):
    #: What the page's relative links start from.
    base: str
    redirect: str | None
    #: Absolute and normal.
    canonicals: tuple[str, ...]


def claims(head: Head, url: str) -> Claims:
    """Resolve the head of the page at `url`. A refresh of the page itself is no redirect."""
    base = (resolve(url, head.base) if head.base else None) or url
    redirect = None
    if head.refresh:
        target = resolve(base, head.refresh) or head.refresh
        redirect = (
            None if target.removesuffix("index.html") == url.removesuffix("index.html") else target
        )
    canonicals = tuple(filter(None, (resolve(base, each) for each in head.canonicals)))
    return Claims(base, redirect, canonicals)
