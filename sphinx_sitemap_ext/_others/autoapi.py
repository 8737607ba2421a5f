"""sphinx-autoapi: it parses modules without importing them, and records no dependencies."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sphinx_sitemap_ext._configured import source_text
from sphinx_sitemap_ext._others.autosummary import summarised_names

_DIRECTIVE = re.compile(r"(?:\.\. +|\{)autoapi\w+(?:::|\})[ \t]+([\w.]+)")
_TEXT_SUFFIXES = (".rst", ".md", ".txt", ".inc")


def generated_sources(app: Any) -> dict[str, list[Path]]:
    """Map each document that autoapi wrote to the modules of its objects."""
    names = _objects_by_document(app.env)
    generated = (name for name in app.env.found_docs if _is_generated(app, name))
    return {docname: _files(app.env, names[docname]) for docname in generated}


def written_sources(app: Any) -> dict[str, list[Path]]:
    """Map each of the author's documents to the modules that its autoapi directives show."""
    env, names, found = app.env, _objects_by_document(app.env), {}
    for docname in (name for name in env.found_docs if not _is_generated(app, name)):
        included = (os.path.join(app.srcdir, each) for each in env.dependencies.get(docname, ()))
        files = [env.doc2path(docname), *(f for f in included if f.endswith(_TEXT_SUFFIXES))]
        shown = [name for file in files for name in _DIRECTIVE.findall(source_text(file))]
        members = [name for name in names[docname] if any(f".{s}." in f".{name}." for s in shown)]
        found[docname] = _files(env, shown + members)
    return found


def summarised_files(env: Any, doctree: Any) -> list[Path]:
    """Return the modules of the objects in a document's summary tables."""
    return _files(env, summarised_names(doctree))


def _is_generated(app: Any, docname: str) -> bool:
    root = Path(os.path.normpath(Path(app.srcdir, app.config.autoapi_root)))
    is_inside = Path(app.srcdir, docname).parent.is_relative_to(root)
    return is_inside and bool(app.config.autoapi_generate_api_docs)


def _objects_by_document(env: Any) -> defaultdict[str, list[str]]:
    names = defaultdict(list)
    for name, entry in env.domaindata["py"]["objects"].items():
        names[entry.docname].append(name)
    return names


def _files(env: Any, names: Iterable[str]) -> list[Path]:
    objects, files = env.autoapi_all_objects, set()
    for name in filter(objects.__contains__, names):
        # An object that a package imports from a private module is defined in that module.
        for dotted in (name, objects[name].obj.get("original_path") or ""):
            while dotted and not (dotted in objects and "file_path" in objects[dotted].obj):
                dotted = dotted.rpartition(".")[0]
            if dotted:
                files.add(Path(objects[dotted].obj["file_path"]))
    return sorted(files)
