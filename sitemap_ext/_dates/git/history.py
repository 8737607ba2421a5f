"""Find when each of a repository's files last changed on the published branch, in one pass."""

import os
import re
import time
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from functools import cached_property
from typing import NamedTuple

from sitemap_ext._dates.git.changes import blobs, commits, describe, log
from sitemap_ext._dates.git.checkout import Checkout, NoCommits, Origin, pathspecs
from sitemap_ext._dates.git.ignored import IgnoredCommits
from sitemap_ext._dates.git.run import Git, GitError, GitMissing
from sitemap_ext._model import Undated
from sitemap_ext._options import Options

#: The clocks of the committing and the building machine may differ by this many seconds.
CLOCK_SKEW = 300
_OLDEST_GIT = (2, 31)


class FileHistory(NamedTuple):
    #: Why the file has no date, or None if it has one.
    problem: Undated | None
    #: In a shallow clone, this can be the time of the oldest commit: the file is no newer.
    time: int = 0
    commit: str | None = None


class Failure(NamedTuple):
    """Why a repository could not be read."""

    code: str
    cause: str
    fix: str


class History:
    """One repository's history. Paths are relative to its root. No method raises GitError."""

    def __init__(self, root: str, options: Options, origin: Origin | None = None) -> None:
        self.root = root
        self._origin = origin
        self.failure: Failure | None = None
        self.fetch_failure: str | None = None
        #: The ignored commits that this clone has. None until some history has been read.
        self.ignored_hashes: Collection[str] | None = None
        self._options = options
        self._fetched = False
        self._found: dict[bytes, FileHistory] = {}

    @cached_property
    def checkout(self) -> Checkout | None:
        try:
            return Checkout(self.root, self._origin)
        except GitError as error:
            self.failure = self._diagnose(error)
            return None

    @property
    def shallow(self) -> bool:
        return self.checkout is not None and self.checkout.shallow

    def of(self, path: str) -> FileHistory:
        """Return what `read` found for a path."""
        default = Undated.FAILED if self.failure else Undated.UNTRACKED
        return self._found.get(os.fsencode(path)) or FileHistory(default)

    def read(self, paths: Collection[str], *, may_fetch: bool = False) -> None:
        """Find the dates of these files. `may_fetch` allows completing the clone first."""
        if (checkout := self.checkout) is None:
            return
        wanted = set(map(os.fsencode, paths)) - self._found.keys()
        try:
            unchanged, modified = checkout.compare(wanted) if wanted else (set(), set())
            self._found |= dict.fromkeys(modified, FileHistory(Undated.MODIFIED))
            if unchanged:
                if may_fetch and not self._fetched:
                    self._complete_clone(checkout)
                ignored = IgnoredCommits(checkout.git, self._options.git_ignore_commits)
                self.ignored_hashes = ignored.hashes
                self._found.update(self._walk(checkout, unchanged, ignored))
        except GitError as error:
            self.failure = self._diagnose(error)

    def _complete_clone(self, checkout: Checkout) -> None:
        """Fetch the commits and trees that a shallow or a treeless clone lacks."""
        self._fetched = True
        flags = ["--unshallow"] * checkout.shallow
        try:
            if self._is_treeless():
                objects = ("rev-list", "--objects", "--filter=blob:none", "--missing=print")
                listed = checkout.git.run(*objects, checkout.head, "--")
                flags += ["--refetch"] * (b"\n?" in listed or checkout.shallow)
            if not flags:
                return
            if not (remotes := os.fsdecode(checkout.git.run("remote")).split()):
                raise GitError("the repository has no remote")
            # git reports progress only for a download that it keeps as a pack.
            checkout.git.run(
                *("-c", "fetch.unpackLimit=1", "fetch", "--progress", *flags, "--filter=blob:none"),
                *("--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--"),
                *("origin" if "origin" in remotes else remotes[0], checkout.head),
                online=True,
            )
        except GitError as error:
            self.fetch_failure = str(error)

    def _is_treeless(self) -> bool:
        # `git config` fails if no setting matches.
        with suppress(GitError):
            filters = Git(self.root).run("config", "--get-regexp", r"\.partialclonefilter$")
            return b"tree:" in filters
        return False

    def _diagnose(self, error: GitError) -> Failure:
        if isinstance(error, GitMissing):
            return Failure("no-git", str(error), "Install git")
        if isinstance(error, NoCommits):
            return Failure("no-commits", str(error), "Commit the pages")
        with suppress(GitError):
            version = re.search(r"(\d+)\.(\d+)", Git(self.root).run("version").decode("latin-1"))
            if version and tuple(map(int, version.groups())) < _OLDEST_GIT:
                cause = "sitemap-ext needs git {}.{} or later, and this is git ".format(
                    *_OLDEST_GIT
                )
                return Failure("git-failed", cause + version[0], "Install a newer git")
        if self._is_treeless():
            cause = "this is a treeless clone (--filter=tree:0), so the old file lists are missing"
            fix = "Clone with --filter=blob:none or set git_fetch_history to true"
            return Failure("git-failed", cause, fix)
        return Failure("git-failed", str(error), "Fix the git error and rebuild")

    def _walk(
        self, checkout: Checkout, paths: set[bytes], ignored: IgnoredCommits
    ) -> Iterator[tuple[bytes, FileHistory]]:
        """Yield each path with the newest commit that changed it."""
        # Maps a path in the commit being read to the paths that the same file has today.
        wanted = {path: [path] for path in paths}
        directories = pathspecs([*paths, *ignored.former_paths()])
        command = log(checkout.head, directories, self._options.git_date)
        latest = time.time() + CLOCK_SKEW
        with closing(checkout.git.stream(command)) as chunks:
            for commit in commits(chunks):
                if wanted.keys().isdisjoint(commit.changes):
                    continue
                oid, when, parents = describe(commit)
                found = FileHistory(Undated.FUTURE if when > latest else None, when, oid)
                if not parents and _is_shallow_boundary(checkout, oid):
                    found = FileHistory(Undated.SHALLOW, when)
                changed = {path: wanted.pop(path) for path in commit.changes if path in wanted}
                for path, today in changed.items():
                    old, new = blobs(commit.changes[path])
                    earlier = path if old == new else None
                    if not earlier and ignored.hashes:
                        earlier = ignored.explain(commit, path)
                    if earlier:
                        wanted.setdefault(earlier, []).extend(today)
                    else:
                        yield from ((each, found) for each in today)
                if not wanted:
                    return


def _is_shallow_boundary(checkout: Checkout, oid: str) -> bool:
    """Tell whether a commit that has no parents in this clone has some in the full history."""
    if not checkout.shallow:
        return False
    return b"\nparent " in checkout.git.run("cat-file", "commit", oid).partition(b"\n\n")[0]
