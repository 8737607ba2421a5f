"""What other extensions know about where a page comes from.

Most functions in this package read the extension's internals. Those here guard each call, so that a
failure gives a notice with the extension's name as it stands in conf.py.
"""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from sphinx.application import Sphinx

from sitemap_ext.host import Build
from sphinx_sitemap_ext._others import commands, examples, modules, unlisted
from sphinx_sitemap_ext._traces import note_files, traces

_COMMAND_DIRECTIVES = (
    ("sphinx_click", "click", commands.click_files),
    ("sphinxarg.ext", "argparse", commands.argparse_files),
)


class Origins(NamedTuple):
    #: The documents that a tool wrote, and not an author.
    generated: set[str]
    #: Maps a document to files that it is made from and that Sphinx does not record.
    files: dict[str, list[Path]]
    #: The directories that the build writes into, with a final separator.
    build_directories: tuple[str, ...]

    def is_written(self, file: str) -> bool:
        """Tell a file that someone wrote from one that the build made, which may vary."""
        is_built = os.path.normpath(file).startswith(self.build_directories)
        return not (is_built or file.endswith(".mo"))


def watch_directives(app: Sphinx) -> None:
    """Make the directives that document an object or a command note its modules."""
    if "sphinx.ext.autodoc" in app.extensions:
        app.connect("autodoc-process-docstring", modules.trace_autodoc)
    for extension, directive, find in _COMMAND_DIRECTIVES:
        commands.watch(app, extension, directive, find)


def trace_document(app: Sphinx, doctree: Any) -> None:
    """Note the files behind the tables and notebook cells of a document that was just read."""
    for extension, find in (
        ("sphinx.ext.autosummary", modules.trace_autosummary),
        ("autoapi.extension", modules.autoapi_summarised),
        ("myst_nb", examples.loaded_files),
    ):
        if extension in app.extensions:
            note_files(app.env, extension, find, app.env, doctree)


def origins(app: Sphinx, build: Build) -> Origins:
    """Find the generated documents, and the files that documents are made from."""
    for extension, directive, _ in _COMMAND_DIRECTIVES:
        if commands.is_loaded(app, extension):
            build.attempt(extension, commands.check_watched, directive)
    generated = {name for trace in traces(app.env).values() for name in trace.stubs}
    generated.update(build.attempt("sphinx.ext.autodoc", modules.apidoc_stubs, app) or ())
    files = defaultdict[str, list[Path]](list)
    for extension, find, is_generated in (
        ("autoapi.extension", modules.autoapi_generated, True),
        ("autoapi.extension", modules.autoapi_written, False),
        ("autodoc2", modules.autodoc2_generated, True),
        ("sphinx_gallery.gen_gallery", examples.gallery_sources, True),
    ):
        if extension in app.extensions:
            found = build.attempt(extension, find, app) or {}
            generated.update(found if is_generated else ())
            for name, paths in found.items():
                files[name] += paths
    return Origins(generated, files, _build_directories(app, build))


def _build_directories(app: Sphinx, build: Build) -> tuple[str, ...]:
    output, doctrees = Path(app.outdir), Path(app.doctreedir)
    # myst-nb and matplotlib put their files beside these two.
    found = [
        output,
        doctrees,
        output.parent / "jupyter_execute",
        doctrees.parent / "plot_directive",
    ]
    if (extension := "sphinx_gallery.gen_gallery") in app.extensions:
        found += build.attempt(extension, examples.gallery_directories, app) or ()
    normal = (os.path.normpath(each) for each in found)
    return tuple(each + os.sep for each in normal if not Path(app.srcdir).is_relative_to(each))


def drafts(app: Sphinx, build: Build) -> set[str]:
    """Return the names of the pages that are drafts."""
    found = (
        build.attempt("ablog", unlisted.ablog_drafts, app) if "ablog" in app.extensions else None
    )
    return found or set()


def redirect_stubs(app: Sphinx, build: Build) -> list[str]:
    """Return the names of the pages that only redirect."""
    names: list[str] = []
    for extension, find in (
        ("sphinx_reredirects", unlisted.reredirects_stubs),
        ("sphinxext.rediraffe", unlisted.rediraffe_stubs),
    ):
        if extension in app.extensions:
            names += build.attempt(extension, find, app) or ()
    return [name for name in names if name and ".." not in name.split("/")]
