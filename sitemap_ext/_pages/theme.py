"""Whether the site's theme reads `sitemap.xml` in the browser, and what it needs to find there."""

import json
from collections.abc import Sequence
from itertools import islice
from typing import Any

from sitemap_ext._model import Site
from sitemap_ext._options import Options
from sitemap_ext._pages.html import parse
from sitemap_ext._pages.read import Candidate
from sitemap_ext._protocol.urls import same_page

_PAGES_TRIED = 3


def theme_pages(
    rows: Sequence[Candidate], site: Site, options: Options
) -> tuple[list[Candidate], bool]:
    """The generator's full list, and whether the listed pages cannot stand in for it.

    The list is empty if no theme reads it.
    """
    made = [row for row in rows if _is_the_generators(row)]
    if options.theme_sitemap != "auto":
        return made if options.theme_sitemap == "keep" else [], True
    config = _material_config(made, site) if site.has_own_sitemap else None
    if config is None:
        return [], False
    restyled = any(row.reason is None and row.url != row.host_url for row in made)
    missing = [row for row in made if row.reason]
    lacks_home = any(same_page(row.host_url, site.url) for row in missing)
    # Instant navigation loads a missing page the ordinary way, but the version switch would send
    # its reader to the home page. A version's sitemap.xml is not at the root, where crawlers look.
    versioned = bool(config.get("version"))
    return made, restyled or lacks_home or (versioned and bool(missing))


def _is_the_generators(row: Candidate) -> bool:
    has_canonical = bool(row.head.canonicals) and not row.claims.redirect
    return row.page.omit != "draft" and (row.page.rendered or has_canonical)


def _material_config(made: Sequence[Candidate], site: Site) -> dict[str, Any] | None:
    """Material, Zensical and the themes built on them put their settings into every page."""
    for row in islice((row for row in made if not row.claims.redirect), _PAGES_TRIED):
        script = parse((site.directory / row.page.path).read_bytes()).css_first("script#__config")
        try:
            config = json.loads(script.text()) if script else None
        except ValueError:
            continue
        if isinstance(config, dict) and "features" in config:
            return config
    return None
