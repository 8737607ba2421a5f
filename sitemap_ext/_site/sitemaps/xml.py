"""Parse the XML of a sitemap or a feed, in bounded time and memory.

Most of the time would go into the Python handlers that expat calls for each element. So whenever
the parser stands between two entries, the plain entries that follow are read by a regular
expression, and expat continues after them. Such an entry is well-formed if it matches at all.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Literal
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat

from sitemap_ext._record import THEME_COMMENT, Record
from sitemap_ext._site.sitemaps.document import (
    MAX_ENTRIES,
    MAX_VALUE,
    Document,
    Item,
    Unreadable,
    too_big,
    too_many_entries,
    value_too_long,
)
from sitemap_ext._site.sitemaps.feeds import FEED_ROOTS, FeedReader

#: The limits are checked after at most this many bytes.
_CHUNK = 2**20
#: After an entry that is not plain, expat reads this many bytes before the next try.
_SHORT_CHUNK = 2**14
_MAX_DEPTH = 16
#: Elements and attributes besides `loc` and `lastmod`. A full sitemap of hreflang links has about
#: 2,300,000.
_MAX_DETAILS = 3_000_000
#: Different names of elements, attributes and namespaces.
_MAX_NAMES = 10_000
_MAX_NAMESPACE_LENGTH = 256
#: The record of a large site is one long comment.
_MAX_COMMENT = 2**24

_SPACE = rb"[ \t\n]*+(?:\r\n[ \t\n]*+)*+"
#: Printable ASCII without a space, `&`, `<` or `>`.
_VALUE = rb"[!-%\'-;=?-~]{1,4096}+"
_PLAIN_START = rb" (<url>) <loc>(@)</loc> (?:<lastmod>(@)</lastmod> )?+"
_PLAIN_HINTS = rb"(?:<changefreq>@</changefreq> )?+(?:<priority>@</priority> )?+"
#: For each value of `details`, the form of an entry that expat need not see.
_PLAIN_ENTRY = {
    details: re.compile((form + b"</url>").replace(b" ", _SPACE).replace(b"@", _VALUE))
    for details, form in ((True, _PLAIN_START), (False, _PLAIN_START + _PLAIN_HINTS))
}


class XmlReader:
    """Reads one file, whose XML begins at the byte `start`."""

    def __init__(self, data: bytes, start: int, details: bool) -> None:
        #: True once the root element has turned out to be that of a sitemap or a feed.
        self.knows_root = False
        self._data = data
        #: The next byte to read, and how many bytes before it expat has not seen.
        self._position = self._skipped_bytes = start
        self._details = details
        self._document = Document("urlset", [], len(data))
        self._skipped_lines = data.count(b"\n", 0, start)
        self._detail_count = 0
        self._in_cdata = False
        self._only_root_is_open: Callable[[], bool] = lambda: False
        #: The pieces of text since the last start tag.
        self._text: list[str] = []
        self._names: dict[str, str] = {}
        self._feed: FeedReader | None = None
        self._parser = expat.ParserCreate(namespace_separator="}", intern=self._names)

    def parse(self) -> Document:
        parser = self._parser
        parser.buffer_text = True
        parser.XmlDeclHandler = self._declaration
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._entity
        parser.AttlistDeclHandler = self._entity
        parser.StartNamespaceDeclHandler = self._namespace
        parser.CommentHandler = self._comment
        parser.StartCdataSectionHandler = partial(setattr, self, "_in_cdata", True)
        parser.EndCdataSectionHandler = partial(setattr, self, "_in_cdata", False)
        parser.StartElementHandler = self._root
        try:
            self._parse_up_to_entry(0)
            while self._position < len(self._data):
                between_entries = self._is_between_entries()
                if between_entries:
                    self._read_plain_entries()
                self._parse_up_to_entry(_SHORT_CHUNK if between_entries else _CHUNK // 2)
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            text = f"its XML is malformed: {expat.ErrorString(error.code)}"
            raise Unreadable("malformed-xml", text, error.lineno + self._skipped_lines) from None
        except (ValueError, LookupError):
            raise Unreadable("not-utf8", "it declares an encoding other than UTF-8") from None
        finally:
            # The parser and its handlers refer to each other, which would keep the file in memory.
            parser.StartElementHandler = parser.EndElementHandler = None
            del self._parser, self._only_root_is_open
        if self._feed:
            self._feed.finish()
        return self._document

    def _parse_up_to_entry(self, at_least: int) -> None:
        """Give expat the bytes up to a `<url>` tag, or a whole chunk if there is none."""
        start = self._position
        end = self._data.find(b"<url>", start + at_least, start + _CHUNK)
        # Expat holds back a final CR, so the chunk ends before the white space.
        chunk = self._data[start:end].rstrip() if end >= 0 else b""
        chunk = chunk or self._data[start : start + _CHUNK]
        self._position += len(chunk)
        self._parser.Parse(chunk, False)
        self._check_limits()

    def _unfinished(self) -> int:
        """Return the position of the first byte that expat has not finished with."""
        return self._skipped_bytes + max(self._parser.CurrentByteIndex, 0)

    def _is_between_entries(self) -> bool:
        return (
            self._only_root_is_open()
            and not self._in_cdata
            and self._unfinished() == self._position
        )

    def _read_plain_entries(self) -> None:
        data, items = self._data, self._document.items
        plain_entry = _PLAIN_ENTRY[self._details].match
        position = counted = self._position
        line = first_line = self._line()
        for _ in range(MAX_ENTRIES + 1 - len(items)):
            if not (match := plain_entry(data, position)):
                break
            start, position = match.start(1), match.end()
            line += data.count(b"\n", counted, start)
            counted = start
            _tag, loc, lastmod = match.groups()
            items.append(Item(loc.decode(), line, lastmod.decode() if lastmod else None))
        self._skipped_lines += line - first_line + data.count(b"\n", counted, position)
        self._skipped_bytes += position - self._position
        self._position = position

    def _check_limits(self) -> None:
        unfinished = self._unfinished()
        longest = _MAX_COMMENT if self._data.startswith(b"<!--", unfinished) else MAX_VALUE
        # White space between elements may be of any length.
        self._text[:] = [text] if (text := "".join(self._text).lstrip()) else []
        if self._position - unfinished > longest or len(text) > MAX_VALUE:
            raise value_too_long()
        if len(self._document.items) > MAX_ENTRIES:
            raise too_many_entries()
        if self._detail_count > _MAX_DETAILS:
            raise too_big(f"more than {_MAX_DETAILS:,} elements and attributes")
        if len(self._names) > _MAX_NAMES:
            raise too_big(f"more than {_MAX_NAMES:,} different XML names")

    def _declaration(self, version: str, encoding: str | None, standalone: int) -> None:
        self._document = self._document._replace(encoding=(encoding or "utf-8").lower())

    def _entity(self, *_: object) -> None:
        text = "it uses XML entities or attribute defaults, which are never expanded"
        raise Unreadable("entities", text)

    def _namespace(self, prefix: str | None, uri: str | None) -> None:
        if len(uri or "") > _MAX_NAMESPACE_LENGTH:
            raise too_big(f"a namespace longer than {_MAX_NAMESPACE_LENGTH} characters")

    def _comment(self, text: str) -> None:
        if text.strip() == THEME_COMMENT:
            self._document = self._document._replace(for_theme=True)
        elif not self.knows_root and (record := Record.parse(f"<!--{text}-->".encode())):
            self._document = self._document._replace(record=record)

    def _root(self, name: str, attributes: dict[str, str]) -> None:
        """Choose the handlers for the rest of the file by its root element."""
        namespace, _, root = name.rpartition("}")
        kind: Literal["urlset", "sitemapindex", "feed"]
        if root in FEED_ROOTS:
            kind = "feed"
            self._feed = FeedReader(name, self._document.items, self._text, self._line)
            self._feed.attach(self._parser)
        elif root in ("urlset", "sitemapindex"):
            kind = "urlset" if root == "urlset" else "sitemapindex"
            self._read_entries()
        else:
            text = f"its root element is <{root[:100]}>, not <urlset> or <sitemapindex>"
            raise Unreadable("not-a-sitemap", text)
        self.knows_root = True
        self._document = self._document._replace(kind=kind, namespace=namespace)

    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._skipped_lines

    def _read_entries(self) -> None:
        """Install the handlers that turn the root's children into items.

        They run for every element, so they are closures: local names are faster than attributes.
        """
        parser, text, add = self._parser, self._text, self._document.items.append
        details = self._details
        # The root is at depth 0 and an entry at depth 1.
        depth = line = 0
        entry_name = loc_name = lastmod_name = ""
        is_entry = False
        loc: str | None = None
        lastmod: str | None = None
        entry: Element | None = None
        open_details: list[Element] = []

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal depth, line, entry_name, loc_name, lastmod_name, is_entry, entry
            depth += 1
            if depth == 1:
                line = parser.CurrentLineNumber + self._skipped_lines
                if name != entry_name:
                    namespace, brace, local = name.rpartition("}")
                    entry_name, is_entry = name, local in ("url", "sitemap")
                    loc_name, lastmod_name = f"{namespace}{brace}loc", f"{namespace}{brace}lastmod"
                return
            text.clear()
            if depth == 2 and name in (loc_name, lastmod_name):
                return
            if depth >= _MAX_DEPTH:
                raise Unreadable("not-a-sitemap", "its elements nest deeper than any sitemap's")
            self._detail_count += 1 + len(attributes)
            if details:
                if entry is None:
                    entry = Element(tags[entry_name])
                if "}" in "".join(attributes):
                    attributes = {tags[key]: value for key, value in attributes.items()}
                parent = open_details[-1] if open_details else entry
                open_details.append(SubElement(parent, tags[name], attributes))

        def end(name: str) -> None:
            nonlocal depth, loc, lastmod, entry
            depth -= 1
            if open_details:
                element = open_details.pop()
                if text and not len(element):
                    element.text = "".join(text)
            elif depth == 1:
                if name == loc_name:
                    if loc is None:
                        loc = "".join(text).strip()
                elif name == lastmod_name and lastmod is None:
                    lastmod = "".join(text).strip()
            elif depth == 0:
                if is_entry:
                    add(Item(loc or "", line, lastmod, entry))
                loc = lastmod = entry = None

        tags = _Tags()
        self._only_root_is_open = lambda: depth == 0
        parser.StartElementHandler = start
        parser.EndElementHandler = end
        parser.CharacterDataHandler = text.append


class _Tags(dict[str, str]):
    """Maps expat's "namespace}name" to ElementTree's "{namespace}name", one string for each."""

    def __missing__(self, name: str) -> str:
        self[name] = f"{{{name}" if "}" in name else name
        return self[name]
