"""A project's translations: which languages it has, and which catalogues translate a page."""

import os
from collections.abc import Iterator
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.i18n import docname_to_domain


def catalogues(app: Sphinx, docname: str, locale: str) -> Iterator[Path]:
    """Yield the `.po` files that translate a document.

    Sphinx itself records only the untracked `.mo` file, and only from its second build.
    """
    domain = docname_to_domain(docname, app.config.gettext_compact)
    for directory in app.config.locale_dirs or ():
        path = Path(app.srcdir, directory, locale, "LC_MESSAGES", f"{domain}.po")
        if os.path.isfile(path):
            yield path


def _translates(app: Sphinx, directory: Path) -> bool:
    domains = {docname_to_domain(name, app.config.gettext_compact) for name in app.env.found_docs}
    names = (f"{domain}{suffix}" for domain in domains for suffix in (".po", ".mo"))
    return any((directory / "LC_MESSAGES" / name).is_file() for name in names)


def site_locales(app: Sphinx) -> list[str]:
    """Return the locales that the site is translated into.

    Extensions add absolute `locale_dirs` for their own messages. Those do not count.
    """
    locales = set()
    for entry in app.config.locale_dirs or ():
        directory = Path(app.srcdir, entry)
        for child in directory.iterdir() if directory.is_dir() else ():
            if child.is_dir() and (not os.path.isabs(entry) or _translates(app, child)):
                locales.add(child.name)
    return sorted(locales)


def source_language(app: Sphinx) -> str:
    """Return the language of the sources: that in conf.py, or "en" if that is a translation.

    A language given with -D does not count.
    """
    written = str(getattr(app.config, "_raw_config", {}).get("language") or "en")
    directories = (Path(app.srcdir, entry, written) for entry in app.config.locale_dirs or ())
    return "en" if any(_translates(app, directory) for directory in directories) else written
