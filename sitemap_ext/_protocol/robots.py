"""Read robots.txt: what it forbids and which sitemaps it names."""

import re
from pathlib import Path

from sitemap_ext._messages import SitemapError
from sitemap_ext._protocol.limits import ROBOTS_MAX_BYTES
from sitemap_ext._protocol.urls import resolve

ROBOTS = "robots.txt"

# A crawler without a group of its own falls under `*`, so these stand for all that matter.
_CRAWLERS = ("*", "Googlebot", "Bingbot", "Baiduspider", "YandexBot", "DuckDuckBot", "Applebot")
_SITEMAP_LINE = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*([^#\n]*)", re.I | re.M)


class Robots:
    def __init__(self, data: bytes = b"") -> None:
        text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace"))
        #: Such a file is UTF-16, in which crawlers find no rules.
        self.garbled = b"\0" in data
        self.sitemaps = [
            url for line in _SITEMAP_LINE.findall(text) if (url := resolve("", line)) is not None
        ]
        self.sitemaps_cut_off = bool(self.sitemaps) and not _SITEMAP_LINE.search(
            text[:ROBOTS_MAX_BYTES]
        )
        self._rules = None
        if re.search("disallow", text, re.I):
            from protego import Protego

            self._rules = Protego.parse(text)

    def blocks(self, url: str) -> bool:
        """Whether every search engine is told to keep away from an address."""
        rules = self._rules
        return rules is not None and not any(rules.can_fetch(url, name) for name in _CRAWLERS)


def read_robots(directory: Path) -> bytes | None:
    try:
        return (directory / ROBOTS).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        text = f"Could not read {directory / ROBOTS}: {error.strerror}. Check its permissions."
        raise SitemapError(text, "read-failed") from None


def site_robots(directory: Path) -> Robots:
    return Robots(read_robots(directory) or b"")
