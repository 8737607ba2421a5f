"""The extensions that document Python modules, and the pages that they generate."""

import inspect
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes

from sitemap_ext.host import defining_file
from sphinx_sitemap_ext._configured import source_text
from sphinx_sitemap_ext._traces import current_trace, note_files

_TITLE = re.compile(r"^(?:([^\w\s])\1+\n)?.+\n([^\w\s])\2+[ \t]*$", re.M)
_PROSE = re.compile(r"^(?!\.\.(?:\s|$)|:[\w-]+:(?:\s|$))\S", re.M)
_AUTODOC = re.compile(r"^\.\. auto\w+::", re.M)
_AUTOAPI_DIRECTIVE = re.compile(r"(?:\.\. +|\{)autoapi\w+(?:::|\})[ \t]+([\w.]+)")
_TEXT_SUFFIXES = (".rst", ".md", ".txt", ".inc")


def trace_autodoc(app: Any, what: str, name: str, thing: object, *_: object) -> None:
    """Note the file of a documented object. autodoc trusts `__module__`, which may be changed."""
    # Extensions also send this event while no document is read. In Sphinx 7, `docname` then raises.
    with suppress(KeyError):
        if app.env.docname:
            note_files(app.env, "sphinx.ext.autodoc", _file_in_package, name, thing)


def _file_in_package(name: str, thing: object) -> Iterator[Path]:
    """Yield the file of a class or a function, if it belongs to the package that `name` is in."""
    if inspect.isclass(thing) or inspect.isfunction(thing):
        if str(thing.__module__).partition(".")[0] == name.partition(".")[0]:
            yield from filter(None, [defining_file(thing)])


def apidoc_stubs(app: Any) -> set[str]:
    """Return the documents that are named after their object and have no text of their own.

    sphinx-apidoc and similar tools write them, and autodoc has recorded each one's module.
    """
    renamed = getattr(app.config, "autosummary_filename_map", {})
    named = {
        entry.docname
        for name, entry in app.env.domaindata["py"]["objects"].items()
        if entry.docname.rpartition("/")[2] == renamed.get(name, name)
    }
    return {name for name in named if _is_stub(source_text(app.env.doc2path(name)))}


def _is_stub(text: str) -> bool:
    return bool(_AUTODOC.search(text)) and not _PROSE.search(_TITLE.sub("", text))


def _summarised_names(doctree: Any) -> Iterator[str]:
    """Yield the full name of the object in each row of the document's tables."""
    from sphinx.ext.autosummary import autosummary_table

    for table in doctree.findall(autosummary_table):
        for row in table.findall(nodes.row):
            if link := row[0].next_node(addnodes.pending_xref):
                yield link["reftarget"]


def trace_autosummary(env: Any, doctree: Any) -> list[Path]:
    """Note the stubs of the document's autosummary tables, and return the modules in them."""
    from sphinx.ext.autosummary import autosummary_toc

    if env.config.autosummary_generate:
        for toc in doctree.findall(autosummary_toc):
            for tree in toc.findall(addnodes.toctree):
                current_trace(env).stubs += tree["includefiles"]
    return list(filter(None, map(defining_file, _summarised_names(doctree))))


def autoapi_generated(app: Any) -> dict[str, list[Path]]:
    """Map each document that autoapi wrote to the modules of its objects."""
    names = _objects_by_document(app.env)
    generated = (name for name in app.env.found_docs if _is_from_autoapi(app, name))
    return {docname: _autoapi_files(app.env, names[docname]) for docname in generated}


def autoapi_written(app: Any) -> dict[str, list[Path]]:
    """Map each of the author's documents to the modules that its autoapi directives show."""
    env, names, found = app.env, _objects_by_document(app.env), {}
    for docname in (name for name in env.found_docs if not _is_from_autoapi(app, name)):
        included = (os.path.join(app.srcdir, each) for each in env.dependencies.get(docname, ()))
        files = [env.doc2path(docname), *(f for f in included if f.endswith(_TEXT_SUFFIXES))]
        shown = [name for file in files for name in _AUTOAPI_DIRECTIVE.findall(source_text(file))]
        members = [name for name in names[docname] if any(f".{s}." in f".{name}." for s in shown)]
        found[docname] = _autoapi_files(env, shown + members)
    return found


def autoapi_summarised(env: Any, doctree: Any) -> list[Path]:
    """Return the modules of the objects in a document's summary tables."""
    return _autoapi_files(env, _summarised_names(doctree))


def autodoc2_generated(app: Any) -> dict[str, list[Path]]:
    """Map each document that sphinx-autodoc2 wrote to the module that it is named after."""
    root = Path(os.path.normpath(Path(app.srcdir, app.config.autodoc2_output_dir)))
    packages = app.config.autodoc2_packages
    if not any(isinstance(each, str) or each.get("auto_mode", True) for each in packages):
        return {}
    found = {}
    for docname in app.env.found_docs:
        if (path := Path(app.srcdir, docname)).is_relative_to(root):
            module = app.env.autodoc2_db.get_item(path.name) or {}
            if module.get("file_path") or path == root / "index":
                found[docname] = [Path(module["file_path"])] if module else []
    return found


def _is_from_autoapi(app: Any, docname: str) -> bool:
    root = Path(os.path.normpath(Path(app.srcdir, app.config.autoapi_root)))
    is_inside = Path(app.srcdir, docname).parent.is_relative_to(root)
    return is_inside and bool(app.config.autoapi_generate_api_docs)


def _objects_by_document(env: Any) -> defaultdict[str, list[str]]:
    names = defaultdict(list)
    for name, entry in env.domaindata["py"]["objects"].items():
        names[entry.docname].append(name)
    return names


def _autoapi_files(env: Any, names: Iterable[str]) -> list[Path]:
    objects, files = env.autoapi_all_objects, set()
    for name in filter(objects.__contains__, names):
        # An object that a package imports from a private module is defined in that module.
        for dotted in (name, objects[name].obj.get("original_path") or ""):
            while dotted and not (dotted in objects and "file_path" in objects[dotted].obj):
                dotted = dotted.rpartition(".")[0]
            if dotted:
                files.add(Path(objects[dotted].obj["file_path"]))
    return sorted(files)
