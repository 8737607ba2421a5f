"""Handle the commits that date no page, such as reformatting and moves."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from sitemap_ext._dates.git.changes import Commit, blobs, commits, describe, diff_tree
from sitemap_ext._dates.git.run import Git

_State = tuple[bytes, bytes | None]


def _listed_in_file(root: str) -> list[str]:
    try:
        text = Path(root, ".git-blame-ignore-revs").read_text("utf-8-sig", "replace")
    except OSError:
        return []
    return re.findall(r"^[ \t]*([0-9a-fA-F]{4,64})\b", text, re.M)


class IgnoredCommits:
    """The changes that the ignored commits made, so that they are recognised inside merges too."""

    def __init__(self, git: Git, configured: Sequence[str]) -> None:
        self.hashes: set[str] = set()
        self._before: defaultdict[_State, list[_State]] = defaultdict(list)
        names = [name.lower() for name in (*_listed_in_file(git.root), *configured)]
        if not names:
            return
        # A shallow clone lacks most of them, and a submodule those of its superproject.
        found = git.run(
            *("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin"),
            stdin="".join(f"{name}\n" for name in names).encode(),
        )
        self.hashes = set(found.decode("latin-1").split())
        for commit in commits(git.stream(diff_tree(), stdin=found)):
            if describe(commit)[2]:
                self._add_changes(commit)

    def _add_changes(self, commit: Commit) -> None:
        changes = {path: blobs(change) for path, change in commit.changes.items()}
        deleted = defaultdict(list)
        for path, (old, new) in changes.items():
            if new is None:
                deleted[old].append(path)
        for path, (old, new) in changes.items():
            if old and new:
                self._before[path, new].append((path, old))
            elif new and (origin := _origin(path, deleted[new])):
                self._before[path, new].append((origin, new))

    def former_paths(self) -> Iterable[bytes]:
        """Return where files were before an ignored commit moved them."""
        return (old for (path, _), s in self._before.items() for old, _ in s if old != path)

    def explain(self, commit: Commit, path: bytes) -> bytes | None:
        """Return the file's earlier path if ignored commits made all of this change, else None."""
        oid, _, parents = describe(commit)
        if parents < 2 and oid not in self.hashes:
            return None
        pending = list(self._before.get((path, blobs(commit.changes[path])[1]), ()))
        seen = set(pending)
        while pending:
            state = earlier_path, earlier_blob = pending.pop()
            change = commit.changes.get(earlier_path)
            if change and blobs(change)[0] == earlier_blob:
                return earlier_path
            further = [each for each in self._before.get(state, ()) if each not in seen]
            seen.update(further)
            pending += further
        return None


def _origin(path: bytes, candidates: list[bytes]) -> bytes | None:
    """Find which of the deleted files with the same content was moved to this path."""
    if len(candidates) > 1:
        name = posixpath.basename(path)
        candidates = [each for each in candidates if posixpath.basename(each) == name]
    return candidates[0] if len(candidates) == 1 else None
