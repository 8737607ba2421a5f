"""One module for each extension that writes sources or pages during the build."""

from pathlib import Path

from sphinx.application import Sphinx

from sitemap_ext.host import Build
from sphinx_sitemap_ext._others import autoapi, autosummary, gallery, redirects


def generated_sources(app: Sphinx, build: Build) -> dict[str, list[Path]]:
    """The documents that are products of the build, each with the files that it was made from."""
    found: dict[str, list[Path]] = {}
    for module in (autosummary, autoapi, gallery):
        for name, files in (
            build.attempt(module.__name__.rpartition(".")[2], module.sources, app) or {}
        ).items():
            found.setdefault(name, []).extend(files)
    return found


def redirect_stubs(app: Sphinx, build: Build) -> list[str]:
    return build.attempt("redirects", redirects.stubs, app) or []
