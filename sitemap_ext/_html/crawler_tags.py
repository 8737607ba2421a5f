"""Set the canonical and robots tags of a built page, in a way that a later run can undo."""

import re
from collections.abc import Callable, Iterator
from html import escape, unescape

from sitemap_ext._html.edit import CannotEdit, Editor, Splice, Tag
from sitemap_ext._html.head import Head, parse, parse_page

#: A tag that `index` added has the first attribute. One whose URL it replaced keeps the old URL in
#: the second. Deployed pages hold both, so their meaning must not change.
ADDED, WAS = b"data-sitemap-ext", b"data-sitemap-ext-was"
_TITLE = re.compile(rb"<title>\s*([^<\s&])")
_SIMPLE_URL = re.compile(rb"https?://[!-%(-~]*")
#: A page below this size may be a stub that redirects with a script.
_SMALL_PAGE = 8192
#: Signs of noindex, of a redirect, and of an encoding in which ASCII bytes can mean other text.
_NEEDS_A_PARSER = (b"robots", b"googlebot", b"refresh", b"\x1b")


class EditablePage(Editor):
    """A page as its generator built it, without the canonical and robots tags of earlier runs.

    Each run first undoes the earlier edits, from the page alone, so its result depends only on
    what the generator built. On a page that has anything unusual, a parser checks the result.
    """

    def __init__(self, stored: bytes, *, undo_edits: bool = True) -> None:
        super().__init__(stored)
        tags = self._scan()
        if undo_edits and (undo := [change for tag in tags for change in _undo(tag)]):
            self.apply(undo)
            tags = self._scan(body_is_plain=self._body_is_plain)
        self._canonicals = [tag for tag in tags if _is_canonical(tag)]
        simple = self._simple_head()
        self._is_simple = simple is not None
        self.head = simple or parse_page(self.data)[0]

    def edited(self, canonical: str | None = None, *, noindex: bool = False) -> bytes:
        """Return the page with this canonical, and with noindex if asked. Raises CannotEdit."""
        changes, new_tags = [], []
        if canonical:
            url = _quoted(canonical)
            for tag in self._canonicals:
                if tag.value(b"href") != url[1:-1]:
                    start = tag.attributes[b"href"].start(3)
                    changes.append(Splice(start, start, b"%s %s=" % (url, WAS)))
            if not self._has_canonical_in_head():
                new_tags.append(b'link rel="canonical" href=' + url)
        if noindex and not self.head.noindex:
            new_tags.append(b'meta name="robots" content="noindex"')
        for content in new_tags:
            added = self.void_tag(b'%s %s="added"' % (content, ADDED))
            changes.append(Splice(self.head_end, self.head_end, added))
        data = self._changed(changes)
        if (canonical or noindex) and not self._is_simple:
            self._verify(data, canonical, noindex, len(changes))
        return self._encoded(data)

    def restyled(self, restyle: Callable[[str], str]) -> bytes:
        """Return the page with `restyle(url)` in each canonical tag, as if it was built so."""
        changes = []
        for tag in self._canonicals:
            url = unescape(tag.value(b"href").decode(errors="replace"))
            if "\N{REPLACEMENT CHARACTER}" not in url and (new := restyle(url)) != url:
                changes.append(Splice(*tag.attributes[b"href"].span(3), _quoted(new)))
        return self.result(changes)

    def _scan(self, *, body_is_plain: bool = False) -> list[Tag]:
        """Return the tags that may be a canonical or may be ours."""
        end = self.head_end
        self._lowered = lowered = (self.data[:end] if body_is_plain else self.data).lower()
        #: True if no tag after the head can say anything to a crawler.
        self._body_is_plain: bool = lowered.rfind(b"<meta", end) < 0 and (
            lowered.rfind(b"canonical", end) < 0 or lowered.rfind(b"<link", end) < 0
        )
        return self.head_tags(lowered, b"canonical", ADDED, past_strays=not self._body_is_plain)

    def _simple_head(self) -> Head | None:
        """Return what the page says if that is only a title and canonicals, as on most pages.

        Such a page needs no parser, which would take longer than all other work on it. Only the
        first character of the title is kept.
        """
        head = self._lowered[: self.head_end]
        urls = [tag.value(b"href") for tag in self._canonicals]
        title = _TITLE.search(head)
        if (
            title is None
            or (len(self.data) < _SMALL_PAGE and b"location" in self.data)
            or any(map(head.__contains__, _NEEDS_A_PARSER))
            or head.count(b"canonical") != len(urls)
            or not all(map(_SIMPLE_URL.fullmatch, urls))
            or not self._body_is_plain
        ):
            return None
        return Head(title[1].decode("latin-1"), canonicals=tuple(url.decode() for url in urls))

    def _has_canonical_in_head(self) -> bool:
        if any(tag.start < self.head_end for tag in self._canonicals):
            return True
        return bool(self._canonicals and parse(self.data).css("head > link[rel~=canonical i]"))

    def _verify(self, data: bytes, canonical: str | None, noindex: bool, marks: int) -> None:
        """Raise CannotEdit unless a parser sees each edit as a real tag, with the wanted effect."""
        head, tree = parse_page(data)
        if (
            len(tree.css(f"[{ADDED.decode()}], [{WAS.decode()}]")) != marks
            or (canonical and set(head.canonicals) != {canonical})
            or head.noindex != (noindex or self.head.noindex)
        ):
            raise CannotEdit("its HTML is too unusual to tell where its head's tags are")


def _quoted(url: str) -> bytes:
    return f'"{escape(url)}"'.encode("ascii", "xmlcharrefreplace")


def _is_canonical(tag: Tag) -> bool:
    href = tag.attributes.get(b"href")
    has_url = tag.name == b"link" and href is not None and bool(href[3])
    return has_url and b"canonical" in tag.value(b"rel").lower().split()


def _undo(tag: Tag) -> Iterator[Splice]:
    if ADDED in tag.attributes:
        yield Splice(tag.start, tag.end)
    elif (was := tag.attributes.get(WAS)) and _is_canonical(tag):
        yield Splice(*tag.attributes[b"href"].span(3), was[3] or b'""')
        yield Splice(*was.span())
