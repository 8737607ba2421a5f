"""Parse a sitemap, an index, a feed or a list of URLs, whichever tool wrote it."""

import gzip
import io
import re
import zlib
from codecs import BOM_UTF8

from sitemap_ext._site.sitemaps.document import (
    MAX_ENTRIES,
    MAX_VALUE,
    Document,
    Item,
    Unreadable,
    read_limited,
    too_many_entries,
    value_too_long,
)
from sitemap_ext._site.sitemaps.xml import XmlReader

_LEADING_SPACE = re.compile(rb"(?:%s)?(\s*)" % BOM_UTF8)
_HTML = re.compile(rb"<!doctype\s+html|<(?:html|head|body|title|meta|h1)[\s>]", re.I)
_LINE = re.compile(rb"\S[^\n]*")


def looks_like_html(data: bytes) -> bool:
    return bool(_HTML.search(data, 0, 1024))


def parse_sitemap(data: bytes, *, details: bool = True) -> Document:
    """Parse XML or text, compressed or not. Raise Unreadable with the cause if that fails.

    Without `details`, each item has only its URL, its line and its date, which is faster.
    """
    data = decompressed(data)
    if b"\0" in data[:1024]:
        raise Unreadable("not-utf8", "it is not UTF-8 text; it looks like UTF-16 or binary data")
    space = _LEADING_SPACE.match(data)
    assert space
    start = space.end()
    if not data.startswith(b"<", start):
        return _parse_text(data)
    reader = XmlReader(data, start, details)
    try:
        document = reader.parse()
    except Unreadable as error:
        if error.code != "entities" and not reader.knows_root:
            if looks_like_html(data[start : start + 1024]):
                text = "it is an HTML page, probably the server's error or login page"
                raise Unreadable("html-page", text) from None
        raise
    is_late = start > space.start(1) and data[start : start + 6].rstrip() == b"<?xml"
    return document._replace(late_declaration=is_late)


def decompressed(data: bytes) -> bytes:
    """Undo gzip compression, if there is any. Raise Unreadable past MAX_READ."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable("unreadable", f"its gzip data is damaged ({error})") from None


def _parse_text(data: bytes) -> Document:
    lines = data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # This is known at once, and allows for a blank line after each entry.
    if lines.count(b"\n") > 2 * MAX_ENTRIES:
        raise too_many_entries()
    items: list[Item] = []
    number, position = 1, 0
    for match in _LINE.finditer(lines):
        number += lines.count(b"\n", position, match.start())
        position = match.end()
        if position - match.start() > MAX_VALUE:
            raise value_too_long()
        try:
            if loc := match[0].decode().strip():
                items.append(Item(loc, number))
        except UnicodeDecodeError:
            raise Unreadable("not-utf8", "it is not UTF-8 text", number) from None
        if len(items) > MAX_ENTRIES:
            raise too_many_entries()
    return Document("text", items, len(data))
