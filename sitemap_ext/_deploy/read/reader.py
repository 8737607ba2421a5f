"""Parse a sitemap, an index or an address list, as they are found in the wild."""

import gzip
import io
import re
import zlib
from typing import IO, Literal, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from sitemap_ext._protocol.namespaces import NAMESPACES
from sitemap_ext._record import THEME_COMMENT, Record

#: Twice the protocol's limit, so that an oversized sitemap can still be read and called that.
MAX_READ = 104_857_600

_MAX_DEPTH = 16
_BOM = b"\xef\xbb\xbf"
_HTML = re.compile(rb"<!doctype\s+html|<(?:html|head|body|title|meta|h1)[\s>]", re.I)


class Unreadable(Exception):
    def __init__(self, code: str, text: str, line: int | None = None) -> None:
        super().__init__(text)
        self.code = code
        self.line = line


class Item(NamedTuple):
    """A `url` or `sitemap` element, or a line of a text file."""

    loc: str
    line: int
    element: Element | None = None

    def field(self, name: str) -> str | None:
        """The text of a child in the sitemap's own namespace."""
        if self.element is None:
            return None
        return _text(self.element, self.element.tag.rpartition("}")[0], name)

    def extensions(self, prefix: str, name: str) -> list[Element]:
        if self.element is None:
            return []
        return self.element.findall(f"{{{NAMESPACES[prefix]}}}{name}")


class Document(NamedTuple):
    kind: Literal["urlset", "sitemapindex", "text"]
    items: list[Item]
    size: int
    namespace: str = ""
    encoding: str = "utf-8"
    #: If sitemap-ext wrote this index, what it recorded there.
    record: Record = Record()
    for_theme: bool = False

    @property
    def is_news(self) -> bool:
        """A news sitemap repeats addresses of the others, and rightly so."""
        return bool(self.items) and all(item.extensions("news", "news") for item in self.items)


def _text(element: Element, opening: str, name: str) -> str | None:
    text = element.findtext(f"{opening}}}{name}" if opening else name)
    return None if text is None else text.strip()


def read_limited(file: IO[bytes] | gzip.GzipFile) -> bytes:
    data = file.read(MAX_READ + 1)
    if len(data) > MAX_READ:
        raise too_big()
    return data


def too_big() -> Unreadable:
    return Unreadable("too-big", f"it holds more than {MAX_READ:,} bytes, so it was not read")


def parse_sitemap(data: bytes) -> Document:
    # A server may compress a .gz file once more.
    for _ in range(2):
        if data.startswith(b"\x1f\x8b"):
            try:
                data = read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)))
            except (OSError, EOFError, zlib.error) as error:
                raise Unreadable("unreadable", f"its gzip data is damaged ({error})") from None
    if b"\0" in data[:1024]:
        raise Unreadable("not-utf8", "it is not UTF-8 text; it looks like UTF-16 or binary data")
    body = data.removeprefix(_BOM).lstrip()
    if not body.startswith(b"<"):
        return _parse_text(data)
    try:
        return _XmlReader(len(data), data.count(b"\n", 0, len(data) - len(body))).parse(body)
    except Unreadable as error:
        if error.code != "entities" and _HTML.search(body[:1024]):
            text = "it is an HTML page, probably the server's error or login page"
            raise Unreadable("html-page", text) from None
        raise


def _parse_text(data: bytes) -> Document:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable("not-utf8", "it is not UTF-8 text", line) from None
    lines = enumerate(map(str.strip, io.StringIO(text, newline=None)), 1)
    return Document("text", [Item(line, number) for number, line in lines if line], len(data))


class _XmlReader:
    def __init__(self, size: int, skipped_lines: int) -> None:
        self._document = Document("urlset", [], size)
        self._skipped_lines = skipped_lines
        self._depth = self._line = 0
        self._tags: dict[str, str] = {}
        self._builder = TreeBuilder()
        self._parser = expat.ParserCreate(namespace_separator="}")

    def parse(self, data: bytes) -> Document:
        parser = self._parser
        parser.buffer_text = True
        parser.XmlDeclHandler = self._declaration
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._entity
        parser.CommentHandler = self._comment
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._data
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            text = f"its XML is malformed: {expat.ErrorString(error.code)}"
            raise Unreadable("malformed-xml", text, error.lineno + self._skipped_lines) from None
        except (ValueError, LookupError):
            raise Unreadable("not-utf8", "it declares an encoding other than UTF-8") from None
        finally:
            # The parser and its handlers hold each other, and with them a whole file's entries.
            del self._parser
        return self._document

    def _declaration(self, version: str, encoding: str | None, standalone: int) -> None:
        self._document = self._document._replace(encoding=(encoding or "utf-8").lower())

    def _entity(self, *_: object) -> None:
        raise Unreadable("entities", "it uses XML entities, which are never expanded")

    def _comment(self, text: str) -> None:
        if text.strip() == THEME_COMMENT:
            self._document = self._document._replace(for_theme=True)
        elif not self._depth and (record := Record.parse(f"<!--{text}-->".encode())):
            self._document = self._document._replace(record=record)

    def _tag(self, name: str) -> str:
        if name not in self._tags:
            self._tags[name] = f"{{{name}" if "}" in name else name
        return self._tags[name]

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth == 1:
            namespace, _, root = name.rpartition("}")
            if root not in ("urlset", "sitemapindex"):
                text = f"its root element is <{root}>, not <urlset> or <sitemapindex>"
                raise Unreadable("not-a-sitemap", text)
            kind: Literal["urlset", "sitemapindex"] = (
                "urlset" if root == "urlset" else "sitemapindex"
            )
            self._document = self._document._replace(kind=kind, namespace=namespace)
            return
        if self._depth == 2:
            self._builder = TreeBuilder()
            self._line = self._parser.CurrentLineNumber + self._skipped_lines
        elif self._depth > _MAX_DEPTH:
            raise Unreadable("not-a-sitemap", "its elements nest deeper than any sitemap's")
        self._builder.start(self._tag(name), {self._tag(k): v for k, v in attributes.items()})

    def _data(self, text: str) -> None:
        if self._depth > 1:
            self._builder.data(text)

    def _end(self, name: str) -> None:
        self._depth -= 1
        if self._depth:
            element = self._builder.end(self._tag(name))
            opening, _, local = element.tag.rpartition("}")
            if self._depth == 1 and local in ("url", "sitemap"):
                loc = _text(element, opening, "loc") or ""
                self._document.items.append(Item(loc, self._line, element))
