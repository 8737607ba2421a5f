"""A plain folder of rendered HTML to Pages, with no help from the generator."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sitemap_ext._generators.output import links_to_index_files, walk
from sitemap_ext._model import Page
from sitemap_ext._pages.front_matter import read_markdown_meta, read_rst_meta
from sitemap_ext._protocol.urls import is_html, link_to

_SOURCE_SUFFIXES = (".md", ".rst", ".markdown", ".mdown", ".mkd", ".ipynb", ".txt")


def folder_pages(directory: Path, docs: Path | None) -> Iterator[Page]:
    folders = not links_to_index_files(directory)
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
