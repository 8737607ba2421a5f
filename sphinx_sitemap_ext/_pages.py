"""Turn Sphinx's environment into the core's Pages.

Listing the output directory is not enough, because deleted pages stay there. Neither are page
events: they miss most pages in parallel builds and in rebuilds.
"""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace
from sphinx.application import Sphinx

from sitemap_ext import Page
from sitemap_ext.host import Build, StrayFinder, is_helper_page, write_file
from sphinx_sitemap_ext import _others, _traces
from sphinx_sitemap_ext._configured import ConfiguredFiles
from sphinx_sitemap_ext._copied import copied_files, source_name
from sphinx_sitemap_ext._locales import catalogues


def connect(app: Sphinx) -> None:
    """Listen to the events that show what each document is made from. Call it from `setup`."""
    app.connect("builder-inited", _others.watch_directives)
    app.connect("env-get-outdated", _traces.untraced_documents)
    app.connect("env-purge-doc", _traces.purge)
    app.connect("doctree-read", _others.trace_document)
    app.connect("env-merge-info", _traces.merge)


def page_link(app: Sphinx, name: str) -> str:
    """Return a page's encoded URL, relative to the site URL."""
    builder: Any = app.builder
    if builder.name == "dirhtml":
        return quote(builder.get_target_uri(name))
    return f"{quote(name)}{builder.link_suffix}"


def collect_pages(app: Sphinx, build: Build, generated_now: Collection[str]) -> Iterator[Page]:
    """Yield every page and copied file of the site.

    `generated_now` names the pages that this build wrote without a document. Of several pages with
    one path the first counts, so Sphinx's search page replaces a search.rst.
    """
    _traces.report_failures(app.env, build)
    drafts = _others.drafts(app, build)
    documents = _documents(app, build)
    if app.builder.name == "singlehtml":
        root = documents[app.config.root_doc]
        parts = (f for page in documents.values() for f in (page.source, *page.dependencies) if f)
        documents = {app.config.root_doc: replace(root, dependencies=tuple(parts))}
    generated = {name: _generated_page(app, name) for name in _generated_names(app, generated_now)}
    for name, page in (*generated.items(), *documents.items()):
        if name == getattr(app.config, "notfound_pagename", None):
            page = replace(page, omit="helper")
        yield replace(page, omit="draft") if name in drafts else page
    yield from copied_files(app)
    for name in _others.redirect_stubs(app, build):
        yield _page(app, name, rendered=False, omit="helper")


def with_written_files(app: Sphinx, pages: Iterable[Page], strays: StrayFinder) -> list[Page]:
    """Add the files that hooks and extensions wrote into the site."""
    own = list(pages)
    paths = {page.path for page in own}
    store = _store(app, "-paths")
    found = strays.find(paths, partial(_load, store), app.builder.name == "dirhtml")
    write_file(store, json.dumps(sorted({*paths, *found.stale})).encode())
    doctrees = source_name(str(app.doctreedir), str(app.outdir))
    # Sphinx does not write these again in a rebuild, so they would come and go.
    internal = ("_images/", "_sources/", "_static/", f"{doctrees}/")
    return [*own, *(page for page in found.written if not page.path.startswith(internal))]


def _store(app: Sphinx, suffix: str = "") -> Path:
    """Return the file, beside the doctrees, that keeps a list of names for the next build."""
    return Path(app.doctreedir, f"sitemap-ext-{app.builder.name}{suffix}.json")


def _load(store: Path) -> set[str]:
    with suppress(OSError, ValueError, TypeError):
        return set(map(str, json.loads(store.read_bytes())))
    return set()


def _page(app: Sphinx, name: str, **fields: Any) -> Page:
    builder: Any = app.builder
    path = Path(builder.get_outfilename(name)).relative_to(app.outdir).as_posix()
    return Page(path, page_link(app, name), language=app.config.language, **fields)


def _documents(app: Sphinx, build: Build) -> dict[str, Page]:
    env, pages = app.env, {}
    origins, configured = _others.origins(app, build), ConfiguredFiles(app)
    for name in sorted(env.found_docs):
        recorded = sorted(os.path.join(app.srcdir, each) for each in env.dependencies.get(name, ()))
        recorded = configured.remove_from(name, [f for f in recorded if origins.is_written(f)])
        dependencies = (
            *map(Path, recorded),
            *catalogues(app, name, app.config.language or "en"),
            *origins.files.get(name, ()),
        )
        pages[name] = _page(
            app,
            name,
            source=Path(env.doc2path(name)),
            source_name=Path(env.doc2path(name, False)).as_posix(),
            dependencies=dependencies,
            meta=env.metadata.get(name, {}),
            generated=name in origins.generated,
            omit="helper" if _is_helper_document(name) else None,
        )
    return pages


def _is_helper_document(name: str) -> bool:
    """Recognise a placeholder, such as an empty genindex.rst that puts the index in a toctree."""
    return name != "search" and is_helper_page("sphinx", name)


def _generated_page(app: Sphinx, name: str) -> Page:
    """Describe a page with no document: an index, a source listing or an additional page."""
    if template := app.config.html_additional_pages.get(name):
        paths = (Path(app.confdir, directory, template) for directory in app.config.templates_path)
        return _page(app, name, source=next(filter(Path.is_file, paths), None))
    indices = (entry[0] for entry in getattr(app.builder, "domain_indices", ()))
    is_helper = is_helper_page("sphinx", name) or name in indices
    return _page(app, name, omit="helper" if is_helper else None)


def _generated_names(app: Sphinx, generated_now: Collection[str]) -> list[str]:
    """Return this build's generated pages, and those that it skipped as up to date."""
    store = _store(app)
    earlier = _load(store)
    if generated_now:
        # A build that writes anything writes every generated page again, except viewcode's.
        modules = getattr(app.env, "_viewcode_modules", {})
        earlier &= {f"_modules/{module.replace('.', '/')}" for module in modules}
    names = sorted(earlier.union(generated_now))
    write_file(store, json.dumps(names).encode())
    return names
