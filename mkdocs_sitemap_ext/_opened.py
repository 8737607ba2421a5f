"""See which of the project's files are opened to make each page, whichever plugin opens them.

Python reports each `open` to an audit hook. A hook cannot be removed, and `serve` builds many times
in one process, so there is one hook. It is installed only for a build whose dates can
depend on it, and is idle unless pages are being read.
"""

import os
import sys
import threading
from collections import defaultdict
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from mkdocs.config.defaults import MkDocsConfig

#: What these modules open says nothing about the current page. Most of them keep what they have
#: read, so only the first page that needs a file would be seen to open it.
_IGNORED_READERS = (
    # Imports, package metadata, and source lines for warnings.
    *("importlib._bootstrap", "_frozen_importlib", "zipimport", "linecache"),
    *("importlib.metadata", "importlib_metadata", "pkg_resources"),
    # The functions in `_others` know exactly what these put into a page.
    *("pymdownx.snippets", "mkdocstrings", "griffe", "_griffe", "material.plugins"),
    # These read files such as .git-blame-ignore-revs and .mailmap.
    *("mkdocs_git_", "git."),
)
#: A search for those modules ends at these, because a page's own conversion starts there.
_CONVERTERS = ("markdown.core", "mkdocs.commands.build", "properdocs.commands.build")
_IGNORED_DIRECTORIES = {".git", ".cache", "__pycache__", "site-packages", "dist-packages"}

_active: "OpenedFiles | None" = None


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _active is not None:
        _active.on_open(*arguments)


@cache
def _install_hook() -> None:
    sys.addaudithook(_on_audit_event)


class OpenedFiles:
    """Records the files that are opened while MkDocs reads the pages of one language."""

    def __init__(self, config: MkDocsConfig, docs: Path) -> None:
        self._config = config
        self._thread = threading.get_ident()
        self._read = defaultdict[str, set[str]](set)
        self._written: set[str] = set()
        root = Path(config.config_file_path or "mkdocs.yml").absolute().parent
        checkouts = [each for each in root.parents if os.path.exists(each / ".git")]
        tops = (checkouts[-1] if checkouts else root, docs)
        self._tops = _prefixes(*tops)
        # A theme's directory can hold the pages too, and then says nothing about a file.
        themes = (each for each in config.theme.dirs if not docs.is_relative_to(each))
        self._ignored = _prefixes(config.site_dir, *themes)
        self._config_file = os.path.abspath(config.config_file_path or "mkdocs.yml")

    def start(self) -> None:
        """Start to record. Raise AttributeError if MkDocs does not name its current page."""
        global _active
        self._config._current_page  # noqa: B018
        _install_hook()
        _active = self

    def stop(self) -> dict[str, list[str]]:
        """Stop recording, and return the files that were read for each page's path in the site."""
        global _active
        _active = None
        unwanted = {*self._written, self._config_file}
        return {
            path: sorted(filter(os.path.isfile, files - unwanted))
            for path, files in self._read.items()
        }

    def on_open(self, name: object, mode: object, flags: int) -> None:
        page = self._config._current_page
        if page is None or not isinstance(name, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(name))
        if path == page.file.abs_src_path or not self._is_in_project(path):
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
        elif threading.get_ident() == self._thread and not _is_ignored_reader(sys._getframe()):
            self._read[page.file.dest_uri].add(path)

    def _is_in_project(self, path: str) -> bool:
        top = next((top for top in self._tops if path.startswith(top)), None)
        if top is None or path.startswith(self._ignored):
            return False
        return _IGNORED_DIRECTORIES.isdisjoint(path[len(top) :].split(os.sep))


def _prefixes(*directories: str | Path) -> tuple[str, ...]:
    """Return each directory as it is given and without symlinks, with a final separator."""
    spellings = (os.path.abspath, os.path.realpath)
    return tuple(os.path.join(spell(each), "") for each in directories for spell in spellings)


def _is_ignored_reader(frame: FrameType | None) -> bool:
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(_IGNORED_READERS):
            return True
        if module in _CONVERTERS:
            break
        frame = frame.f_back
    return False
