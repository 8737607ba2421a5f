"""Ask git which files each commit changed, and parse its answer."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sitemap_ext._dates.git.run import GitError


class Commit(NamedTuple):
    #: Hash, time and parents, with spaces between.
    header: bytes
    #: Maps a path to ":old-mode new-mode old-blob new-blob status", which is parsed only if needed.
    changes: dict[bytes, bytes]


def _output_flags(date: str) -> list[str]:
    return [
        *("-r", "--root", "--raw", "-z", "--no-abbrev", "--no-renames"),
        *("--diff-merges=first-parent", "--encoding=UTF-8"),
        f"--format=%H %{date[0]}t %P",
    ]


def diff_tree() -> list[str]:
    """Return the command that compares each commit on its input with that commit's first parent."""
    return ["diff-tree", "--stdin", *_output_flags("committer")]


def log(head: str, directories: Iterable[str], date: str) -> list[str]:
    """Return the command that lists a branch's changes in some directories, the newest first."""
    return [
        *("log", "--first-parent", *_output_flags(date)),
        # Otherwise git compares each commit twice: once to select it, and once to print it.
        *("--sparse", "--full-history", "--diff-filter=ADMT"),
        # Unlike diff-tree, log obeys personal settings. These flags turn them off.
        *("--no-show-signature", "--no-follow", "--no-use-mailmap", "--no-decorate", "--no-notes"),
        *("--no-color", "--no-relative", "-O/dev/null"),
        *(head, "--", *directories),
    ]


def commits(chunks: Iterable[bytes]) -> Iterator[Commit]:
    """Yield the commits in a stream of output."""
    header, change, rest = None, None, b""
    changes: dict[bytes, bytes] = {}
    for chunk in chunks:
        *tokens, rest = (rest + chunk).split(b"\0")
        for token in tokens:
            if change is not None:
                changes[token], change = change, None
            elif token.startswith((b":", b"\n:")):
                change = token
            else:
                if header is not None:
                    yield Commit(header, changes)
                header, changes = token, {}
    if header is not None:
        yield Commit(header, changes)


def describe(commit: Commit) -> tuple[str, int, int]:
    """Return a commit's hash, its time, and how many parents it has in this clone."""
    try:
        oid, time, *parents = commit.header.split()
        return oid.decode("ascii"), int(time), len(parents)
    except ValueError:
        raise GitError(f"git printed something unexpected: {commit.header[:80]!r}") from None


def blobs(change: bytes) -> tuple[bytes | None, bytes | None]:
    """Return the blobs before and after a change. None means that the file did not exist."""
    try:
        _, _, old, new, status = change.split()
    except ValueError:
        raise GitError(f"git printed something unexpected: {change[:80]!r}") from None
    return None if status == b"A" else old, None if status == b"D" else new
