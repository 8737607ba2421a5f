"""The files of an assembled site, looked up by URL."""

import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from sitemap_ext._html.head import Head, read_page
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._protocol.robots import Robots, site_robots
from sitemap_ext._protocol.urls import files_behind, link_to, origin_of, path_of


class AssembledSite:
    """A root directory with the URL at which it is published. Paths are relative to the root."""

    def __init__(self, root: Path, url: str, exclude: Sequence[str]) -> None:
        self.root = root
        self.url = url
        self._exclude = Patterns(exclude)
        self._has_exclusions = bool(exclude)
        self._real_root = os.path.join(os.path.realpath(root), "")
        # Crawlers read only the robots.txt at the top of a host.
        self.robots = site_robots(root) if url == origin_of(url) else Robots()
        self._stays_inside = cache(self._check_inside)
        #: The directories that --exclude has matched so far.
        self.excluded: set[str] = set()

    def url_of(self, path: str) -> str:
        return self.url + link_to(path)

    def path_of(self, url: str) -> str | None:
        """Return the path that a URL spells, or None if the URL is outside the site."""
        return path_of(url[len(self.url) :]) if url.startswith(self.url) else None

    def real_path(self, path: str) -> str | None:
        """Follow the symlinks in a path. Return None if they lead out of the root."""
        real = os.path.join(os.path.realpath(self.root / path), "")
        if not real.startswith(self._real_root):
            return None
        return real[len(self._real_root) :].replace(os.sep, "/").rstrip("/")

    def has_file(self, path: str) -> bool:
        """Tell whether a path is a regular file that lies inside the root."""
        return os.path.isfile(self._real_root + path) and self._stays_inside(path)

    def file_behind(self, url: str) -> str | None:
        """Return the path of the file that a static host serves for a URL."""
        path = self.path_of(url)
        return None if path is None else next(filter(self.has_file, files_behind(path)), None)

    def head(self, path: str) -> Head:
        return read_page(self.root / path)[0]

    def _check_inside(self, path: str) -> bool:
        """Do the check of `real_path`, but only once for each parent that many paths share."""
        parent, _, name = path.rpartition("/")
        if sys.platform == "win32" or name in ("", "..") or os.path.islink(self._real_root + path):
            return self.real_path(path) is not None
        return self._stays_inside(parent) if parent else not path.startswith("/")

    def is_excluded(self, path: str) -> bool:
        """Tell whether --exclude matches a directory, or a directory that holds this path."""
        end = 0
        while self._has_exclusions and (end := path.find("/", end) + 1):
            if path[:end] in self.excluded or self._exclude.match(path[:end]):
                self.excluded.add(path[:end])
                return True
        return False
