"""The themes that fetch `sitemap.xml` in the browser, and what they use it for."""

import json
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser


class SitemapUse(NamedTuple):
    #: True if the site has a version switch or previews of all links, which fail for each page
    #: that the file lacks. Instant navigation only loads such a page in the ordinary way.
    needs_every_page: bool


def sitemap_use(page: bytes) -> SitemapUse | None:
    """Find how a page's theme uses `sitemap.xml`. Return None if it does not.

    Material, Zensical, sphinx-immaterial and the themes that are built on them put their settings
    into every page.
    """
    if b"__config" not in page:
        return None
    script = LexborHTMLParser(page).css_first("script#__config")
    try:
        config = json.loads(script.text()) if script else None
    except (ValueError, RecursionError):
        return None
    if not (isinstance(config, dict) and "features" in config):
        return None
    previews = "navigation.instant.preview" in str(config["features"])
    return SitemapUse(needs_every_page=previews or bool(config.get("version")))


def has_previews(page: bytes) -> bool:
    """Tell whether some link on a page asks Material for a preview of its target."""
    return b" data-preview" in page
