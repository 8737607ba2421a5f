"""The file that names the URLs and anchors that were removed on purpose."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sitemap_ext._messages import SitemapError
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._protocol.urls import is_absolute, normalise, origin_of, page_key


class AllowLine(NamedTuple):
    #: A URL in normal form, or a gitignore-style pattern.
    page: str
    #: A pattern for the id. Empty if the line is about the page and all of its anchors.
    anchor: str


def read_allow_file(file: Path) -> list[AllowLine]:
    """Return the lines of a file that are not comments."""
    try:
        text = file.read_text("utf-8-sig")
    except OSError as error:
        raise SitemapError(f"--allow: {file}: {error.strerror}.", "bad-input") from None
    except UnicodeDecodeError:
        raise SitemapError(f"--allow: {file} is not UTF-8. Save it so.", "bad-input") from None
    lines = []
    for number, line in enumerate(text.splitlines(), 1):
        page, _, anchor = re.split(r"(?:^|\s)#", line)[0].strip().partition("#")
        try:
            if is_absolute(page):
                page = normalise(page)
            else:
                Patterns([page])
        except ValueError as error:
            problem = error if is_absolute(page) else "is not a valid pattern"
            raise SitemapError(f"{file}, line {number} {problem}.", "bad-input") from None
        if page:
            lines.append(AllowLine(page, unquote(anchor)))
    return lines


class AllowList:
    """Tells whether the lines name a URL. They may be written for any of the site URLs."""

    def __init__(self, lines: Iterable[AllowLine], site_urls: Sequence[str]) -> None:
        self._site_urls = sorted(site_urls, key=len, reverse=True)
        self._anchors_by_url: dict[str, list[str]] = defaultdict(list)
        self._patterns: list[AllowLine] = []
        for page, anchor in lines:
            if is_absolute(page):
                self._anchors_by_url[page_key(self._path(page))].append(anchor)
            else:
                self._patterns += (AllowLine(each, anchor) for each in self._forms(page))
        self._compiled = cache(Patterns)

    def _forms(self, pattern: str) -> list[str]:
        """Return a pattern, and the same below the site URL if it starts at the host's root."""
        sign, path = ("!", pattern[1:]) if pattern[0] == "!" else ("", pattern)
        tops = (url[len(origin_of(url)) - 1 :] for url in self._site_urls)
        below = (sign + path[len(top) - 1 :] for top in tops if path.startswith(top))
        return list(dict.fromkeys((pattern, *below)))

    def _path(self, url: str) -> str:
        """Return a URL's path below its site URL, or the whole URL if it lies outside."""
        return next((url[len(top) - 1 :] for top in self._site_urls if url.startswith(top)), url)

    def names(self, url: str, anchor: str = "") -> bool:
        """Tell whether a page, or one anchor on it, was removed on purpose."""
        if not (self._anchors_by_url or self._patterns):
            return False

        def covers(wanted: str) -> bool:
            return wanted in ("", anchor) or bool(anchor and fnmatchcase(anchor, wanted))

        path = self._path(url)
        if any(map(covers, self._anchors_by_url.get(page_key(path), ()))):
            return True
        link = path[1:] if path[0] == "/" else url[len(origin_of(url)) :]
        patterns = self._compiled(tuple(page for page, wanted in self._patterns if covers(wanted)))
        return patterns.match_page(link, page_key(link))
