"""Turn a directory of built HTML into Pages, with no help from the generator."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sitemap_ext._generators.output import links_to_index_files, walk
from sitemap_ext._model import Page
from sitemap_ext._pages.front_matter import read_markdown_meta, read_rst_meta
from sitemap_ext._protocol.urls import is_html, link_to

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")
_SOURCE_SUFFIXES = (".md", ".rst", *MARKDOWN_SUFFIXES[1:], ".ipynb", ".txt")


def directory_pages(
    directory: Path, docs: Path | None, use_directory_urls: bool | None = None
) -> Iterator[Page]:
    """Yield a Page for each file, with the source in `docs` that has the same name.

    `use_directory_urls` says whether the site links to an index.html by its directory. By default
    that is recognised from the files.
    """
    if use_directory_urls is None:
        use_directory_urls = not links_to_index_files(directory)
    for path, is_helper in walk(directory):
        name = _source_name(path, docs) if docs else None
        source = docs / name if docs and name else None
        yield Page(
            path,
            link_to(path, folders=use_directory_urls),
            source,
            name,
            meta=_read_meta(source) if source and name != path else {},
            rendered=name not in (None, path),
            omit="helper" if is_helper else None,
        )


def likelier_docs(pages: Sequence[Page], docs: Path) -> Path | None:
    """Return a directory just below `docs` that has the sources of more pages than `docs` has."""
    most, best = sum(page.source is not None for page in pages), None
    if 2 * most > len(pages):
        return None
    for directory in sorted((*docs.glob("[!.]*/"), *docs.glob("doc*/[!.]*/"))):
        # A sample is enough to pass over a directory that holds something else.
        if any(_is_rendered_from(page, directory) for page in pages[:: len(pages) // 20 + 1]):
            if (matches := sum(_is_rendered_from(page, directory) for page in pages)) > most:
                most, best = matches, directory
    # A section's own index.md also fits the home page, which proves nothing.
    return best if 2 * most > len(pages) else None


def read_source(file: Path) -> str:
    """Return the text of a source file."""
    return file.read_text("utf-8-sig", "replace")


def _is_rendered_from(page: Page, docs: Path) -> bool:
    return _source_name(page.path, docs) not in (None, page.path)


def _source_name(path: str, docs: Path) -> str | None:
    names = [path]
    if is_html(path):
        stem = os.path.splitext(path)[0]
        parent, _, last = stem.rpartition("/")
        stems = [stem, f"{parent}/README".lstrip("/"), parent] if last == "index" else [stem]
        names += [each + suffix for suffix in _SOURCE_SUFFIXES for each in stems if each]
    return next((name for name in names if os.path.isfile(os.path.join(docs, name))), None)


def _read_meta(source: Path) -> dict[str, Any]:
    text = read_source(source)
    return read_rst_meta(text) if source.suffix in (".rst", ".txt") else read_markdown_meta(text)
