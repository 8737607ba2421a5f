"""What a repository's current commit holds, and which files differ from it."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._dates.git.run import Git, GitError

#: git tries every pathspec on every entry of every tree, so a few directories beat many files.
_MOST_PATHSPECS = 24
_MOST_SIBLINGS = 4


class NoCommits(GitError):
    """The repository is empty."""


class Origin(NamedTuple):
    """The repository and the commit that an exported directory was copied from."""

    repository: str
    commit: str


class Checkout:
    """A working tree and its current commit. It reads no history, and may raise GitError."""

    def __init__(self, root: str, origin: Origin | None = None) -> None:
        self.git = Git(origin.repository if origin else root)
        self._is_export = origin is not None
        revision = origin.commit if origin else "HEAD"
        # With --revs-only, a HEAD that names no commit yet prints nothing and is no error.
        answer = self.git.run(
            "rev-parse", "--is-shallow-repository", "--revs-only", revision
        ).split()
        if not answer or answer[0] not in (b"true", b"false"):
            raise GitError("git printed something unexpected in place of the current commit")
        if len(answer) < 2:
            raise NoCommits("the repository has no commits")
        self.shallow = answer[0] == b"true"
        self.head = answer[1].decode("latin-1")

    def commit_time(self) -> int:
        """Return the current commit's committer date, in seconds since 1970."""
        return int(self.git.run("rev-list", "-1", "--timestamp", self.head, "--").split()[0])

    def compare(self, paths: Collection[bytes]) -> tuple[set[bytes], set[bytes]]:
        """Return the paths that are as they were committed, and those that were changed since.

        An untracked path is in neither set.
        """
        directories = pathspecs(paths)
        blobs = self._blobs(directories)
        tracked = blobs.keys() & paths
        if not tracked or self._is_export:
            return tracked, set()
        status = self.git.run(
            *("-c", "core.fileMode=false", "-c", "core.fsmonitor=false", "status", "--porcelain"),
            *("-z", "-uno", "--no-renames", "--ignore-submodules", "--", *directories),
        )
        # git also reports files that only have other line endings, and all files if the index is
        # missing. So the content decides.
        modified = {
            path
            for path in tracked.intersection(line[3:] for line in status.split(b"\0"))
            if blobs[path] not in self._blob_ids(os.path.join(self.git.root, os.fsdecode(path)))
        }
        return tracked - modified, modified

    def original_of(self, file: str) -> str | None:
        """Return the path of the one committed file that has this file's content, if any."""
        found = [path for blob in self._blob_ids(file) for path in self._by_blob.get(blob, ())]
        return os.fsdecode(found[0]) if len(found) == 1 else None

    @cached_property
    def _by_blob(self) -> dict[bytes, list[bytes]]:
        paths = defaultdict(list)
        for path, blob in self._blobs([]).items():
            paths[blob].append(path)
        return paths

    def _blobs(self, directories: list[str]) -> dict[bytes, bytes]:
        listing = self.git.run("ls-tree", "-r", "-z", self.head, "--", *directories)
        lines = (line.partition(b"\t") for line in listing.split(b"\0") if line)
        return {path: details[-len(self.head) :] for details, _, path in lines}

    def _blob_ids(self, file: str) -> set[bytes]:
        """Return git's names for a file's content: as it is, and with either line ending."""
        try:
            is_link = os.path.islink(file)
            data = os.fsencode(os.readlink(file)) if is_link else Path(file).read_bytes()
        except OSError:
            return set()
        unix = data.replace(b"\r\n", b"\n")
        algorithm = "sha1" if len(self.head) == 40 else "sha256"
        return {
            hashlib.new(algorithm, b"blob %d\0%b" % (len(form), form), usedforsecurity=False)
            .hexdigest()
            .encode()
            for form in {data, unix, unix.replace(b"\n", b"\r\n")}
        }


def pathspecs(paths: Iterable[bytes]) -> list[str]:
    """Return a few directories or files that cover the paths. An empty list covers everything."""
    covering = set(paths)
    for depth in (3, 2, 1):
        covering = {b"/".join(path.split(b"/", depth)[:depth]) for path in covering}
        covering = _with_parents(covering)
        if len(covering) <= _MOST_PATHSPECS:
            return sorted(map(os.fsdecode, covering))
    return []


def _with_parents(paths: set[bytes]) -> set[bytes]:
    """Put a directory in place of its children, wherever there are several of them."""
    while True:
        parents = Counter(path.rpartition(b"/")[0] for path in paths)
        full = {parent for parent, number in parents.items() if parent and number > _MOST_SIBLINGS}
        if not full:
            return paths
        prefixes = tuple(parent + b"/" for parent in full)
        paths = full | {path for path in paths if not path.startswith(prefixes)}
