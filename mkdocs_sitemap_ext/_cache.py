"""What reading each page showed, kept for `--dirty` builds, which do not read unchanged pages.

It is only a cache, in the user's cache folder: a page that it cannot vouch for is built again.
"""

import hashlib
import os
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec
from platformdirs import user_cache_path

from sitemap_ext import SitemapError
from sitemap_ext.host import write_file


class Reading(msgspec.Struct, frozen=True):
    meta: dict[str, Any] = {}
    dependencies: list[str] = []
    #: The real source of a generated page.
    source: str | None = None


class Memory:
    def __init__(self, site_dir: str) -> None:
        #: By destination, for the pages of this build.
        self.known: dict[str, Reading] = {}
        self._site_dir = site_dir
        name = hashlib.sha256(os.fsencode(site_dir)).hexdigest()[:16]
        self._file = user_cache_path("sitemap-ext") / f"mkdocs-{name}.json"

    @cached_property
    def _earlier(self) -> dict[str, tuple[int, Reading]]:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=dict[str, tuple[int, Reading]])
        except (OSError, msgspec.DecodeError):
            return {}

    def _stamp(self, path: str) -> int:
        try:
            return os.stat(os.path.join(self._site_dir, path)).st_mtime_ns
        except OSError:
            return 0

    def learn(self, destination: str, reading: Reading) -> None:
        self.known[destination] = reading

    def recall(self, destination: str) -> bool:
        """Take over the earlier reading, unless the page or something that it includes changed."""
        stamp, reading = self._earlier.get(destination, (None, Reading()))
        if stamp != self._stamp(destination):
            return False
        if not all(0 < self._stamp(file) <= stamp for file in reading.dependencies):
            return False
        self.learn(destination, reading)
        return True

    def save(self) -> None:
        stamped = {path: (self._stamp(path), reading) for path, reading in self.known.items()}
        with suppress(SitemapError, ValueError, TypeError):
            write_file(self._file, msgspec.json.encode(stamped, enc_hook=str))
