"""Recognise a generator, and its helper pages, from the directory that it built."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from sitemap_ext._generators.helper_pages import is_helper_page
from sitemap_ext._protocol.urls import is_html


def walk(directory: Path) -> Iterator[tuple[str, bool]]:
    """Yield each file's path below a directory, and whether the file is a helper page."""
    sphinx_roots: list[str] = []
    for parent, directories, files in os.walk(directory):
        directories[:] = sorted(name for name in directories if not name.startswith("."))
        prefix = Path(parent).relative_to(directory).as_posix() + "/"
        prefix = prefix.removeprefix("./")
        sphinx_roots = [root for root in sphinx_roots if prefix.startswith(root)]
        if _is_sphinx(Path(parent)):
            sphinx_roots.append(prefix)
        is_site = bool(prefix and "sitemap.xml" in files) or prefix in sphinx_roots
        for name in sorted(files):
            path = prefix + name
            helper = (is_site and name == "404.html") or (
                name == "search.html" and _is_search_page(Path(parent, name))
            )
            if sphinx_roots and is_html(name):
                helper |= is_helper_page("sphinx", _page_name(path.removeprefix(sphinx_roots[-1])))
            if not name.startswith("."):
                yield path, helper


def _is_sphinx(directory: Path) -> bool:
    return os.path.exists(directory / "_static" / "documentation_options.js")


def is_dirhtml(directory: Path) -> bool:
    """Tell whether Sphinx's dirhtml builder wrote this directory."""
    return _is_sphinx(directory) and os.path.exists(directory / "search" / "index.html")


def _is_search_page(file: Path) -> bool:
    """Tell the theme's own search page from one that the author wrote about searching."""
    if not (_has_mkdocs_search(file.parent) and file.is_file()):
        return False
    return b"<h1 id=search>Search Results" in file.read_bytes().replace(b'"', b"")


def _page_name(path: str) -> str:
    return os.path.splitext(path)[0].removesuffix("/index")


def has_own_sitemap(directory: Path) -> bool:
    """Tell whether MkDocs or Zensical built this directory, and so wrote a sitemap into it."""
    made_by = re.compile(rb"""content=["']?(?:mkdocs|properdocs|zensical)-|MkDocs version""")
    pages = filter(Path.is_file, (directory / "index.html", directory / "404.html"))
    return _has_mkdocs_search(directory) or any(made_by.search(p.read_bytes()) for p in pages)


def _has_mkdocs_search(directory: Path) -> bool:
    return os.path.exists(directory / "search" / "search_index.json")


def links_to_index_files(directory: Path) -> bool:
    """Tell whether the site links to index.html by name, as only Sphinx's html builder does."""
    return _is_sphinx(directory) and (directory / "search.html").exists()
