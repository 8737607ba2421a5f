"""Where sitemaps are read from: a directory or a live site. Nothing outside it is read."""

import os
import re
import stat
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path, PurePath
from urllib.parse import urlsplit

from sitemap_ext._messages import SitemapError
from sitemap_ext._protocol.limits import MAX_URL_LENGTH
from sitemap_ext._protocol.robots import ROBOTS, Robots
from sitemap_ext._protocol.urls import (
    files_behind,
    folder_of,
    link_to,
    normalise,
    origin_of,
    path_of,
    resolve,
    without_credentials,
    without_query,
)
from sitemap_ext._record import Record
from sitemap_ext._site.sitemaps.document import Outage, Unreadable
from sitemap_ext._site.sitemaps.reader import parse_sitemap, read_limited

INDEX = "sitemap-index.xml"
#: Of these, the first that exists is read.
WELL_KNOWN = ("sitemap.xml", "sitemap.xml.gz", "sitemap_index.xml", "sitemap.txt")
#: The site URL of a directory in which nothing says where it is published. It is never printed.
UNKNOWN_SITE = "https://site.invalid/"

#: How many of a sitemap's URLs are used to find the site URL.
_SAMPLE = 200
_FILE_SUFFIXES = (".xml", ".gz", ".txt", ".rss", ".atom")
#: One letter before the colon is a Windows drive, and not a scheme.
_URL_START = re.compile(r"\s*[A-Za-z][A-Za-z0-9+.-]+://")
_LOOPBACK = re.compile(r"(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?")


class Source(ABC):
    """Gives the bytes behind a published URL."""

    site_url: str
    #: The URL of the one sitemap that the user named. None if the user named a whole site.
    only: str | None = None
    #: Why robots.txt could not be read. It is set when `robots` is first used.
    robots_problem: Unreadable | None = None

    @abstractmethod
    def read(self, url: str) -> bytes | None:
        """Return a file's bytes, or None if there is no such file. May raise Unreadable."""

    @abstractmethod
    def covers(self, url: str) -> bool:
        """Tell whether a URL lies within this source."""

    @abstractmethod
    def name(self, url: str) -> str:
        """Return the path or URL by which the user knows a file."""

    @property
    def robots_url(self) -> str:
        return origin_of(self.site_url) + ROBOTS

    @cached_property
    def robots(self) -> Robots | None:
        """The robots.txt at the host's root, if it lies within this source and can be read."""
        try:
            data = self.read(self.robots_url) if self.covers(self.robots_url) else None
        except Unreadable as problem:
            self.robots_problem = problem
            return None
        return None if data is None else Robots(data)

    def indexes(self) -> list[str]:
        """Return the URLs at which sitemap-ext may have written an index."""
        return [self.site_url + INDEX]

    def usual_sitemaps(self) -> list[str]:
        """Return the URLs at which other tools may have written a sitemap, best first."""
        return [self.site_url + name for name in WELL_KNOWN]


class Folder(Source):
    """A built site, or with `only` one file in a directory."""

    def __init__(self, directory: Path, site_url: str | None, only: str | None = None) -> None:
        self.directory = directory
        self._real = os.path.join(os.path.realpath(directory), "")
        self._only_file = only
        self._inside: dict[str, bool] = {}
        self.site_url = site_url or self._infer_site_url(only) or UNKNOWN_SITE
        self.only = only and self.site_url + link_to(only)

    def has_file(self, path: str) -> bool:
        """Tell whether a path names a regular file, with no symlink or `..` that leads outside."""
        if path.startswith(("/", os.sep)) or (":" in path and PurePath(path).drive):
            return False
        full = os.path.join(self.directory, path)
        try:
            mode = os.lstat(full).st_mode
        except (OSError, ValueError):
            return False
        if stat.S_ISLNK(mode):
            return os.path.isfile(full) and (path == self._only_file or self._is_inside(full))
        return stat.S_ISREG(mode) and self._is_inside(os.path.dirname(full))

    def _is_inside(self, path: str) -> bool:
        if path not in self._inside:
            self._inside[path] = os.path.join(os.path.realpath(path), "").startswith(self._real)
        return self._inside[path]

    def file(self, path: str) -> Path | None:
        """Return the file at a path below the directory, if `has_file` accepts it."""
        return self.directory / path if self.has_file(path) else None

    def page_file(self, link: str) -> str | None:
        """Return the path of the file that a static host would serve for a relative URL."""
        return next(filter(self.has_file, files_behind(path_of(link))), None)

    def covers(self, url: str) -> bool:
        return url.startswith(self.site_url)

    def name(self, url: str) -> str:
        return str(self.directory / path_of(url.removeprefix(self.site_url)).lstrip("/"))

    def read(self, url: str) -> bytes | None:
        return self.read_path(path_of(url.removeprefix(self.site_url)))

    def read_path(self, path: str) -> bytes | None:
        """Do what `read` does, for a path below the directory."""
        if (file := self.file(path)) is None:
            return None
        try:
            with file.open("rb") as stream:
                return read_limited(stream)
        except OSError as error:
            raise Unreadable("unreadable", f"it cannot be read: {error.strerror}") from None

    def indexes(self) -> list[str]:
        return [self.site_url + link_to(name) for name in index_names(self.directory)]

    def usual_sitemaps(self) -> list[str]:
        # Crawlers ignore a robots.txt below the host's root, but it still names the sitemap.
        return [*super().usual_sitemaps(), *filter(self.covers, self._named_in_own_robots())]

    def _named_in_own_robots(self) -> list[str]:
        with suppress(Unreadable):
            return Robots(self.read_path(ROBOTS) or b"").sitemaps
        return []

    def _infer_site_url(self, only: str | None) -> str | None:
        if only:
            return self._site_url_from([only])
        if has_sitemap(self.directory):
            return self._site_url_from(self._sitemap_paths([""]))
        for url in self._named_in_own_robots():
            if bases := _bases_with_a_file([url], self.page_file):
                return min(bases, key=len)
        return self._site_url_from(self._sitemap_paths(sitemap_folders(self.directory)))

    def _sitemap_paths(self, prefixes: Sequence[str]) -> Iterator[str]:
        for prefix in prefixes:
            for name in (*index_names(self.directory / prefix), *WELL_KNOWN):
                yield prefix + name

    def _site_url_from(self, paths: Iterable[str]) -> str | None:
        for path in paths:
            if urls := _sample(partial(self.read_path, path)):
                return _site_url_of(urls, self.page_file)
        return None


class Live(Source):
    """A site on a server, or one file of it.

    A preview serves a site that was built for another URL. A server on this machine may be one.
    """

    def __init__(
        self, url: str, site_url: str | None, timeout: float, *, may_be_preview: bool = False
    ) -> None:
        self._timeout = timeout
        self._prefetched: dict[str, bytes | Unreadable | None] = {}
        name = url.partition("?")[0].rpartition("/")[2]
        is_file = (name.lower().endswith(_FILE_SUFFIXES) or "?" in url) and name != ROBOTS
        self._base = folder_of(url) if is_file or name == ROBOTS else url.rstrip("/") + "/"
        only = url.removeprefix(self._base) if is_file else None
        if not site_url and (may_be_preview or is_loopback(self._base)):
            site_url = self._previewed_site(only)
        self.site_url = site_url or self._base
        self.only = only and self.site_url + only

    def _previewed_site(self, only: str | None) -> str | None:
        """Return the site URL that the sitemap was written for, if that is on another host."""
        for url in (self._base + name for name in ([only] if only else (INDEX, *WELL_KNOWN))):
            try:
                data = self._prefetched[url] = self._get(url)
            except Unreadable as problem:
                self._prefetched[url] = problem
                if isinstance(problem, Outage):
                    break
                continue
            if urls := _sample(partial(bytes, data or b"")):
                is_here = any(each.startswith(origin_of(self._base)) for each in urls)
                return None if is_here else _site_url_of(urls, lambda _: None)
        return None

    def covers(self, url: str) -> bool:
        return url.startswith((self.site_url, origin_of(self._base)))

    def _served_at(self, url: str) -> str:
        is_inside = url.startswith(self.site_url)
        return self._base + url.removeprefix(self.site_url) if is_inside else url

    def name(self, url: str) -> str:
        # The query that the user typed may hold a token.
        return without_query(self._served_at(url)) if url == self.only else self._served_at(url)

    def read(self, url: str) -> bytes | None:
        served = self._served_at(url)
        result = self._prefetched.pop(served) if served in self._prefetched else self._get(served)
        if isinstance(result, Unreadable):
            raise result
        return result

    def _get(self, url: str) -> bytes | None:
        from sitemap_ext._site.http import get

        reply = get(url, self._timeout)
        if reply.status in (200, 404, 410):
            return reply.body if reply.status == 200 else None
        text = f"the server answered {reply.status}"
        is_outage = reply.status >= 500 or reply.status == 429
        raise Outage(text) if is_outage else Unreadable("unreadable", text)


def open_source(
    target: str, site_url: str | None, timeout: float, *, may_be_preview: bool = False
) -> Source:
    """Open what the user named on the command line: a directory, a file or a URL."""
    path = Path(target)
    if _URL_START.match(target):
        try:
            return Live(normalise(target), site_url, timeout, may_be_preview=may_be_preview)
        except ValueError as error:
            text = f"{without_query(without_credentials(target))} {error}."
    elif os.path.isdir(path):
        return Folder(path, site_url)
    elif os.path.isfile(path):
        return Folder(path.parent, site_url, path.name)
    elif os.path.exists(path):
        text = f"{target} is not a regular file. Save the sitemap to a file, and give that."
    else:
        text = f"{without_query(target)} does not exist. Give a directory, a file or a full URL."
    raise SitemapError(text, "bad-input")


def is_loopback(url: str) -> bool:
    """Tell whether a URL in normal form names the machine that opens it."""
    return bool(_LOOPBACK.fullmatch(urlsplit(url).hostname or ""))


def index_names(directory: Path) -> list[str]:
    """Return the usual name of the index, and any that a build wrote under another `filename`."""
    others = sorted(path for path in directory.glob("*-index.xml") if path.name != INDEX)
    return [INDEX, *(path.name for path in others if Record.read(path).has("build"))]


def has_sitemap(directory: Path) -> bool:
    return any(os.path.isfile(directory / n) for n in (*index_names(directory), *WELL_KNOWN))


def sitemap_folders(directory: Path) -> list[str]:
    """Return the subdirectories that hold a sitemap, each ending in a slash."""
    found = []
    for folder, folders, files in os.walk(directory):
        folders[:] = sorted(name for name in folders if name[0] not in "._")
        if folder != os.fspath(directory) and any(n.endswith(_FILE_SUFFIXES) for n in files):
            if has_sitemap(Path(folder)):
                found.append(Path(folder).relative_to(directory).as_posix() + "/")
    return found


def _sample(read: Callable[[], bytes | None]) -> list[str]:
    """Return URLs from all over a file. Its errors are reported later, when it is read again."""
    try:
        items = parse_sitemap(read() or b"", details=False).items
    except Unreadable:
        return []
    spread = items[:: len(items) // _SAMPLE + 1]
    return [url for item in spread if (url := resolve("", item.loc))]


def _bases_with_a_file(urls: Sequence[str], find: Callable[[str], str | None]) -> Counter[str]:
    """Count, for each possible site URL, the URLs that would have a file under it."""
    return Counter(
        url[:end]
        for url in urls
        for end in range(len(origin_of(url)), min(len(folder_of(url)), MAX_URL_LENGTH) + 1)
        if url[end - 1] == "/" and find(url[end:])
    )


def _site_url_of(urls: Sequence[str], find: Callable[[str], str | None]) -> str:
    """Return the site URL under which most URLs have a file, or else the one that they share."""
    [(origin, _)] = Counter(map(origin_of, urls)).most_common(1)
    urls = [url for url in urls if url.startswith(origin)]
    if found := _bases_with_a_file(urls, find):
        return max(found, key=lambda base: (found[base], -len(base)))
    return folder_of(os.path.commonprefix(urls))  # noqa: RUF071
