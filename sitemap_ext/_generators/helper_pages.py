"""The HTML files that generators write but that are not pages for readers."""

import re

from sitemap_ext._model import Omitted

_HELPER_NAMES = {
    "sphinx": re.compile(
        r"search|genindex(?:-[^/]+)?|[^/]+-modindex|_modules(?:/.*)?|(?:.*/)?sg_execution_times"
    ),
    "mkdocs": re.compile("search"),
}
_HELPER_FILE = re.compile(r"(?:404|(?:.*/)?SUMMARY)(?:/index)?\.html")
_ASSET_DIRECTORY = re.compile(r"assets/|(?:.*/)?_(?:static|images|sources|downloads)/")


def is_helper_page(generator: str, name: str) -> bool:
    """Tell whether a generator uses this page name for a search page, an index or a listing.

    `generator` is "mkdocs" or "sphinx". The name has no suffix, as in "genindex".
    """
    return generator in _HELPER_NAMES and bool(_HELPER_NAMES[generator].fullmatch(name))


def not_a_page(path: str, *, rendered: bool, titled: bool, has_canonical: bool) -> Omitted | None:
    """Return the reason why an HTML file is not a page for readers, or None if it is one."""
    if _HELPER_FILE.fullmatch(path):
        return Omitted.HELPER
    if not rendered and _ASSET_DIRECTORY.match(path) and not has_canonical:
        return Omitted.ASSET
    return None if rendered or titled else Omitted.UNTITLED
