"""Where sitemaps are read from: a folder or a live site. Neither lets a reader leave it."""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import urlsplit

from sitemap_ext._deploy.read.reader import Unreadable, parse_sitemap, read_limited
from sitemap_ext._messages import SitemapError
from sitemap_ext._protocol.robots import ROBOTS, Robots
from sitemap_ext._protocol.urls import (
    files_behind,
    folder_of,
    is_absolute,
    link_to,
    normalise,
    origin_of,
    path_of,
    resolve,
    without_credentials,
)
from sitemap_ext._record import Record

INDEX = "sitemap-index.xml"
#: Of these, the first that exists is read.
WELL_KNOWN = ("sitemap.xml", "sitemap.xml.gz", "sitemap_index.xml", "sitemap.txt")

_SAMPLE = 200
#: Stands in until a sitemap tells where its folder is published.
UNKNOWN_SITE = "https://site.invalid/"


class Source(ABC):
    """Gives the bytes behind a published address."""

    site_url: str
    #: The one sitemap that the user named, if not a whole site.
    only: str | None = None

    @abstractmethod
    def read(self, url: str) -> bytes | None:
        """None if there is no such file. Raises Unreadable for any other failure."""

    @abstractmethod
    def covers(self, url: str) -> bool: ...

    @abstractmethod
    def name(self, url: str) -> str:
        """What the user calls the file."""

    @cached_property
    def robots(self) -> Robots | None:
        """The robots.txt at the host's root, where that is within reach."""
        url = origin_of(self.site_url) + ROBOTS
        try:
            data = self.read(url) if self.covers(url) else None
        except Unreadable:
            return None
        return None if data is None else Robots(data)

    def indexes(self) -> list[str]:
        return [self.site_url + INDEX]


class Folder(Source):
    def __init__(self, directory: Path, site_url: str | None, only: str | None = None) -> None:
        self.directory = directory
        self._real = os.path.join(os.path.realpath(directory), "")
        self._only_file = only
        self.site_url = site_url or self._infer_site_url(only) or UNKNOWN_SITE
        self.only = only and self.site_url + link_to(only)

    def file(self, path: str) -> Path | None:
        """The file at a path below the folder, unless a symlink or `..` leads out of it."""
        if "\0" in path or not os.path.isfile(candidate := self.directory / path):
            return None
        inside = path == self._only_file or os.path.realpath(candidate).startswith(self._real)
        return candidate if inside else None

    def page_file(self, link: str) -> str | None:
        """The path of the file that a static host would serve for a relative address."""
        return next((path for path in files_behind(path_of(link)) if self.file(path)), None)

    def covers(self, url: str) -> bool:
        return url.startswith(self.site_url)

    def name(self, url: str) -> str:
        return str(self.directory / path_of(url.removeprefix(self.site_url)).lstrip("/"))

    def read(self, url: str) -> bytes | None:
        return self._read(path_of(url.removeprefix(self.site_url)))

    def _read(self, path: str) -> bytes | None:
        if (file := self.file(path)) is None:
            return None
        try:
            with file.open("rb") as stream:
                return read_limited(stream)
        except OSError as error:
            raise Unreadable("unreadable", f"it cannot be read: {error.strerror}") from None

    def indexes(self) -> list[str]:
        return [self.site_url + link_to(name) for name in index_names(self.directory)]

    def _infer_site_url(self, only: str | None) -> str | None:
        at_root = only or has_sitemap(self.directory)
        folders = [""] if at_root else sitemap_folders(self.directory)
        names = (f + n for f in folders for n in (*index_names(self.directory / f), *WELL_KNOWN))
        for name in [only] if only else names:
            if locs := _sample(partial(self._read, name)):
                return _site_url_of(locs, self.page_file)
        return None


class Live(Source):
    def __init__(self, url: str, site_url: str | None, timeout: float) -> None:
        self._timeout = timeout
        self._cache: dict[str, bytes | None] = {}
        name = url.partition("?")[0].rpartition("/")[2]
        is_file = name.lower().endswith((".xml", ".gz", ".txt")) and name != ROBOTS
        self._base = folder_of(url) if is_file or name == ROBOTS else url.rstrip("/") + "/"
        only = url.removeprefix(self._base) if is_file else None
        self.site_url = site_url or self._preview_of(only) or self._base
        self.only = only and self.site_url + only

    def _preview_of(self, only: str | None) -> str | None:
        """A server on this machine shows a site that is published somewhere else."""
        if urlsplit(self._base).hostname not in ("localhost", "127.0.0.1", "::1"):
            return None
        for name in [only] if only else (INDEX, *WELL_KNOWN):
            if locs := _sample(partial(self._get, self._base + name, keep=True)):
                here = any(loc.startswith(origin_of(self._base)) for loc in locs)
                return None if here else _site_url_of(locs, lambda _: None)
        return None

    def covers(self, url: str) -> bool:
        return url.startswith((self.site_url, origin_of(self._base)))

    def name(self, url: str) -> str:
        return (
            self._base + url.removeprefix(self.site_url) if url.startswith(self.site_url) else url
        )

    def read(self, url: str) -> bytes | None:
        served = self.name(url)
        return self._cache.pop(served) if served in self._cache else self._get(served)

    def _get(self, url: str, *, keep: bool = False) -> bytes | None:
        from sitemap_ext._deploy.http import get

        reply = get(url, self._timeout)
        if reply.status not in (200, 404):
            raise Unreadable("unreadable", f"the server answered {reply.status}")
        data = reply.body if reply.status == 200 else None
        if keep:
            self._cache[url] = data
        return data


def open_source(target: str, site_url: str | None, timeout: float) -> Source:
    path = Path(target)
    if os.path.isdir(path):
        return Folder(path, site_url)
    if os.path.isfile(path):
        return Folder(path.parent, site_url, path.name)
    problem = "is neither a folder, a file nor an address that starts with https://"
    try:
        if is_absolute(target):
            return Live(normalise(target), site_url, timeout)
    except ValueError as error:
        problem = str(error)
    raise SitemapError(f"{without_credentials(target)} {problem}.", "bad-input")


def index_names(directory: Path) -> list[str]:
    """The usual index, and any that a build wrote under another `filename`."""
    others = sorted(path for path in directory.glob("*-index.xml") if path.name != INDEX)
    return [INDEX, *(path.name for path in others if Record.read(path).has("build"))]


def has_sitemap(directory: Path) -> bool:
    return any(os.path.isfile(directory / n) for n in (*index_names(directory), *WELL_KNOWN))


def sitemap_folders(directory: Path) -> list[str]:
    """The subfolders that hold a sitemap, each ending in a slash."""
    found = []
    for folder, folders, files in os.walk(directory):
        folders[:] = sorted(name for name in folders if name[0] not in "._")
        if folder != os.fspath(directory) and any(
            n.endswith((".xml", ".gz", ".txt")) for n in files
        ):
            if has_sitemap(Path(folder)):
                found.append(Path(folder).relative_to(directory).as_posix() + "/")
    return found


def _sample(read: Callable[[], bytes | None]) -> list[str]:
    """Addresses from all over a file. Its faults are reported later, when it is read in earnest."""
    try:
        items = parse_sitemap(read() or b"").items
    except Unreadable:
        return []
    spread = items[:: len(items) // _SAMPLE + 1]
    return [url for item in spread if (url := resolve("", item.loc))]


def _site_url_of(locs: Sequence[str], find: Callable[[str], str | None]) -> str:
    """The folder under which most addresses have a file; failing that, the one they share."""
    [(origin, _)] = Counter(map(origin_of, locs)).most_common(1)
    locs = [loc for loc in locs if loc.startswith(origin)]
    found = Counter(
        loc[:end]
        for loc in locs
        for end in range(len(origin), len(folder_of(loc)) + 1)
        if loc[end - 1] == "/" and find(loc[end:])
    )
    if found:
        return max(found, key=lambda base: (found[base], -len(base)))
    return folder_of(os.path.commonprefix(locs))  # noqa: RUF071
