"""One module for each extension that writes source files during the build."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util import logging

from sphinx_sitemap_ext._others import autoapi, autosummary, gallery

log = logging.getLogger("sitemap-ext")


def generated_sources(app: Sphinx) -> dict[str, list[Path]]:
    """The documents that are products of the build, each with the files that it was made from."""
    found: dict[str, list[Path]] = {}
    for module in (autosummary, autoapi, gallery):
        try:
            for name, files in module.sources(app).items():
                found.setdefault(name, []).extend(files)
        except Exception as error:
            # They read other extensions' internals. If those changed, only this answer is lost.
            log.debug("sitemap-ext: %s gave no answer: %r", module.__name__, error)
    return found
