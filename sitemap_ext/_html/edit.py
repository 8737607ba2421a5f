"""Edit a built page, and change no byte but those that are meant.

An HTML parser does not tell where a tag is in the file, so the tags are found with patterns that
follow the HTML standard's rules. A large site has thousands of pages, and most of each page is
navigation. So the editor searches for a word first, and reads only the markup around it.
"""

import codecs
import os
import re
from bisect import bisect
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from html import escape
from typing import NamedTuple

from sitemap_ext._files import replace_file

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
#: Few pages need it, and it is slow to compile.
_ANY_CONTENT = (
    f"(?:[^<]++|{_IN_HEAD}|{'|'.join(map(_element, _OPAQUE))}"
    f"|<(?!(?:{_NOT_PLAIN}){_END_OF_NAME})/?[a-z][^\\s/>]*+{_REST_OF_TAG})*+"
).encode()
_TAG = re.compile(_VOID_TAG.encode(), re.I)
_START_TAG = re.compile(rf"<([a-z][^\s/>]*+){_REST_OF_TAG}".encode(), re.I)
_ATTRIBUTE = re.compile(rf"([\s/]*+)([^\s/>=]++)(?:\s*+=\s*+({_VALUE}))?".encode())
_RAW_NAMES = "script|style|textarea|title"
#: Comments and elements whose content is not markup. A meta tag may hold markup in a value.
_RAW_TEXT = re.compile(
    rf"<(?:!--(?:-?>|.*?(?:--!?>|\Z))|({_RAW_NAMES}){_END_OF_NAME}.*?(?:</\1\s*>|\Z)"
    rf"|(?P<stray>/(?:{_RAW_NAMES})\s*>)|(?P<meta>meta{_REST_OF_TAG}))".encode(),
    re.I | re.DOTALL,
)
_SELECTOR = re.compile(r"(\w*)(?:\.([\w-]+)|\[([\w-]+)(?:=([\w-]+))?\])?")
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w-]+)["'\s/>]""", re.I)
#: Browsers look for the declared encoding in this many bytes.
_CHARSET_WINDOW = 1024
#: How far past a word the end of its tag is searched for, so that damaged markup stays quick.
_TAG_WINDOW = 8192
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_TEMPORARY = ".sitemap-ext-page.tmp"


class CannotEdit(Exception):
    """The page must be left alone. The text says why."""


class Splice(NamedTuple):
    start: int
    end: int
    new: bytes = b""


class Tag(NamedTuple):
    """A start tag. Its name and the names of its attributes are in lower case."""

    start: int
    end: int
    name: bytes
    #: The match of each attribute. Group 2 is its name and group 3 its value with any quotes.
    attributes: dict[bytes, re.Match[bytes]]

    def value(self, name: bytes) -> bytes:
        match = self.attributes.get(name)
        return (match[3] or b"").strip(b"\"'").strip() if match else b""


class Editor:
    """One page's bytes. Positions refer to `data`, which is UTF-8 if the file is UTF-16."""

    def __init__(self, stored: bytes) -> None:
        self._utf_16 = _UTF_16.get(stored[:2])
        try:
            self._load(stored.decode(self._utf_16).encode() if self._utf_16 else stored)
        except UnicodeError:
            raise CannotEdit("it is not valid UTF-16") from None

    def _load(self, data: bytes) -> None:
        self.data = data
        self._start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
        #: Where the head ends for a parser. A tag that is added here is in the head.
        self.head_end = _skip(_HEAD_CONTENT, data, self._start, len(data))
        self._raw_texts: list[re.Match[bytes]] = []
        self._raw_texts_from = len(data)

    def apply(self, changes: list[Splice]) -> None:
        """Make changes that later searches must see."""
        if changes:
            self._load(splice(self.data, changes))

    def result(self, changes: list[Splice]) -> bytes:
        """Return the file's bytes with these changes. Raises CannotEdit."""
        return self._encoded(self._changed(changes))

    def _changed(self, changes: list[Splice]) -> bytes:
        data = splice(self.data, changes)
        if changes and _charset(self.data) and not _charset(data):
            raise CannotEdit("its <meta charset> would come too late; move it to the top")
        return data

    def _encoded(self, data: bytes) -> bytes:
        return data.decode().encode(self._utf_16) if self._utf_16 else data

    @cached_property
    def is_utf_8(self) -> bool:
        return bool(self._start) or _charset(self.data) in (b"utf-8", b"utf8")

    def text(self, text: str) -> bytes:
        """Escape a text for an element or a quoted attribute, in a way that suits the encoding."""
        return escape(text).encode("utf-8" if self.is_utf_8 else "ascii", "xmlcharrefreplace")

    def void_tag(self, content: bytes) -> bytes:
        """Return a tag such as <meta>, which XHTML needs closed."""
        is_xhtml = self.data.find(b"/1999/xhtml", 0, self.head_end) >= 0
        return b"<%s%s>" % (content, b" /" if is_xhtml else b"")

    def head_tags(self, lowered: bytes, *words: bytes, past_strays: bool) -> list[Tag]:
        """Return the meta, link and base tags of the head that have one of the words in them.

        `lowered` is the start of `data` in lower case. A stray element ends the head for a parser,
        although the template's head goes on. With `past_strays`, the rest is searched too.
        """
        tags = list(self._void_tags(lowered, words, _HEAD_CONTENT, self._start, self.head_end))
        if past_strays:
            ends = (lowered.find(tag, self.head_end) for tag in (b"<body", b"</head>"))
            end = next((each for each in ends if each >= 0), 0)
            content = re.compile(_ANY_CONTENT, re.I | re.DOTALL)
            tags += self._void_tags(lowered, words, content, self.head_end, end)
        return tags

    def _void_tags(
        self,
        lowered: bytes,
        words: tuple[bytes, ...],
        content: re.Pattern[bytes],
        start: int,
        end: int,
    ) -> Iterator[Tag]:
        searched = start
        while found := [at for word in words if (at := lowered.find(word, searched, end)) >= 0]:
            # The pattern stops before the tag, comment or script that has the word in it.
            start = _skip(content, self.data, start, min(found))
            searched = min(found) + 1
            if (tag := _TAG.match(self.data, start)) and tag.end() > searched:
                yield self._tag(start, tag.end(), lowered[start + 1 : start + len("<link")])
                start = searched = tag.end()

    def _tag(self, start: int, end: int, name: bytes) -> Tag:
        matches = list(_ATTRIBUTE.finditer(self.data, start + 1 + len(name), end))
        # Of two attributes with one name, the first counts.
        return Tag(start, end, name, {match[2].lower(): match for match in reversed(matches)})

    def tag_at(self, position: int) -> Tag | None:
        """Return the start tag that a position lies in."""
        start = self.data.rfind(b"<", 0, position + 1)
        match = _START_TAG.match(self.data, start, position + _TAG_WINDOW) if start >= 0 else None
        if match is None or match.end() <= position:
            return None
        return self._tag(start, match.end(), match[1].lower())

    def select(self, selector: str, start: int = 0, end: int | None = None) -> Iterator[Tag]:
        """Yield the start tags that match `tag`, `tag.class`, `[name]` or `[name=value]`."""
        name, wanted_class, attribute, value = _parse_selector(selector)
        word = wanted_class or value or attribute or b"<" + name
        while (found := self.data.find(word, start, end)) >= 0:
            tag = self.tag_at(found)
            if (
                tag is not None
                and name in (b"", tag.name)
                and (not wanted_class or wanted_class in tag.value(b"class").split())
                and (not attribute or attribute in tag.attributes)
                and (not value or tag.value(attribute) == value)
                and not self.raw_text_at(tag.start)
            ):
                yield tag
            if (start := self.data.find(b"<", tag.end if tag else found + 1)) < 0:
                return

    def end_tag(self, tag: Tag) -> tuple[int, int] | None:
        """Return the start and the end of an element's end tag, or None if it has none."""
        depth = 1
        for match in _tags_named(tag.name).finditer(self.data, tag.end):
            raw_text = self.raw_text_at(match.start())
            if raw_text is None or raw_text.start() == tag.start:
                depth += -1 if match[1] else 1
                if depth == 0:
                    return match.span()
        return None

    def raw_text_at(self, position: int) -> re.Match[bytes] | None:
        """Return the comment, script or such that a position lies in. Group 1 is its tag's name."""
        if position < self._raw_texts_from:
            self._find_raw_texts(position)
        index = bisect(self._raw_texts, position - 1, key=re.Match.start)
        match = self._raw_texts[index - 1] if index else None
        return match if match and match.end() > position else None

    def _find_raw_texts(self, start: int) -> None:
        """Search from `start` on. If something ends there that began earlier, search all."""
        found = list(_RAW_TEXT.finditer(self.data, start))
        first_comment = next((each.start() for each in found if each[0][1:2] == b"!"), None)
        ends_a_comment = self.data.find(b"-->", start, first_comment) >= 0
        if start and (ends_a_comment or any(each["stray"] for each in found)):
            return self._find_raw_texts(0)
        self._raw_texts = [each for each in found if not (each["stray"] or each["meta"])]
        self._raw_texts_from = start
        return None


class PageWriter:
    """Replaces the pages below one directory, which no other run may be writing to."""

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        # The name is always the same, so that the file of a run that was killed can be found.
        self._temporary = os.path.join(directory, _TEMPORARY)
        with suppress(FileNotFoundError, PermissionError):
            os.unlink(self._temporary)

    def write(self, file: str, data: bytes) -> None:
        replace_file(file, data, self._temporary)


def splice(data: bytes, changes: list[Splice]) -> bytes:
    """Make the changes. One that lies inside a range that another replaces is dropped."""
    if not changes:
        return data
    view, position = memoryview(data), 0
    parts: list[bytes | memoryview] = []
    # At one position, insertions come first, in the order given, and then the widest range.
    for start, end, new in sorted(changes, key=lambda c: (c.start, c.end > c.start, -c.end)):
        if start >= position:
            parts += (view[position:start], new)
        position = max(position, end)
    return b"".join((*parts, view[position:]))


def _skip(content: re.Pattern[bytes], data: bytes, start: int, end: int) -> int:
    match = content.match(data, start, end)
    return match.end() if match else start


def _charset(data: bytes) -> bytes | None:
    match = _CHARSET.search(data, 0, _CHARSET_WINDOW)
    return match[1].lower() if match else None


@cache
def _parse_selector(selector: str) -> tuple[bytes, ...]:
    match = _SELECTOR.fullmatch(selector)
    assert match, selector
    return tuple(part.encode() for part in match.groups(""))


@cache
def _tags_named(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"<(/?)%s(?:\s[^<>]*+)?>" % re.escape(name), re.I)
