"""Work out the edits that put a date into a page's HTML. This module does no I/O."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from sitemap_ext._generators.markup import DATE_WRAPPERS

#: What a theme is given in place of the date, which is known only once the page is rendered. No
#: escaping or minifying changes it.
PLACEHOLDER = "sitemap-ext-date-5f0c7a"

_PLACEHOLDER = PLACEHOLDER.encode()
_PROPERTY = b"article:modified_time"
_OUR_TAG = re.compile(rb'<meta property="article:modified_time" content="[\dTZ:-]+">')
#: The parts of a head that may hold a tag as text, and the tags that matter here.
_HEAD_PART = re.compile(
    rb"<!--.*?-->|<(script|style|title)\b.*?</\1\s*>"
    rb"""|(?P<meta><meta\b(?:[^"'>]|"[^"]*"|'[^']*')*>)|(?P<end></head\s*>|<body\b)""",
    re.I | re.S,
)
_PROLOGUE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*<(?:\?xml|!doctype|html|head)\b[^>]*>)*", re.I)


class Edit(NamedTuple):
    start: int
    end: int
    replacement: bytes


def apply_edits(html: bytes, edits: Sequence[Edit]) -> tuple[bytes, list[Edit]]:
    """Return the edited HTML, and the edits that would restore the original from it."""
    parts: list[bytes] = []
    undo, position, shift = [], 0, 0
    for start, end, replacement in sorted(edits):
        if start < position:
            continue  # It lies inside a part that has been removed.
        parts += (html[position:start], replacement)
        undo.append(Edit(start + shift, start + shift + len(replacement), html[start:end]))
        shift += len(replacement) - (end - start)
        position = end
    return b"".join([*parts, html[position:]]), undo


def has_placeholder(html: bytes) -> bool:
    return _PLACEHOLDER in html


def visible_date_edits(html: bytes, text: str | None) -> Iterator[Edit]:
    """Replace each placeholder with the text. With no text, remove it and the words around it."""
    position = html.find(_PLACEHOLDER)
    while position >= 0:
        end = position + len(_PLACEHOLDER)
        if text is None:
            yield Edit(*_phrase_around(html, position, end), b"")
        else:
            yield Edit(position, end, escape(text).encode())
        position = html.find(_PLACEHOLDER, end)


def _phrase_around(html: bytes, start: int, end: int) -> tuple[int, int]:
    """Return the range that only makes sense with a date, such as "Last updated on ..."."""
    for pattern in DATE_WRAPPERS:
        for match in pattern.finditer(html, max(start - 4096, 0), end + 4096):
            if match.start() <= start < match.end():
                return match.span()
    opening, closing = html.rfind(b"<", 0, start), html.rfind(b">", 0, start)
    if opening > closing:
        # The placeholder is an attribute's value. An empty meta tag would be invalid.
        is_meta = html[opening : opening + 5].lower() == b"<meta"
        return (opening, html.find(b">", end) + 1 or end) if is_meta else (start, end)
    if html[opening : opening + 7].lower() == b"<script":
        return start, end
    # Sphinx's themes put the phrase on a line of its own, which may follow the copyright.
    first = max(closing, html.rfind(b"\n", 0, start)) + 1
    stops = [found for each in (b"<", b"\n") if (found := html.find(each, end)) >= 0]
    return first, min(stops, default=len(html))


def meta_tag_edits(html: bytes, lastmod: str | None) -> tuple[list[Edit], bool]:
    """Make `lastmod` the page's only modification time. Also tell if another tool gave one."""
    if b"\0" in html[:1024]:
        return [], False  # The page is UTF-16, and ASCII bytes would damage it.
    prologue = _PROLOGUE.match(html)
    position, edits, has_other = prologue.end() if prologue else 0, [], False
    for match in _HEAD_PART.finditer(html):
        if match["end"]:
            position = match.start() if match["end"].startswith(b"</") else position
            break
        if match["meta"] and _PROPERTY in match[0].lower():
            is_ours = bool(_OUR_TAG.fullmatch(match[0]))
            has_other |= not is_ours and _PLACEHOLDER not in match[0]
            if lastmod or is_ours:
                edits.append(Edit(*match.span(), b""))
    if lastmod:
        tag = b'<meta property="%b" content="%b">' % (_PROPERTY, lastmod.encode())
        edits.append(Edit(position, position, tag))
    return edits, has_other
