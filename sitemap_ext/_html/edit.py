"""Change the canonical and robots tags of a page, and no other byte.

Every edit can be undone from the page alone. A tag that we add has the attribute ADDED, and a tag
whose URL we replace keeps the old URL in the attribute WAS. Each run first undoes earlier edits,
so its result depends only on what the generator built.

An HTML parser does not tell where a tag is in the file, so the tags are found with patterns that
follow the HTML standard's rules for the head. On a page that has anything unusual, a real parser
then checks the result.
"""

import codecs
import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from sitemap_ext._html.head import Head, parse, parse_page

ADDED, WAS = b"data-sitemap-ext", b"data-sitemap-ext-was"

_END_OF_NAME = r"(?=[\s/>])"
_VALUE = r""""[^"]*+"|'[^']*+'|(?!["'])[^\s>]*+"""
_REST_OF_TAG = rf"{_END_OF_NAME}(?:[^>=]++|=\s*+(?:{_VALUE}))*+>"
_COMMENT = r"<!--(?:-?>|.*?--!?>)|<[!?](?!--)[^>]*+>"


def _text_without(*openings: str) -> str:
    return rf"(?:[^<]++|<(?!{'|'.join(openings)}))*+"


def _element(name: str, content: str | None = None) -> str:
    """Return a pattern for a whole element whose content is not markup."""
    return rf"<{name}{_REST_OF_TAG}{content or _text_without(f'/{name}{_END_OF_NAME}')}</{name}\s*>"


# After "<!--", a nested "<script" changes where the script ends. Such a script is not matched.
_SCRIPT = _element(
    "script",
    _text_without("/script", "!--") + f"(?:<!--{_text_without('/?script')})?",
)
_VOID_TAG = f"<(?:meta|link|base){_REST_OF_TAG}"
# Any other element inside <noscript> ends the head for a crawler that runs no scripts.
_NOSCRIPT = _element("noscript", rf"(?:\s++|{_VOID_TAG}|{_element('style')})*+")
_IN_HEAD = "|".join(
    (r"\s++", _VOID_TAG, _SCRIPT, _element("title"), _element("style"), _COMMENT, _NOSCRIPT)
)
_OPAQUE = ("noscript", "template", "textarea", "xmp", "iframe", "noembed", "noframes")
_NOT_PLAIN = "|".join((*_OPAQUE, "script", "style", "title", "plaintext", "pre", "code"))

_HEAD_CONTENT = re.compile(
    f"(?:{_IN_HEAD}|<(?:html|head){_REST_OF_TAG})*+".encode(), re.I | re.DOTALL
)
_ANY_CONTENT = re.compile(
    f"(?:[^<]++|{_IN_HEAD}|{'|'.join(map(_element, _OPAQUE))}"
    f"|<(?!(?:{_NOT_PLAIN}){_END_OF_NAME})/?[a-z][^\\s/>]*+{_REST_OF_TAG})*+".encode(),
    re.I | re.DOTALL,
)
_TAG = re.compile(_VOID_TAG.encode(), re.I)
_ATTRIBUTE = re.compile(rf"([\s/]*+)([^\s/>=]++)(?:\s*+=\s*+({_VALUE}))?".encode())
_TITLE = re.compile(rb"<title>\s*([^<\s&])")
_SIMPLE_URL = re.compile(rb"https?://[!-%(-~]*")
_CHARSET = re.compile(rb"""charset\s*=\s*["']?[\w-]+["'\s/>]""", re.I)
#: Browsers look for the declared encoding in this many bytes.
_CHARSET_WINDOW = 1024
#: A page below this size may be a stub that redirects with a script.
_SMALL_PAGE = 8192
#: Signs of noindex, of a redirect, and of an encoding in which ASCII bytes can mean other text.
_NEEDS_A_PARSER = (b"robots", b"googlebot", b"refresh", b"\x1b")
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class CannotEdit(Exception):
    """The page must be left alone. The text says why."""


class _Change(NamedTuple):
    start: int
    end: int
    new: bytes


class _Tag(NamedTuple):
    start: int
    end: int
    #: The match of each attribute. Group 2 is its name and group 3 its value with any quotes.
    attributes: dict[bytes, re.Match[bytes]]

    def value(self, name: bytes) -> bytes:
        match = self.attributes.get(name)
        return (match[3] or b"").strip(b"\"'").strip() if match else b""

    @property
    def is_canonical(self) -> bool:
        href = self.attributes.get(b"href")
        has_url = href is not None and bool(href[3])
        return has_url and b"canonical" in self.value(b"rel").lower().split()


class EditablePage:
    """A page as its generator built it, without the edits of earlier runs."""

    def __init__(self, stored: bytes, *, undo_edits: bool = True) -> None:
        self._encoding = _UTF_16.get(stored[:2])
        try:
            self._scan(stored.decode(self._encoding).encode() if self._encoding else stored)
        except UnicodeError:
            raise CannotEdit("it is not valid UTF-16") from None
        if undo_edits and (undo := [change for tag in self._tags for change in _undo(tag)]):
            self._scan(_apply(self._data, undo), body_is_plain=self._body_is_plain)
        self._canonicals = [tag for tag in self._tags if tag.is_canonical]
        simple = self._simple_head()
        self._is_simple = simple is not None
        self.head = simple or parse_page(self._data)[0]

    def edited(self, canonical: str | None = None, *, noindex: bool = False) -> bytes:
        """Return the page with this canonical, and with noindex if asked. Raises CannotEdit."""
        changes, added = [], b""
        if canonical:
            url = f'"{escape(canonical)}"'.encode("ascii")
            for tag in self._canonicals:
                href = tag.attributes[b"href"]
                if tag.value(b"href") != url[1:-1]:
                    changes.append(_Change(href.start(3), href.start(3), b"%s %s=" % (url, WAS)))
            if not self._has_canonical_in_head():
                added += self._new_tag(b'link rel="canonical" href=' + url)
        if noindex and not self.head.noindex:
            added += self._new_tag(b'meta name="robots" content="noindex"')
        marks = len(changes) + added.count(ADDED)
        if added:
            changes.append(_Change(self._head_end, self._head_end, added))
        data = _apply(self._data, changes)
        if changes and _declares_charset(self._data) and not _declares_charset(data):
            raise CannotEdit("its <meta charset> would come too late; move it to the top")
        if (canonical or noindex) and not self._is_simple:
            self._verify(data, canonical, noindex, marks)
        return data.decode().encode(self._encoding) if self._encoding else data

    def _scan(self, data: bytes, *, body_is_plain: bool = False) -> None:
        """Find where the head ends, and the tags that may be a canonical or may be ours."""
        start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
        self._head_end = end = _skip(_HEAD_CONTENT, data, start, len(data))
        self._data = data
        self._lowered = lowered = (data[:end] if body_is_plain else data).lower()
        self._tags = list(self._find_tags(_HEAD_CONTENT, start, end))
        #: True if no tag after the head can say anything to a crawler.
        self._body_is_plain: bool = lowered.rfind(b"<meta", end) < 0 and (
            lowered.rfind(b"canonical", end) < 0 or lowered.rfind(b"<link", end) < 0
        )
        if not self._body_is_plain:
            # A stray element ends the head for a parser, although the template's head goes on.
            ends = (self._lowered.find(tag, self._head_end) for tag in (b"<body", b"</head>"))
            end = next((each for each in ends if each >= 0), 0)
            self._tags += self._find_tags(_ANY_CONTENT, self._head_end, end)

    def _find_tags(self, content: re.Pattern[bytes], start: int, end: int) -> Iterator[_Tag]:
        words = (b"canonical", ADDED)
        searched = start
        while found := [at for w in words if (at := self._lowered.find(w, searched, end)) >= 0]:
            # The pattern stops before the tag, comment or script that has the word in it.
            start = _skip(content, self._data, start, min(found))
            searched = min(found) + 1
            if (tag := _TAG.match(self._data, start)) and tag.end() > searched:
                matches = _ATTRIBUTE.finditer(self._data, start + len("<link"), tag.end())
                # Of two attributes with one name, the first counts.
                attributes = {match[2].lower(): match for match in reversed(list(matches))}
                if ADDED in attributes or self._lowered.startswith(b"<link", start):
                    yield _Tag(start, tag.end(), attributes)
                start = searched = tag.end()

    def _simple_head(self) -> Head | None:
        """Return what the page says if that is only a title and canonicals, as on most pages.

        Such a page needs no parser, which would take longer than all other work on it. Only the
        first character of the title is kept.
        """
        head = self._lowered[: self._head_end]
        urls = [tag.value(b"href") for tag in self._canonicals]
        title = _TITLE.search(head)
        if (
            title is None
            or (len(self._data) < _SMALL_PAGE and b"location" in self._data)
            or any(map(head.__contains__, _NEEDS_A_PARSER))
            or head.count(b"canonical") != len(urls)
            or not all(map(_SIMPLE_URL.fullmatch, urls))
            or not self._body_is_plain
        ):
            return None
        return Head(title[1].decode("latin-1"), canonicals=tuple(url.decode() for url in urls))

    def _has_canonical_in_head(self) -> bool:
        if any(tag.start < self._head_end for tag in self._canonicals):
            return True
        return bool(self._canonicals and parse(self._data).css("head > link[rel~=canonical i]"))

    def _new_tag(self, content: bytes) -> bytes:
        is_xhtml = b"/1999/xhtml" in self._lowered[: self._head_end]
        return b'<%s %s="added"%s>' % (content, ADDED, b" /" if is_xhtml else b"")

    def _verify(self, data: bytes, canonical: str | None, noindex: bool, marks: int) -> None:
        """Raise CannotEdit unless a parser sees each edit as a real tag, with the wanted effect."""
        head, tree = parse_page(data)
        if (
            len(tree.css(f"[{ADDED.decode()}], [{WAS.decode()}]")) != marks
            or (canonical and set(head.canonicals) != {canonical})
            or head.noindex != (noindex or self.head.noindex)
        ):
            raise CannotEdit("its HTML is too unusual to tell where its head's tags are")


def stored_head(stored: bytes) -> Head:
    """Return a page's canonicals, redirect and noindex as they are now, edits included."""
    try:
        return EditablePage(stored, undo_edits=False).head
    except CannotEdit:
        return Head()


def _skip(content: re.Pattern[bytes], data: bytes, start: int, end: int) -> int:
    match = content.match(data, start, end)
    return match.end() if match else start


def _undo(tag: _Tag) -> Iterator[_Change]:
    if ADDED in tag.attributes:
        yield _Change(tag.start, tag.end, b"")
    elif (was := tag.attributes.get(WAS)) and tag.is_canonical:
        yield _Change(*tag.attributes[b"href"].span(3), was[3] or b'""')
        yield _Change(*was.span(), b"")


def _apply(data: bytes, changes: list[_Change]) -> bytes:
    for start, end, new in sorted(changes, reverse=True):
        data = b"".join((data[:start], new, memoryview(data)[end:]))
    return data


def _declares_charset(data: bytes) -> bool:
    return _CHARSET.search(data, 0, _CHARSET_WINDOW) is not None
