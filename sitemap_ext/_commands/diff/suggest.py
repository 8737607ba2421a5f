"""Guess what took the place of a page or a heading that is gone."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from sitemap_ext._protocol.urls import origin_of, page_key

#: Gives a value that is equal for pages with the same content, or None if it is not known.
Fingerprint = Callable[[str], str | None]

#: How many of a page's lost anchors, and of its new ones, are compared by their spelling.
_MOST_COMPARED = 100


class Move(NamedTuple):
    target: str
    #: "path", "content" or "name".
    same: str


def suggest_moves(
    gone: Iterable[str],
    added: list[str],
    as_new: Callable[[str], str],
    old_content: Fingerprint,
    new_content: Fingerprint,
) -> dict[str, Move]:
    """Return the likely new URL of each page for which exactly one added page fits."""
    by_name, by_path, by_content = _grouped(added, _name), _grouped(added, page_key), None
    moves = {}
    for url in gone if added else ():
        candidates, same = by_name.get(_name(url), []), "name"
        if restyled := by_path.get(page_key(as_new(url))):
            candidates, same = restyled, "path"
        elif content := old_content(url):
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


def suggest_anchors(before: Sequence[str], after: Sequence[str]) -> dict[str, str]:
    """Map each anchor that a page lost to the new one with a similar name, or else in its place."""
    kept = set(before) & set(after)
    lost, fresh = _gaps(before, kept), _gaps(after, kept)
    successors = {
        old: new
        for place, olds in lost.items()
        if len(olds) == len(fresh.get(place, ()))
        for old, new in zip(olds, fresh[place], strict=True)
    }
    candidates = [anchor for anchor in after if anchor not in kept][:_MOST_COMPARED]
    for old in [anchor for anchor in before if anchor not in kept][:_MOST_COMPARED]:
        # A place is good evidence, so only a very close name overrules it.
        if similar := get_close_matches(old, candidates, 1, 0.8 if old in successors else 0.7):
            successors[old] = similar[0]
    return successors


def _gaps(anchors: Sequence[str], kept: set[str]) -> dict[str, list[str]]:
    """Group the anchors that only one page has by the nearest kept one before them."""
    gaps: dict[str, list[str]] = defaultdict(list)
    place = ""
    for anchor in anchors:
        if anchor in kept:
            place = anchor
        else:
            gaps[place].append(anchor)
    return gaps
