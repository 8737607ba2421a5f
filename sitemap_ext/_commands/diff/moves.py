"""Suggest a redirect for a page that is gone: the added page with its content or its name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sitemap_ext._protocol.urls import origin_of, page_key

#: Gives a value that is equal for pages with the same content, or None if it is not known.
Fingerprint = Callable[[str], str | None]


class Move(NamedTuple):
    target: str
    #: "content" or "name".
    same: str


def suggest_moves(
    gone: Iterable[str], added: list[str], old_content: Fingerprint, new_content: Fingerprint
) -> dict[str, Move]:
    """Return the likely new URL of each page for which exactly one added page fits."""
    by_name, by_content = _grouped(added, _name), None
    moves = {}
    for url in gone if added else ():
        candidates, same = by_name.get(_name(url), []), "name"
        if content := old_content(url):
            by_content = _grouped(added, new_content) if by_content is None else by_content
            if copies := by_content.get(content):
                namesakes = [each for each in copies if each in candidates]
                candidates, same = namesakes or copies, "content"
        if len(candidates) == 1:
            moves[url] = Move(candidates[0], same)
    return moves


def _grouped(urls: list[str], key: Callable[[str], str | None]) -> dict[str | None, list[str]]:
    groups = defaultdict(list)
    for url in urls:
        groups[key(url)].append(url)
    return groups


def _name(url: str) -> str:
    """Return the last part of a page's path, without letter case or separators."""
    path = page_key(url[len(origin_of(url)) - 1 :])
    return re.sub(r"[-_ ]", "", path.rpartition("/")[2].casefold())
