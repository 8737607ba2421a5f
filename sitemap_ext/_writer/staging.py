"""Change a directory so that a failure at any moment leaves only complete files.

Every file is first written to a staging directory inside the output directory, then renamed into
place. A rename replaces a symlink and not its target, so no source file is edited through one.
"""

import filecmp
import gzip
import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from sitemap_ext._files import locked, move_over, remove_file, writing
from sitemap_ext._messages import SitemapError
from sitemap_ext._record import Record

_JOURNAL = ".journal"


def _gzip(source: Path, target: Path) -> None:
    """Compress a file, with no time or name in the header.

    The level is 4 because, on sitemaps, level 6 takes twice as long and gains only 3%.
    """
    with (
        source.open("rb") as plain,
        target.open("wb") as file,
        gzip.GzipFile("", "wb", 4, file, mtime=0) as packed,
    ):
        shutil.copyfileobj(plain, packed, 1 << 20)


def _staging_path(directory: Path, stem: str) -> Path:
    return directory / f".{stem}.sitemap-ext.tmp"


def unfinished_record(directory: Path, stem: str) -> Record:
    """Read what a run that was killed while publishing may have written to `directory`."""
    journal = _staging_path(directory, stem) / _JOURNAL
    return Record.from_words(journal.read_text("latin-1")) if journal.is_file() else Record()


class Staging:
    """The new files of one run. Inside `with`, no other run can write to the output directory."""

    def __init__(self, directory: Path, stem: str) -> None:
        self.directory = directory
        self.names: list[str] = []
        self._casefolded: set[str] = set()
        self._path = _staging_path(directory, stem)
        self._exit = ExitStack()
        self._journal = self._path / _JOURNAL
        self._spools = 0

    def __enter__(self) -> "Staging":
        with ExitStack() as stack, writing(self.directory):
            stack.enter_context(locked(self.directory))
            if self._path.is_symlink():
                self._path.unlink()
            self._path.mkdir(exist_ok=True)
            self._clear()
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._exit, writing(self.directory):
            self._clear()
            # It stays if it holds a journal, or if Windows has not finished removing a file.
            with suppress(OSError):
                self._path.rmdir()

    def _clear(self) -> None:
        for path in self._path.iterdir():
            if path != self._journal:
                remove_file(path)

    def spool(self) -> Path:
        """Return the path for a new temporary file."""
        self._spools += 1
        return self._path / f".{self._spools}"

    def claim(self, name: str) -> Path:
        """Return the path at which to write the file that will be published as `name`."""
        if name.casefold() in self._casefolded:
            raise SitemapError(
                f"Two files would be named {name}. Choose another filename or indexnow_key.",
                "bad-option",
            )
        self._casefolded.add(name.casefold())
        self.names.append(name)
        return self._path / name

    def add(self, name: str, data: bytes) -> None:
        self.claim(name).write_bytes(data)

    def is_unchanged(self, name: str) -> bool:
        """Tell whether the published file of this name has the same bytes as the staged one."""
        published = self.directory / name
        readable = published.is_file() and os.access(published, os.R_OK)
        return readable and filecmp.cmp(self._path / name, published, shallow=False)

    def compress(self, *names: str) -> None:
        """Add `.gz` copies of staged files. zlib releases the GIL, so threads share the work."""
        sources = [self._path / name for name in names]
        targets = [self.claim(f"{name}.gz") for name in names]
        if len(names) < 2:
            list(map(_gzip, sources, targets))
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            list(pool.map(_gzip, sources, targets))

    def publish(self, stale: Iterable[str], record: Record) -> None:
        """Move the new files into place in the order they were added, then remove stale ones.

        `record` goes into a journal first. After a kill, it tells the next run what to clean up.
        """
        for name in self.names:
            if (target := self.directory / name).is_dir() and not target.is_symlink():
                raise IsADirectoryError(0, f"{name} is a directory")
        stale = [name for name in stale if name.casefold() not in self._casefolded]
        pending = self.spool()
        pending.write_text(record.adding("file", stale).words)
        move_over(pending, self._journal)
        for name in self.names:
            move_over(self._path / name, self.directory / name)
        for name in stale:
            remove_file(self.directory / name)
        remove_file(self._journal)
