"""A plain folder of rendered HTML to Pages, with no help from the generator."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sitemap_ext._model import Page
from sitemap_ext._pages.front_matter import read_markdown_meta, read_rst_meta
from sitemap_ext._pages.html import is_html
from sitemap_ext._protocol.urls import link_to

_SOURCE_SUFFIXES = (".md", ".rst", ".markdown", ".mdown", ".mkd", ".ipynb", ".txt")
_SPHINX_HELPER = re.compile(
    r"search|genindex(?:-[^/]+)?|[^/]+-modindex|_modules(?:/.*)?|(?:.*/)?sg_execution_times"
)


def is_sphinx_helper(page_name: str) -> bool:
    return bool(_SPHINX_HELPER.fullmatch(page_name))


def walk(directory: Path) -> Iterator[tuple[str, bool]]:
    """Each file's path below a folder, and whether it is one of its generator's helper pages."""
    sphinx_roots: list[str] = []
    for folder, folders, files in os.walk(directory):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        prefix = Path(folder).relative_to(directory).as_posix() + "/"
        prefix = prefix.removeprefix("./")
        sphinx_roots = [root for root in sphinx_roots if prefix.startswith(root)]
        if _is_sphinx(Path(folder)):
            sphinx_roots.append(prefix)
        is_site = bool(prefix and "sitemap.xml" in files) or prefix in sphinx_roots
        for name in sorted(files):
            path = prefix + name
            helper = (is_site and name == "404.html") or (
                name == "search.html" and _is_search_page(Path(folder, name))
            )
            if sphinx_roots and is_html(name):
                helper |= is_sphinx_helper(_page_name(path.removeprefix(sphinx_roots[-1])))
            if not name.startswith("."):
                yield path, helper


def _is_sphinx(folder: Path) -> bool:
    return os.path.exists(folder / "_static" / "documentation_options.js")


def is_dirhtml(folder: Path) -> bool:
    return _is_sphinx(folder) and os.path.exists(folder / "search" / "index.html")


def _is_search_page(file: Path) -> bool:
    """The theme's own search page, and not one that the author wrote about searching."""
    if not (_has_mkdocs_search(file.parent) and file.is_file()):
        return False
    return b"<h1 id=search>Search Results" in file.read_bytes().replace(b'"', b"")


def _page_name(path: str) -> str:
    return os.path.splitext(path)[0].removesuffix("/index")


def has_own_sitemap(directory: Path) -> bool:
    """Whether MkDocs or Zensical made this folder, and with it a sitemap."""
    made_by = re.compile(rb"""content=["']?(?:mkdocs|properdocs|zensical)-|MkDocs version""")
    pages = filter(Path.is_file, (directory / "index.html", directory / "404.html"))
    return _has_mkdocs_search(directory) or any(made_by.search(p.read_bytes()) for p in pages)


def _has_mkdocs_search(folder: Path) -> bool:
    return os.path.exists(folder / "search" / "search_index.json")


def folder_pages(directory: Path, docs: Path | None) -> Iterator[Page]:
    # Where no canonical says otherwise, only Sphinx's html builder links to index.html by name.
    folders = not (_is_sphinx(directory) and (directory / "search.html").exists())
    for path, helper in walk(directory):
        name = _source_name(path, docs) if docs else None
        source = docs / name if docs and name else None
        yield Page(
            path,
            link_to(path, folders=folders),
            source,
            name,
            meta=_read_meta(source) if source and name != path else {},
            rendered=name not in (None, path),
            omit="helper" if helper else None,
        )


def _source_name(path: str, docs: Path) -> str | None:
    names = [path]
    if is_html(path):
        stem = os.path.splitext(path)[0]
        folder, _, last = stem.rpartition("/")
        stems = [stem, f"{folder}/README".lstrip("/"), folder] if last == "index" else [stem]
        names += [each + suffix for suffix in _SOURCE_SUFFIXES for each in stems if each]
    return next((name for name in names if os.path.isfile(os.path.join(docs, name))), None)


def _read_meta(source: Path) -> dict[str, Any]:
    text = source.read_text("utf-8-sig", "replace")
    return read_rst_meta(text) if source.suffix in (".rst", ".txt") else read_markdown_meta(text)
