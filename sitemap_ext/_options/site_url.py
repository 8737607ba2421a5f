"""Find the URL at which the site is published."""

import os
from collections.abc import Mapping

from sitemap_ext._generators.platforms import URL_VARIABLES
from sitemap_ext._messages import Message, SitemapError, notice, warning
from sitemap_ext._protocol.urls import LOCAL_SITE, site_root_or_local, without_credentials


def find_site_url(settings: Mapping[str, str | None]) -> str | None:
    """Return the first full URL among the settings, or else the hosting platform's URL.

    A value of None means "not set". With no full URL, the result is "/" if some setting
    is empty or only a path, and otherwise None.
    """
    variables = ((name, os.environ.get(name) or None) for name in URL_VARIABLES)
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


def no_site_url(url: str | None, url_setting: str) -> Message:
    """Explain that there is no sitemap, for a `url` that is None or "/"."""
    fix = f"Set {url_setting} to the full URL of the published site"
    if url is None:
        return warning("no-site-url", f"No sitemap was written. {fix}.")
    cause = "The site URL is empty or only a path, so this is a local build and has no sitemap."
    return notice("local-build", f"{cause} {fix} to get one.")
