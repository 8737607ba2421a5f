"""The platforms that serve documentation."""

import os
from typing import Literal

from sitemap_ext._generators.services import current_service
from sitemap_ext._protocol.urls import origin_of

#: The variables in which a platform gives the URL that it will publish the site at.
URL_VARIABLES = ("READTHEDOCS_CANONICAL_URL", "CI_PAGES_URL")

Platform = Literal["github", "gitlab", "netlify", "cloudflare", "vercel"]
_DOMAINS: dict[str, Platform] = {
    ".github.io/": "github",
    ".gitlab.io/": "gitlab",
    ".netlify.app/": "netlify",
    ".pages.dev/": "cloudflare",
    ".workers.dev/": "cloudflare",
    ".vercel.app/": "vercel",
}
#: The services that publish what they build. GitHub and GitLab also build for other platforms.
_PUBLISHERS: dict[str, Platform] = {
    "Netlify": "netlify",
    "Cloudflare": "cloudflare",
    "Vercel": "vercel",
}


def find_platform(site_url: str) -> Platform | None:
    """Return the platform that serves a site, if its URL or the service that builds it tells."""
    for domain, platform in _DOMAINS.items():
        if origin_of(site_url).endswith(domain):
            return platform
    service = current_service()
    return _PUBLISHERS.get(service.name) if service else None


def on_read_the_docs() -> bool:
    return os.environ.get("READTHEDOCS", "").lower() == "true"


def reaches_crawlers(site_url: str) -> bool:
    """Tell whether a robots.txt in the site's own directory is served at the root of its host."""
    origin = origin_of(site_url)
    # Read the Docs serves a project's file at the root, but not that of a subproject.
    is_subproject = site_url.startswith(f"{origin}projects/")
    return site_url == origin or (on_read_the_docs() and not is_subproject)
