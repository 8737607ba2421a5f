"""The services that build and publish documentation."""

import os

from sitemap_ext._protocol.urls import origin_of

#: The variables in which a platform gives the URL that it will publish the site at.
URL_VARIABLES = ("READTHEDOCS_CANONICAL_URL", "CI_PAGES_URL")


def on_read_the_docs() -> bool:
    return os.environ.get("READTHEDOCS", "").lower() == "true"


def reaches_crawlers(site_url: str) -> bool:
    """Tell whether a robots.txt in the site's own directory is served at the root of its host."""
    return site_url == origin_of(site_url) or on_read_the_docs()
