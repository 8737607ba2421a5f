"""Remove what differs between two builds of the same sources from a page's text and links."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from pathlib import PurePath
from urllib.parse import urljoin, urlsplit

from sitemap_ext._generators.markup import AUTOMATIC_FRAGMENT, DOWNLOAD_DIRECTORY
from sitemap_ext._protocol.urls import is_html, page_key, resolve

#: As in Python's "<Thing object at 0x7f3a9c0d5e10>".
_MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,16}\b")
_SET_ITEM = r"'[^'\n]*'"
#: Python prints a set of strings in another order in each process.
_STRING_SET = re.compile(rf"\{{{_SET_ITEM}(?:,\s*{_SET_ITEM})+\}}")
_CACHE_BUSTER = re.compile(
    r"(?:v|ver|version|rev|h|hash|digest|t|ts|timestamp|cb|cachebust|nocache|_)=.*|[0-9a-f]{6,}",
    re.I,
)
_STATIC_FILE = re.compile(r"\.(?!php|asp|jsp|cgi)\w{2,5}\Z")
#: Stands in for the site URL. It is deep enough for links that lead out of the site.
_ANY_SITE = "https://site.invalid/_/_/_/_/"
_DAY_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y")
_TIME_OF_DAY = r"(?:[\sT,]+(?:at\s)?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AP]M)?)?"
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)


class TextCleaner:
    """Removes memory addresses, the order of sets and the build's directories."""

    def __init__(self, directories: Iterable[PurePath]) -> None:
        # A path as short as /docs also occurs in ordinary text.
        paths = {str(each) for each in directories if len(each.parts) > 2}
        self._paths = sorted(paths, key=len, reverse=True)

    def clean(self, text: str) -> str:
        for path in self._paths:
            text = text.replace(path, "")
        if " at 0x" in text:
            text = _MEMORY_ADDRESS.sub("", text)
        return _STRING_SET.sub(_sorted_set, text) if "{'" in text else text


def _sorted_set(match: re.Match[str]) -> str:
    return "{" + ", ".join(sorted(re.findall(_SET_ITEM, match[0]))) + "}"


class BuildStamps:
    """Finds the day and the commit of this build in a text, as `|today|` or `now()` print them.

    An author may have typed the same day on purpose, so a page that has a stamp keeps two
    fingerprints: one with it, and one without.
    """

    def __init__(self, days: Iterable[date], commit: str | None) -> None:
        spellings, self._clues = [], []
        for day in days:
            name = _MONTHS[day.month - 1]
            month, number = rf"{name[:3]}(?:{name[3:]}|\.)?", f"0?{day.day}"
            spellings += [re.escape(day.strftime(form)) for form in _DAY_FORMATS]
            spellings += [rf"{month}\s{number},?\s{day.year}", rf"{number}\s{month}\s{day.year}"]
            self._clues.append(str(day.year))
        pattern = rf"(?<!\d)(?:{'|'.join(spellings)}){_TIME_OF_DAY}"
        if commit:
            pattern += rf"|{commit[:7]}[0-9a-f]*"
            self._clues.append(commit[:7])
        self._pattern = re.compile(pattern)

    def remove(self, text: str) -> str:
        # Searching for a plain string first is much faster than the pattern.
        return self._pattern.sub("", text) if any(c in text for c in self._clues) else text


def link_key(link: str, page_link: str, site_urls: tuple[str, ...]) -> str:
    """Return a link's target in a form that does not depend on where the site is published.

    `page_link` is the page's URL below the site URL. A link to one of `site_urls`, or to the path
    of one, counts as a link within the site.
    """
    # Many pages share their full URLs, whose keys do not depend on the page.
    return _link_key(link, "" if link.startswith("https://") else page_link, site_urls)


@lru_cache(maxsize=4096)
def _link_key(link: str, page_link: str, site_urls: tuple[str, ...]) -> str:
    link, _, fragment = link.partition("#")
    for site_url in site_urls:
        for prefix in (site_url, urlsplit(site_url).path):
            if f"{link}/".startswith(prefix) and not link.startswith("//") and link:
                link = urljoin(_ANY_SITE, f"./{link[len(prefix) :]}")
    url = resolve(_ANY_SITE + page_link, link)
    if url is None:
        return f"{link}#{fragment}"
    path, _, query = url.partition("?")
    is_own = path.startswith("https://site.invalid/")
    # On another site's page, `?v=` can choose the content, as it does on YouTube.
    if is_own or (_STATIC_FILE.search(urlsplit(path).path) and not is_html(path)):
        query = "&".join(part for part in query.split("&") if not _CACHE_BUSTER.fullmatch(part))
    if is_own:
        path = page_key(DOWNLOAD_DIRECTORY.sub("/", path))
        fragment = "" if AUTOMATIC_FRAGMENT.fullmatch(fragment) else fragment
    return f"{path}?{query}#{fragment}"
