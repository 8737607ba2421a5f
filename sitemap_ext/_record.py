"""What a run remembers, kept as a comment at the top of the index that it wrote.

The index is the one file that every run writes, and it vanishes along with the others in a clean
build. The comment holds digests, never names: the IndexNow key and unlisted pages stay unpublished,
and an edited index cannot point a deletion at another folder.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

#: file: the run wrote it. robots: the run added this Sitemap line. omitted: this page was left out
#: on purpose. extra: this address is listed though it has no file. build: the run covered the whole
#: site. joined: `index` wrote this file.
Kind = Literal["file", "robots", "omitted", "extra", "build", "joined"]

#: Marks a `sitemap.xml` that is there for the theme and not for crawlers.
THEME_COMMENT = "sitemap-ext: every page, for the theme's navigation. Crawlers get the index."

_COMMENT = re.compile(rb"<!-- sitemap-ext 1:([0-9a-f ]*)-->")


def fact(kind: Kind, name: str = "") -> str:
    return hashlib.sha256(os.fsencode(f"{kind}:{name}")).hexdigest()[:12]


def format_record(facts: Iterable[str]) -> str:
    return f"sitemap-ext 1: {' '.join(sorted(facts))}"


def parse_record(index: bytes) -> frozenset[str]:
    match = _COMMENT.search(index)
    return frozenset(match[1].decode().split()) if match else frozenset()


def read_record(path: Path) -> frozenset[str]:
    return parse_record(path.read_bytes()) if path.is_file() else frozenset()
