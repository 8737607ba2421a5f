"""When each of a repository's files last changed on the published branch, from one pass."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from typing import Literal, NamedTuple

from sitemap_ext._dates.git.changes import blobs, commits, describe, diff_tree
from sitemap_ext._dates.git.ignored import IgnoredCommits
from sitemap_ext._dates.git.run import Git, GitError, GitMissing
from sitemap_ext._options import Options

State = Literal["dated", "untracked", "modified", "future", "shallow", "failed"]

#: The clocks of the committing and the building machine may differ by this many seconds.
_CLOCK_SKEW = 300
#: git tries every pathspec on every entry of every tree, so a few folders beat many files.
_MOST_PATHSPECS = 24


class FileHistory(NamedTuple):
    state: State
    #: For "shallow", the time of the clone's oldest commit: the file is no newer than that.
    time: int = 0
    commit: str | None = None


class History:
    """The answers for `paths`, which are relative to the repository's root."""

    def __init__(self, root: str, paths: Collection[str], options: Options) -> None:
        self.root = root
        self.shallow = False
        #: A message code, and the cause.
        self.failure: tuple[str, str] | None = None
        self.fetch_failure: str | None = None
        self.ignored_hashes: Collection[str] = ()
        self._git = Git(root)
        self._options = options
        self._found: dict[bytes, FileHistory] = {}
        try:
            self._read({os.fsencode(path) for path in paths})
        except GitError as error:
            self.failure = "no-git" if isinstance(error, GitMissing) else "git-failed", str(error)

    def of(self, path: str) -> FileHistory:
        default: State = "failed" if self.failure else "untracked"
        return self._found.get(os.fsencode(path)) or FileHistory(default)

    def _read(self, paths: set[bytes]) -> None:
        git = self._git
        # With --revs-only, a HEAD that names no commit yet prints nothing and is no error.
        answer = git.run("rev-parse", "--is-shallow-repository", "--revs-only", "HEAD").split()
        if not answer or answer[0] not in (b"true", b"false"):
            raise GitError("git printed something unexpected in place of the current commit")
        if len(answer) < 2:
            self.failure = "no-commits", "the repository has no commits"
            return
        self.shallow, head = answer[0] == b"true", answer[1].decode("latin-1")
        if self.shallow and self._options.git_fetch_history:
            self._fetch(head)
        folders = _pathspecs(paths)
        tracked = git.run("ls-tree", "-r", "-z", "--name-only", head, "--", *folders)
        paths.intersection_update(tracked.split(b"\0"))
        if not paths:
            return
        status = git.run(
            *("-c", "core.fileMode=false", "-c", "core.fsmonitor=false", "status", "--porcelain"),
            *("-z", "-uno", "--no-renames", "--ignore-submodules", "--", *folders),
        )
        modified = paths.intersection(line[3:] for line in status.split(b"\0"))
        self._found = dict.fromkeys(modified, FileHistory("modified"))
        ignored = IgnoredCommits(git, self._options.git_ignore_commits)
        self.ignored_hashes = ignored.hashes
        if paths - modified:
            self._found.update(self._walk(head, paths - modified, ignored))

    def _fetch(self, head: str) -> None:
        try:
            remotes = os.fsdecode(self._git.run("remote")).split()
            if not remotes:
                raise GitError("the repository has no remote")
            self._git.run(
                *("fetch", "--quiet", "--unshallow", "--filter=blob:none", "--no-tags"),
                *("--no-recurse-submodules", "--no-auto-gc", "--"),
                *("origin" if "origin" in remotes else remotes[0], head),
                online=True,
            )
        except GitError as error:
            self.fetch_failure = str(error)

    def _walk(
        self, head: str, paths: set[bytes], ignored: IgnoredCommits
    ) -> Iterator[tuple[bytes, FileHistory]]:
        # A path in the commit at hand, to the paths that the same file has today.
        wanted = {path: [path] for path in paths}
        folders = _pathspecs([*paths, *ignored.former_paths()])
        pipeline = [
            ["rev-list", "--first-parent", head, "--"],
            [*diff_tree(self._options.git_date), "--", *folders],
        ]
        latest = time.time() + _CLOCK_SKEW
        with closing(self._git.stream(pipeline)) as chunks:
            for commit in commits(chunks):
                if wanted.keys().isdisjoint(commit.changes):
                    continue
                oid, when, parents = describe(commit)
                found = FileHistory("future" if when > latest else "dated", when, oid)
                if not parents and self._is_boundary(oid):
                    found = FileHistory("shallow", when)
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

    def _is_boundary(self, oid: str) -> bool:
        """Whether a commit that has no parents in this clone has some in the full history."""
        if not self.shallow:
            return False
        return b"\nparent " in self._git.run("cat-file", "commit", oid).partition(b"\n\n")[0]


def _pathspecs(paths: Iterable[bytes]) -> list[str]:
    """A few folders or files that cover the paths; none at all, meaning everything, if need be."""
    covering = set(paths)
    for depth in (3, 2, 1):
        covering = {b"/".join(path.split(b"/", depth)[:depth]) for path in covering}
        if len(covering) <= _MOST_PATHSPECS:
            return sorted(map(os.fsdecode, covering))
    return []
