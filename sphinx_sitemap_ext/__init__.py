"""The Sphinx extension. Add "sphinx_sitemap_ext" to `extensions` in conf.py."""

from sphinx_sitemap_ext._extension import setup

__all__ = ["setup"]
