"""sphinx-click and sphinx-argparse: they import a command, and record no dependencies."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from docutils.parsers.rst import directives

from sitemap_ext.host import defining_file
from sphinx_sitemap_ext._traces import note_files

#: How many levels of subcommands each value of sphinx-click's `nested` option shows.
_LEVELS = {"none": 0, "short": 1, "full": 20}


def watch(app: Any, extension: str, name: str, find: Callable[[Any], Iterator[Path]]) -> None:
    """Replace an extension's directive with one that also notes the files that `find` gives."""
    original: Any = None
    # `check_watched` reports a directive that cannot be found.
    with suppress(AttributeError, KeyError):
        original = directives._directives[name]  # type: ignore[attr-defined]
    if not (isinstance(original, type) and is_loaded(app, extension)):
        return

    def run(self: Any) -> Any:
        result = original.run(self)  # type: ignore[attr-defined]
        note_files(self.state.document.settings.env, extension, find, self)
        return result

    app.add_directive(
        name, type(original.__name__, (original,), {"run": run, "notes_files": True}), override=True
    )


def is_loaded(app: Any, extension: str) -> bool:
    return extension in app.extensions or f"{extension}.ext" in app.extensions


def check_watched(name: str) -> None:
    """Raise an error unless a directive is the one that `watch` made."""
    directives._directives[name].notes_files  # type: ignore[attr-defined]  # noqa: B018


def click_files(directive: Any) -> Iterator[Path]:
    """Yield the modules of a click command, and of the subcommands that the directive shows."""
    module, _, attribute = directive.arguments[0].partition(":")
    options = directive.options
    levels = _LEVELS["full" if "show-nested" in options else options.get("nested") or "short"]
    chosen = [name.strip() for name in (options.get("commands") or "").split(",") if name.strip()]
    yield from filter(None, [defining_file(module)])
    yield from _command_files(getattr(sys.modules[module], attribute), levels, chosen)


def _command_files(command: Any, levels: int, chosen: list[str]) -> Iterator[Path]:
    if command is None or command.hidden:
        return
    yield from filter(None, [defining_file(command.callback)])
    if levels and hasattr(command, "list_commands"):
        context = command.context_class(command)
        for name in chosen or command.list_commands(context):
            yield from _command_files(command.get_command(context, name), levels - 1, [])


def argparse_files(directive: Any) -> Iterator[Path]:
    """Yield the file or the module that the directive names, and that of the parser's function."""
    options = directive.options
    if "filename" in options:
        # Releases of sphinx-argparse differ in where a relative path starts.
        starts = (directive.state.document.settings.env.srcdir, ".")
        paths = (Path(start, options["filename"]) for start in starts)
        yield from [path for path in paths if path.is_file()][:1]
        return
    name = f"{options['module']}.{options['func']}" if "module" in options else options["ref"]
    yield from filter(None, [defining_file(name.rpartition(".")[0]), defining_file(name)])
