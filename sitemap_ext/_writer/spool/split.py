"""Fill files up to their limits, holding none of them in memory."""

import hashlib
import re
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._files import writing
from sitemap_ext._writer.publish.staging import Staging
from sitemap_ext._writer.render.xml import Children, Envelope
from sitemap_ext._writer.spool.validate import invalid


class Sitemap(NamedTuple):
    """A staged file of entries."""

    name: str
    newest: str


@dataclass
class _Part:
    """One file in the making. Its head comes last, as it declares only the namespaces used."""

    spool: Path
    size: int = 0
    entries: int = 0
    newest: str = ""
    prefixes: frozenset[str] = frozenset()


class Series:
    """Entries that go into as many files as the limits require."""

    def __init__(self, staging: Staging, envelope: Envelope, max_urls: int, max_bytes: int) -> None:
        self._staging = staging
        self._envelope = envelope
        self._max_urls = max_urls
        self._max_bytes = max_bytes
        self._parts = [_Part(staging.spool())]

    def __len__(self) -> int:
        """The number of files."""
        return len(self._parts) if self._parts[0].entries else 0

    def add(self, locs: Sequence[str], lastmods: Sequence[str], children: Children = ()) -> None:
        """Add entries if they all fit. If not, halving them finds the last one that does."""
        part, envelope = self._parts[-1], self._envelope
        data = envelope.body(locs, lastmods, children)
        used = {child.prefix for each in filter(None, children) for child in each}
        prefixes = part.prefixes | used - {""}
        size = len(envelope.head(prefixes)) + part.size + len(data) + len(envelope.tail())
        if size <= self._max_bytes and part.entries + len(locs) <= self._max_urls:
            with writing(self._staging.directory), part.spool.open("ab") as file:
                file.write(data)
            part.size += len(data)
            part.entries += len(locs)
            part.newest = max(part.newest, *lastmods)
            part.prefixes = prefixes
        elif half := len(locs) // 2:
            self.add(locs[:half], lastmods[:half], children[:half])
            self.add(locs[half:], lastmods[half:], children[half:])
        elif part.entries:
            self._parts.append(_Part(self._staging.spool()))
            self.add(locs, lastmods, children)
        else:
            problem = f"a file with only this entry takes {size:,} bytes"
            raise invalid(locs[0], f"{problem}, and max_bytes is {self._max_bytes:,}")

    def stage(self, stem: str, suffix: str, *, numbered: bool = False) -> list[Sitemap]:
        """Stage `stem` if one file is enough, else `stem-1`, `stem-2` and so on."""
        sitemaps = []
        for number, part in enumerate(self._parts[: len(self)], 1):
            name = f"{stem}-{number}{suffix}" if numbered or len(self) > 1 else stem + suffix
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
