"""One module for each extension that writes sources or pages during the build."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sphinx.application import Sphinx
from sphinx.util import logging

from sphinx_sitemap_ext._others import autoapi, autosummary, gallery, redirects

T = TypeVar("T")

log = logging.getLogger("sitemap-ext")


def _attempt(question: Callable[[Sphinx], T], app: Sphinx) -> T | None:
    """Ask about another extension's internals. If they changed, only that answer is lost."""
    try:
        return question(app)
    except Exception as error:
        log.debug("sitemap-ext: %s gave no answer: %r", question.__module__, error)
        return None


def generated_sources(app: Sphinx) -> dict[str, list[Path]]:
    """The documents that are products of the build, each with the files that it was made from."""
    found: dict[str, list[Path]] = {}
    for module in (autosummary, autoapi, gallery):
        for name, files in (_attempt(module.sources, app) or {}).items():
            found.setdefault(name, []).extend(files)
    return found


def redirect_stubs(app: Sphinx) -> list[str]:
    return _attempt(redirects.stubs, app) or []
