"""Find the files that a hook or a plugin writes into the site, unknown to the generator."""

import os
from collections.abc import Callable, Container
from typing import NamedTuple

from sitemap_ext._model import Page
from sitemap_ext._protocol.urls import link_to
from sitemap_ext._site.files import walk_files


class Strays(NamedTuple):
    """The files in the site that are not among the generator's own."""

    #: Written by this build.
    written: list[Page]
    #: The paths of those that an earlier build left, as happens in an incremental build.
    stale: list[str]


class StrayFinder:
    """Compares the output directory before and after a build. Make it before the build."""

    def __init__(self, directory: str | os.PathLike[str], will_be_cleaned: bool = False) -> None:
        self._directory = os.fspath(directory)
        files = () if will_be_cleaned else walk_files(self._directory)
        self._before = {file.path: self._state(file.path) for file in files}

    def forget_cleaned(self) -> None:
        """Forget the files that the generator has removed. Call this before it writes any page."""
        self._before = {path: old for path, old in self._before.items() if self._state(path) == old}

    def find(
        self, known: Container[str], earlier_paths: Callable[[], set[str]], directory_urls: bool
    ) -> Strays:
        """Sort the files that are not `known` into new and stale ones.

        A hook may rewrite every file in the site. A deleted page stays stale even then, if it is
        among `earlier_paths`. `directory_urls` says that links to an index.html omit that name.
        """
        strays = Strays([], [])
        earlier = earlier_paths() if self._before else set()
        for path, _, is_helper in sorted(walk_files(self._directory)):
            if path in known:
                continue
            old = self._before.get(path)
            if old is not None and (path in earlier or old == self._state(path)):
                strays.stale.append(path)
            else:
                link = link_to(path, folders=directory_urls)
                page = Page(path, link, rendered=False, omit="helper" if is_helper else None)
                strays.written.append(page)
        return strays

    def _state(self, path: str) -> tuple[int, ...]:
        try:
            status = os.stat(os.path.join(self._directory, path))
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size
