"""The themes that fetch `sitemap.xml` in the browser, and what they use it for."""

import json
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser


class SitemapUse(NamedTuple):
    #: True if a feature breaks for each page that the file lacks. Instant navigation does not
    #: count, because it loads such a page in the ordinary way.
    needs_every_page: bool


def sitemap_use(page: LexborHTMLParser) -> SitemapUse | None:
    """Find how a page's theme uses `sitemap.xml`. Return None if it does not.

    Material, Zensical and the themes that are built on them put their settings into every page.
    """
    script = page.css_first("script#__config")
    try:
        config = json.loads(script.text()) if script else None
    except ValueError:
        return None
    if not (isinstance(config, dict) and "features" in config):
        return None
    return SitemapUse(needs_every_page=bool(config.get("version")))
