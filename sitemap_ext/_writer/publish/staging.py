"""Change a folder so that a failure at any moment leaves whole files.

Everything is first written to a staging folder inside the output folder, then renamed into place.
A rename replaces a symlink and not its target, so no source file can be edited through one.
"""

import gzip
import os
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sitemap_ext._files import writing
from sitemap_ext._messages import SitemapError
from sitemap_ext._record import Record

_JOURNAL = ".journal"


def _gzip(source: Path, target: Path) -> None:
    """With no time or name in the header. On sitemaps, level 6 takes twice as long to gain 3%."""
    with (
        source.open("rb") as plain,
        target.open("wb") as file,
        gzip.GzipFile("", "wb", 4, file, mtime=0) as packed,
    ):
        shutil.copyfileobj(plain, packed, 1 << 20)


class Staging:
    """The new files of one run, which `publish` moves into place in the order they were added."""

    def __init__(self, directory: Path, stem: str) -> None:
        self.directory = directory
        self.names: list[str] = []
        self._folded: set[str] = set()
        self._folder = directory / f".{stem}.sitemap-ext.tmp"
        self._journal = self._folder / _JOURNAL
        self._spools = 0
        #: What a run that was killed while publishing may have left in the output folder.
        self.unfinished = Record()

    def __enter__(self) -> "Staging":
        with writing(self.directory):
            if self._folder.is_symlink():
                self._folder.unlink()
            self._folder.mkdir(parents=True, exist_ok=True)
            if self._journal.exists():
                self.unfinished = Record.from_words(self._journal.read_text("latin-1"))
            self._clear()
        return self

    def __exit__(self, *_: object) -> None:
        with writing(self.directory):
            self._clear()
            if not self._journal.exists():
                self._folder.rmdir()

    def _clear(self) -> None:
        for path in self._folder.iterdir():
            if path != self._journal:
                path.unlink()

    def spool(self) -> Path:
        """A place for work in progress."""
        self._spools += 1
        return self._folder / f".{self._spools}"

    def claim(self, name: str) -> Path:
        """Where to write the file that will be published under this name."""
        if name.casefold() in self._folded:
            raise SitemapError(
                f"Two files would be named {name}. Choose another filename or indexnow_key.",
                "bad-option",
            )
        self._folded.add(name.casefold())
        self.names.append(name)
        return self._folder / name

    def add(self, name: str, data: bytes) -> None:
        self.claim(name).write_bytes(data)

    def compress(self, *names: str) -> None:
        """Add `.gz` copies. zlib releases the interpreter's lock, so threads share the work."""
        sources = [self._folder / name for name in names]
        targets = [self.claim(f"{name}.gz") for name in names]
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            list(pool.map(_gzip, sources, targets))

    def publish(self, stale: Iterable[str], record: Record) -> None:
        """Move the new files in, then remove the stale ones.

        The journal outlives a kill, and tells the next run what either run may have written.
        """
        for name in self.names:
            if (target := self.directory / name).is_dir() and not target.is_symlink():
                raise IsADirectoryError(0, f"{name} is a folder")
        stale = [name for name in stale if name.casefold() not in self._folded]
        pending = self.spool()
        pending.write_text(record.adding("file", stale).words)
        pending.replace(self._journal)
        for name in self.names:
            os.replace(self._folder / name, self.directory / name)
        for name in stale:
            (self.directory / name).unlink(missing_ok=True)
        self._journal.unlink()
