"""Read robots.txt: what it forbids and which sitemaps it names."""

import re
import stat
from pathlib import Path

from sitemap_ext._messages import SitemapError
from sitemap_ext._protocol.limits import ROBOTS_MAX_BYTES
from sitemap_ext._protocol.urls import resolve

ROBOTS = "robots.txt"

# A crawler with no group of its own obeys the group for `*`, so this list covers every crawler.
_CRAWLERS = ("*", "Googlebot", "Bingbot", "Baiduspider", "YandexBot", "DuckDuckBot", "Applebot")
_SITEMAP_LINE = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*([^#\n]*)", re.I | re.M)


class Robots:
    """A parsed robots.txt."""

    def __init__(self, data: bytes = b"") -> None:
        text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace"))
        #: True for a UTF-16 file, in which crawlers find no rules.
        self.garbled = b"\0" in data
        self.sitemaps = [
            url for line in _SITEMAP_LINE.findall(text) if (url := resolve("", line)) is not None
        ]
        #: True if every Sitemap line comes after the part that Google reads.
        self.sitemaps_cut_off = bool(self.sitemaps) and not _SITEMAP_LINE.search(
            text[:ROBOTS_MAX_BYTES]
        )
        self._rules = None
        if re.search("disallow", text, re.I):
            from protego import Protego

            self._rules = Protego.parse(text)

    def blocks(self, url: str) -> bool:
        """Tell whether a URL is disallowed for every search engine."""
        rules = self._rules
        return rules is not None and not any(rules.can_fetch(url, name) for name in _CRAWLERS)


def read_robots(directory: Path) -> bytes | None:
    """Return the bytes of a directory's robots.txt, or None if it has none."""
    path = directory / ROBOTS
    try:
        # Reading a named pipe would never end.
        if stat.S_ISREG(path.stat().st_mode):
            return path.read_bytes()
        problem = "it is not a regular file. Remove it, or replace it with a text file"
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        problem = f"{error.strerror}. Check its permissions and, if it is a symlink, its target"
    raise SitemapError(f"Could not read {path}: {problem}.", "read-failed")


def site_robots(directory: Path) -> Robots:
    """Parse a directory's robots.txt. A missing file allows everything."""
    return Robots(read_robots(directory) or b"")
