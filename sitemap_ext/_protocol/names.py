"""The names of the files that sitemap-ext writes."""

import hashlib
import re
from collections.abc import Collection

#: The name under which generators write their own sitemap, and themes and platforms look for one.
DEFAULT_SITEMAP = "sitemap.xml"
DEFAULT_SITEMAP_GZ = f"{DEFAULT_SITEMAP}.gz"


def stem_of(filename: str) -> str:
    """Return the `filename` option without `.xml`. Every other name starts with it."""
    return filename[: -len(".xml")]


def index_name(filename: str) -> str:
    return f"{stem_of(filename)}-index.xml"


DEFAULT_INDEX = index_name(DEFAULT_SITEMAP)


def manifest_name(filename: str) -> str:
    return f"{stem_of(filename)}-manifest.json"


def css_name(filename: str) -> str:
    return f"{stem_of(filename)}.css"


def key_name(indexnow_key: str) -> str:
    return f"{indexnow_key}.txt"


def series_names(stem: str, suffix: str, files: int, *, numbered: bool = False) -> list[str]:
    """Return `stem` for a single file, and `stem-1`, `stem-2` and so on for several."""
    if files == 1 and not numbered:
        return [stem + suffix]
    return [f"{stem}-{number}{suffix}" for number in range(1, files + 1)]


def group_label(group: str, unnamed: str, reserved: Collection[str]) -> str:
    """Return a group's part of a file name, or `unnamed` for entries that have no group.

    A label depends on no other group, and no two groups get the same one.
    """
    if not group:
        return unnamed
    label = "-".join(re.findall(r"[a-z0-9_.]+", group.lower()))[:40].rstrip("-")
    if label == group and label != unnamed and label not in reserved:
        return label
    digest = hashlib.sha256(group.encode(errors="surrogatepass")).hexdigest()[:10]
    return f"{label or 'group'}--{digest}"
