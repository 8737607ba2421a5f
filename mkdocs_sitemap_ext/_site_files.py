"""Find the files that a hook or a plugin writes straight into the site, unknown to MkDocs."""

import os
from collections.abc import Callable, Container
from contextlib import suppress
from typing import NamedTuple


class Strays(NamedTuple):
    """The files in the site that are not among MkDocs' own."""

    #: Written by this build.
    written: list[str]
    #: Left over from an earlier build, as happens with `--dirty`.
    stale: list[str]


class SiteFiles:
    """Compares the site directory before and after a build."""

    def __init__(self, site_dir: str, will_be_cleaned: bool) -> None:
        self._site_dir = site_dir
        self._before = {} if will_be_cleaned else {p: self._state(p) for p in self._paths()}

    def forget_cleaned(self) -> None:
        """Forget the files that MkDocs has removed. Call this before it writes any page."""
        self._before = {path: old for path, old in self._before.items() if self._state(path) == old}

    def strays(self, known: Container[str], earlier_paths: Callable[[], set[str]]) -> Strays:
        """Sort the files that are not `known` into new and stale ones.

        A hook may rewrite every file in the site. A deleted page stays stale even then, if it is
        among `earlier_paths`.
        """
        strays = Strays([], [])
        earlier = earlier_paths() if self._before else set()
        for path in sorted(path for path in self._paths() if path not in known):
            old = self._before.get(path)
            is_stale = old is not None and (path in earlier or old == self._state(path))
            (strays.stale if is_stale else strays.written).append(path)
        return strays

    def _paths(self, prefix: str = "") -> list[str]:
        paths = []
        with suppress(OSError), os.scandir(f"{self._site_dir}/{prefix}") as entries:
            for entry in (each for each in entries if not each.name.startswith(".")):
                if not entry.is_dir():
                    paths.append(prefix + entry.name)
                elif not entry.is_symlink():
                    paths += self._paths(f"{prefix}{entry.name}/")
        return paths

    def _state(self, path: str) -> tuple[int, ...]:
        try:
            status = os.stat(os.path.join(self._site_dir, path))
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size
