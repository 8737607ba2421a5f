"""A project's translations: which languages it has, and which catalogues translate a page."""

import os
from collections.abc import Iterator
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.i18n import docname_to_domain


def catalogues(app: Sphinx, docname: str, locale: str) -> Iterator[Path]:
    """Sphinx records only the untracked `.mo`, and that only from its second build."""
    domain = docname_to_domain(docname, app.config.gettext_compact)
    for folder in app.config.locale_dirs or ():
        path = Path(app.srcdir, folder, locale, "LC_MESSAGES", f"{domain}.po")
        if os.path.isfile(path):
            yield path


def _translates(app: Sphinx, folder: Path) -> bool:
    domains = {docname_to_domain(name, app.config.gettext_compact) for name in app.env.found_docs}
    names = (f"{domain}{suffix}" for domain in domains for suffix in (".po", ".mo"))
    return any((folder / "LC_MESSAGES" / name).is_file() for name in names)


def site_locales(app: Sphinx) -> list[str]:
    """Extensions add absolute `locale_dirs` for their own words. Those are not the site's."""
    locales = set()
    for entry in app.config.locale_dirs or ():
        folder = Path(app.srcdir, entry)
        for child in folder.iterdir() if folder.is_dir() else ():
            if child.is_dir() and (not os.path.isabs(entry) or _translates(app, child)):
                locales.add(child.name)
    return sorted(locales)


def source_language(app: Sphinx) -> str:
    """The language in conf.py, before any -D; unless that too is a translation."""
    written = str(getattr(app.config, "_raw_config", {}).get("language") or "en")
    folders = (Path(app.srcdir, entry, written) for entry in app.config.locale_dirs or ())
    return "en" if any(_translates(app, folder) for folder in folders) else written
