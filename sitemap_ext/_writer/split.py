"""Fill files up to their limits, with only a small buffer in memory."""

import hashlib
import re
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._writer.files import Staging, writing
from sitemap_ext._writer.xml import Envelope

NO_PREFIXES: frozenset[str] = frozenset()

_BUFFERED_ENTRIES = 1000


class Sitemap(NamedTuple):
    """A staged file of entries."""

    name: str
    newest: str


class _Part:
    """One file in the making. Its head comes last, as it declares only the namespaces used."""

    __slots__ = ("buffer", "entries", "newest", "prefixes", "size", "spool")

    def __init__(self, spool: Path, size: int) -> None:
        self.spool = spool
        self.size = size
        self.entries = 0
        self.newest = ""
        self.prefixes = NO_PREFIXES
        self.buffer: list[bytes] = []

    def flush(self) -> None:
        with writing(self.spool.parents[1]), self.spool.open("ab") as file:
            file.write(b"".join(self.buffer))
        self.buffer.clear()


class Series:
    """Entries that go into as many files as the limits require."""

    def __init__(self, staging: Staging, envelope: Envelope, max_urls: int, max_bytes: int) -> None:
        self._staging = staging
        self._envelope = envelope
        self._max_urls = max_urls
        self._max_bytes = max_bytes
        self._parts: list[_Part] = []
        self._part = self._new_part()

    def _new_part(self) -> _Part:
        empty = len(self._envelope.head()) + len(self._envelope.tail())
        self._parts.append(_Part(self._staging.spool(), empty))
        return self._parts[-1]

    def __len__(self) -> int:
        """The number of files."""
        return len(self._parts) if self._parts[0].entries else 0

    def add(self, text: str, lastmod: str | None, prefixes: frozenset[str] = NO_PREFIXES) -> None:
        data, part = text.encode(), self._part
        size = part.size + len(data)
        if prefixes and not prefixes <= part.prefixes:
            head = self._envelope.head
            size += len(head(part.prefixes | prefixes)) - len(head(part.prefixes))
        if size > self._max_bytes or part.entries == self._max_urls:
            if not part.entries:
                raise ValueError(
                    f"a file with only this entry takes {size:,} bytes, over the limit of "
                    f"{self._max_bytes:,} (max_bytes)"
                )
            part.flush()
            self._part = self._new_part()
            self.add(text, lastmod, prefixes)
            return
        part.size = size
        part.entries += 1
        part.buffer.append(data)
        if prefixes:
            part.prefixes |= prefixes
        if lastmod and lastmod > part.newest:
            part.newest = lastmod
        if not part.entries % _BUFFERED_ENTRIES:
            part.flush()

    def stage(self, stem: str, suffix: str, *, numbered: bool = False) -> list[Sitemap]:
        """Stage `stem` if one file is enough, else `stem-1`, `stem-2` and so on."""
        sitemaps = []
        for number, part in enumerate(self._parts[: len(self)], 1):
            name = f"{stem}-{number}{suffix}" if numbered or len(self) > 1 else stem + suffix
            part.flush()
            with self._staging.claim(name).open("wb") as file, part.spool.open("rb") as body:
                file.write(self._envelope.head(part.prefixes))
                shutil.copyfileobj(body, file, 1 << 20)
                file.write(self._envelope.tail())
            part.spool.unlink()
            sitemaps.append(Sitemap(name, part.newest))
        return sitemaps


def group_label(group: str, nameless: str, reserved: Collection[str]) -> str:
    """A group's part of a file name. It depends on no other group, and no two groups share one."""
    if not group:
        return nameless
    label = "-".join(re.findall(r"[a-z0-9_.]+", group.lower()))[:40].rstrip("-")
    if label == group and label != nameless and label not in reserved:
        return label
    digest = hashlib.sha256(group.encode(errors="surrogatepass")).hexdigest()[:10]
    return f"{label or 'group'}--{digest}"
