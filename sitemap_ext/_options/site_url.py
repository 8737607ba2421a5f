"""Find the URL at which the site is published."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from sitemap_ext._generators import mike
from sitemap_ext._generators.platforms import URL_VARIABLES
from sitemap_ext._messages import Message, SitemapError, notice, warning
from sitemap_ext._options import Options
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
            # mike adds its version to `site_url`, but not to a URL that the platform gives.
            return url + (mike.building_version() or "") if name in URL_VARIABLES else url
    return url


def no_site_url(url: str | None, url_setting: str) -> Message:
    """Explain that there is no sitemap, for a `url` that is None or "/"."""
    fix = f"Set {url_setting} to the full URL of the published site"
    if url is None:
        return warning("no-site-url", f"No sitemap was written. {fix}.")
    cause = "The site URL is empty or only a path, so this is a local build and has no sitemap."
    return notice("local-build", f"{cause} {fix} to get one.")


def for_mike_version(options: Options, site_url: str) -> tuple[Options, list[Message]]:
    """Under mike, add the version to each URL in `languages`, and check the site URL."""
    if not mike.building_version():
        return options, []
    _, version = mike.split_site_url(site_url)
    if site_url not in options.languages.values():
        languages = {
            tag: url if url.endswith(f"/{version}") else url + version
            for tag, url in options.languages.items()
        }
        options = replace(options, languages=languages)
    if name := mike.version_in_site_root(site_url):
        text = (
            f"site_url ends in {name}/, and mike adds the version after it, so the sitemap lists "
            f"URLs under {site_url} that will not exist. Remove {name}/ from site_url."
        )
        return options, [warning("version-in-site-url", text)]
    return options, []
