"""Sphinx's environment to the core's Pages.

The output folder is never listed, since deleted pages stay there. Nor are page events enough:
they miss most pages in parallel builds and in rebuilds.
"""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace
from sphinx.application import Sphinx

from sitemap_ext import Page
from sitemap_ext.host import Build, is_helper_page, write_file
from sphinx_sitemap_ext._locales import catalogues
from sphinx_sitemap_ext._others import generated_sources, redirect_stubs


def page_link(app: Sphinx, name: str) -> str:
    """A page's encoded address below the site's URL."""
    builder: Any = app.builder
    if builder.name == "dirhtml":
        return quote(builder.get_target_uri(name))
    return f"{quote(name)}{builder.link_suffix}"


def collect_pages(app: Sphinx, build: Build, generated_now: Collection[str]) -> Iterator[Page]:
    """Of several with one path, the first counts: the search page replaces a search.rst."""
    documents = _documents(app, build)
    if app.builder.name == "singlehtml":
        root = documents[app.config.root_doc]
        parts = (f for page in documents.values() for f in (page.source, *page.dependencies) if f)
        documents = {app.config.root_doc: replace(root, dependencies=tuple(parts))}
    for name in sorted(_remember(app, generated_now)):
        yield _generated_page(app, name)
    yield from documents.values()
    yield from _copied_files(app)
    yield from (
        _page(app, name, rendered=False, omit="helper") for name in redirect_stubs(app, build)
    )


def _page(app: Sphinx, name: str, **fields: Any) -> Page:
    builder: Any = app.builder
    path = Path(builder.get_outfilename(name)).relative_to(app.outdir).as_posix()
    return Page(path, page_link(app, name), language=app.config.language, **fields)


def _documents(app: Sphinx, build: Build) -> dict[str, Page]:
    env, origins, pages = app.env, generated_sources(app, build), {}
    for name in sorted(env.found_docs):
        recorded = sorted(os.path.join(app.srcdir, each) for each in env.dependencies.get(name, ()))
        dependencies = (
            *(Path(each) for each in recorded if not each.endswith(".mo")),
            *catalogues(app, name, app.config.language or "en"),
            *origins.get(name, ()),
        )
        pages[name] = _page(
            app,
            name,
            source=Path(env.doc2path(name)),
            source_name=Path(env.doc2path(name, False)).as_posix(),
            dependencies=dependencies,
            meta=env.metadata.get(name, {}),
            generated=name in origins,
            omit="helper" if _is_helper_document(name) else None,
        )
    return pages


def _is_helper_document(name: str) -> bool:
    """Such as an empty genindex.rst, kept to link the index from a toctree."""
    return name != "search" and is_helper_page("sphinx", name)


def _generated_page(app: Sphinx, name: str) -> Page:
    """A page with no document: an index, a source listing, or one of `html_additional_pages`."""
    if template := app.config.html_additional_pages.get(name):
        paths = (Path(app.confdir, folder, template) for folder in app.config.templates_path)
        return _page(app, name, source=next(filter(Path.is_file, paths), None))
    indices = (entry[0] for entry in getattr(app.builder, "domain_indices", ()))
    is_helper = is_helper_page("sphinx", name) or name in indices
    return _page(app, name, omit="helper" if is_helper else None)


def _remember(app: Sphinx, generated_now: Collection[str]) -> set[str]:
    """The generated pages of this build, and those that it skipped as up to date."""
    store = Path(app.doctreedir, f"sitemap-ext-{app.builder.name}.json")
    earlier: set[str] = set()
    with suppress(OSError, ValueError, TypeError):
        earlier = set(map(str, json.loads(store.read_bytes())))
    if generated_now:
        # Of all generated pages, only viewcode's are left alone by a build that writes anything.
        modules = getattr(app.env, "_viewcode_modules", {})
        earlier &= {f"_modules/{module.replace('.', '/')}" for module in modules}
    names = earlier.union(generated_now)
    write_file(store, json.dumps(sorted(names)).encode())
    return names


def _copied_files(app: Sphinx) -> Iterator[Page]:
    folders = app.builder.name == "dirhtml"
    files: list[tuple[str, Path]] = []
    for prefix, entries in (
        ("", app.config.html_extra_path),
        ("_static/", app.config.html_static_path),
    ):
        for entry in (Path(app.confdir, each) for each in reversed(entries)):
            if entry.is_file():
                files.append((prefix + entry.name, entry))
            for folder, _, names in os.walk(entry, followlinks=True):
                sources = (Path(folder, name) for name in sorted(names))
                files += ((prefix + each.relative_to(entry).as_posix(), each) for each in sources)
    for source, (_, target) in app.env.dlfiles.items():
        files.append((f"_downloads/{Path(target).as_posix()}", Path(app.srcdir, source)))
    for path, source in files:
        name = Path(os.path.relpath(source, app.srcdir)).as_posix()
        link = quote(os.fsencode(path))
        if folders and link.rpartition("/")[2] == "index.html":
            link = link.removesuffix("index.html")
        yield Page(path, link, source, name, rendered=False)
