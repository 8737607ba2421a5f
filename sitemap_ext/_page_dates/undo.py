"""Remember how each page was edited, so that an incremental build can date it again.

This is only a cache, in the user's cache directory. A page that it does not know is rendered again.
"""

import hashlib
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
from platformdirs import user_cache_path

from sitemap_ext._files import write_file
from sitemap_ext._messages import SitemapError
from sitemap_ext._page_dates.markup import Edit


class _Edited(NamedTuple):
    #: The modification time and the size of the file after the edit.
    version: tuple[int, int]
    undo: list[Edit]


class UndoLog:
    """The edits of one output directory. The file's first line names that directory."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory.absolute()
        name = hashlib.sha256(os.fsencode(self._directory)).hexdigest()[:16]
        self._file = user_cache_path("sitemap-ext") / "page-dates" / name
        self._current: dict[bytes, _Edited] = {}

    @cached_property
    def _earlier(self) -> dict[bytes, _Edited]:
        try:
            data = self._file.read_bytes().partition(b"\n")[2]
            return msgspec.msgpack.decode(data, type=dict[bytes, _Edited])
        except (OSError, msgspec.DecodeError):
            return {}

    def _version(self, path: str) -> tuple[int, int] | None:
        try:
            status = os.stat(os.path.join(self._directory, path))
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    def find(self, path: str) -> list[Edit] | None:
        """Return the edits that restore a page, or None if it has been written since."""
        edited = self._earlier.get(os.fsencode(path))
        return edited.undo if edited and edited.version == self._version(path) else None

    def add(self, path: str, undo: list[Edit]) -> None:
        """Note the edits that restore a page as it is now on disk."""
        if version := self._version(path):
            self._current[os.fsencode(path)] = _Edited(version, undo)

    def save(self) -> None:
        """Store this build's edits, and remove those of directories that no longer exist."""
        data = os.fsencode(self._directory) + b"\n" + msgspec.msgpack.encode(self._current)
        with suppress(SitemapError, OSError):
            write_file(self._file, data)
            for other in self._file.parent.glob("[0-9a-f]*"):
                with other.open("rb") as file:
                    directory = file.readline().removesuffix(b"\n")
                if not os.path.isdir(directory):
                    other.unlink()
