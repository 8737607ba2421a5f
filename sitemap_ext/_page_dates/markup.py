"""Put a date into one page's HTML, or take it out again. This module does no I/O."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sitemap_ext._html.edit import CannotEdit, Editor, Splice, Tag
from sitemap_ext._page_dates.phrase import Range, phrase_around, with_empty_wrappers
from sitemap_ext._page_dates.placeholders import (
    ISO,
    PLAIN,
    TEXT,
    THEME,
    Placeholder,
    as_json,
    find_placeholders,
    placeholder,
)
from sitemap_ext._page_dates.themes import ADDED, MARK, ThemeDate, ThemeLayout

_PROPERTY = b"article:modified_time"
_OUR_TAG = re.compile(rb'<meta property="%s" content="[\dTZ:-]+"(?: /)?>' % _PROPERTY)
_JSON_LD = b'{"@context":"https://schema.org","@type":"WebPage","dateModified":"%s"}'
#: Stands in a page from which a later run cannot tell what the template wrote.
_FINAL = b"<!--sitemap-ext: render this page again to change its date-->"
_KEY_BEFORE = re.compile(rb'(?:(,)\s*)?"[^"]*"\s*:\s*"\Z')
_COMMA_AFTER = re.compile(rb'"(\s*,)?')


class PageDate(NamedTuple):
    #: As the sitemap has it.
    iso: str
    #: As readers see it.
    text: str


class Wanted(NamedTuple):
    """What a page should say. With the defaults, it has no date."""

    date: PageDate | None = None
    is_shown: bool = False
    #: "Last updated" in the page's language, and what goes between that and the date.
    label: tuple[str, str] = ("", "")
    #: Returns the date of the page that a code names.
    date_of: Callable[[str], PageDate | None] = lambda code: None


def can_date_again(stored: bytes) -> bool:
    """Tell whether a page has a date, and all that a later run needs to change it."""
    return MARK in stored and _FINAL not in stored


class DateEditor:
    """A page as its generator rendered it, without the dates of earlier runs.

    `code` names the page in a placeholder. Call `without_date` or `dated`, and only once.
    """

    def __init__(self, stored: bytes, code: str) -> None:
        self._editor = editor = Editor(stored)
        self._found = list(find_placeholders(editor.data, is_utf_8=editor.is_utf_8))
        # Only these pages can have marks, and the others need no search of the whole page.
        is_dated = editor.data.find(_PROPERTY, 0, editor.head_end) >= 0
        if (is_dated or self._found) and (undo := list(self._undo())):
            editor.apply(undo)
            self._found = list(find_placeholders(editor.data, is_utf_8=editor.is_utf_8))
        self._in_text = {
            each
            for each in self._found
            if not (each.escape or editor.tag_at(each.start) or editor.raw_text_at(each.start))
        }
        self._own_codes = {TEXT, ISO, PLAIN, THEME}
        # In a list of pages with their dates, this page is only one more item.
        if {each.code for each in self._found} <= {*self._own_codes, code}:
            self._own_codes.add(code)
        self._changes: list[Splice] = []
        self._is_final = False
        #: True if the page had a modification time from another tool, which ours has replaced.
        self.had_other_tag = False

    def _undo(self) -> Iterator[Splice]:
        editor = self._editor
        for tag in editor.select(f"[{MARK.decode()}]"):
            if (value := tag.value(MARK)) == b"hidden":
                attributes = filter(None, map(tag.attributes.get, (MARK, b"style")))
                yield from (Splice(*each.span()) for each in attributes)
            elif (end_tag := editor.end_tag(tag)) is None:
                continue
            elif value == b"words":
                yield from (Splice(tag.start, tag.end), Splice(*end_tag))
            else:
                was = placeholder(value.decode()).encode() if value.isdigit() else b""
                yield Splice(tag.start, end_tag[1], was)

    def without_date(self) -> bytes:
        """Return the page without its placeholders and their words, and otherwise as it is."""
        for found in self._found:
            self._fill(found, None)
        return self._editor.result(self._changes)

    def dated(self, wanted: Wanted) -> bytes:
        """Return the page with its date in the head, and once in the text. Raises CannotEdit."""
        editor = self._editor
        if b"\0" in editor.data[:1024]:
            raise CannotEdit("it has null bytes, as UTF-16 without a BOM does")
        self._show(wanted)
        added = self._head_tags(wanted.date)
        if wanted.date and self._is_final and _FINAL not in editor.data:
            added = _FINAL + added
        if added:
            self._changes.insert(0, Splice(editor.head_end, editor.head_end, added))
        return editor.result(self._changes)

    def _show(self, wanted: Wanted) -> None:
        """Give each placeholder its date. Then make sure that readers see the page's own once."""
        layout = ThemeLayout(self._editor)
        material = layout.material_date()
        shown = wanted.date if wanted.is_shown else None
        # The theme's own date gives way to one that the site's template prints.
        for_theme = None if any(f.code in (TEXT, ISO, PLAIN) for f in self._in_text) else shown
        is_in_theme = False
        for found in self._found:
            is_visible = found in self._in_text
            if found.code.startswith(THEME) and material and _holds(material.whole, found):
                continue
            if found.code not in self._own_codes:
                self._fill(found, wanted.date_of(found.code))
            elif found.code.startswith(THEME) and is_visible:
                self._fill(found, for_theme)
                is_in_theme = True
            else:
                self._fill(found, shown if is_visible or found.code != ISO else wanted.date)

        for_theme = None if is_in_theme else for_theme
        if material:
            by_template = (f for f in self._in_text if not f.code.startswith(THEME))
            if not (shown and any(_holds(material.whole, each) for each in by_template)):
                self._take_place(material, for_theme, b"")
        elif not is_in_theme and (sphinx := layout.sphinx_date()):
            if not any(_holds(sphinx.whole, each) for each in self._in_text):
                self._take_place(sphinx, for_theme, self._editor.text("".join(wanted.label)))
        elif for_theme:
            self._changes += layout.add_date(wanted.label, self._element(for_theme, b""))

    def _take_place(self, theme: ThemeDate, date: PageDate | None, label: bytes) -> None:
        """Put a date where the theme has its own, or remove the theme's."""
        if date is None:
            self._remove(with_empty_wrappers(self._editor, theme.whole))
            return
        new = self._element(date, THEME.encode())
        new = b'<span %s="words">%s%s</span>' % (MARK, label, new) if label else new
        self._changes.append(Splice(*theme.text, new))

    def _element(self, date: PageDate, code: bytes, *, is_in_time: bool = False) -> bytes:
        text = self._editor.text(date.iso if code == ISO.encode() else date.text)
        mark = b' %s="%s"' % (MARK, code) if code else b""
        if is_in_time:
            return b"<span%s>%s</span>" % (mark, text)
        return b'<time datetime="%s"%s>%s</time>' % (date.iso.encode(), mark, text)

    def _remove(self, part: Range) -> None:
        self._is_final = True
        self._changes.append(Splice(*part))

    def _fill(self, found: Placeholder, date: PageDate | None) -> None:
        """Replace a placeholder with a date. Without one, remove it and the words around it."""
        editor, span = self._editor, (found.start, found.end)
        if found not in self._in_text:
            self._fill_value(found, date)
            return
        has_words, past_tags = found.code in self._own_codes, not found.code.startswith(THEME)
        words = phrase_around(editor, span, past_tags=past_tags) if has_words else span
        if date is None:
            self._remove(with_empty_wrappers(editor, words) if has_words else words)
        elif found.code == PLAIN:
            self._fill_value(found, date)
        else:
            # In some languages a date ends with a full stop, as the theme's sentence does.
            if editor.data.startswith(b".", found.end):
                date = date._replace(text=date.text.removesuffix("."))
            parent = editor.tag_at(editor.data.rfind(b">", 0, found.start))
            is_in_time = parent is not None and parent.name == b"time"
            new = self._element(date, found.code.encode(), is_in_time=is_in_time)
            if words == span:
                self._changes.append(Splice(*span, new))
            else:
                opening = Splice(words[0], words[0], b'<span %s="words">' % MARK)
                self._changes += (
                    opening,
                    Splice(*span, new),
                    Splice(words[1], words[1], b"</span>"),
                )

    def _fill_value(self, found: Placeholder, date: PageDate | None) -> None:
        """Replace a placeholder where no element can stand, as in an attribute or a script."""
        editor = self._editor
        self._is_final = True
        raw_text = editor.raw_text_at(found.start)
        is_script = bool(raw_text and (raw_text[1] or b"").lower() == b"script")
        tag = None if raw_text else editor.tag_at(found.start)
        if date is None:
            if raw_text and is_script and b"json" in raw_text[0].partition(b">")[0]:
                self._remove(self._json_member(found))
            else:
                is_meta = tag is not None and tag.name == b"meta"
                self._remove((tag.start, tag.end) if tag and is_meta else (found.start, found.end))
            return
        escape = found.escape or (as_json if is_script else editor.text)
        new = escape(date.iso if found.code == ISO else date.text)
        if tag and _is_unquoted(tag, found.start):
            new = re.sub(rb"[\s=`]", lambda match: b"&#%d;" % match[0][0], new)
        self._changes.append(Splice(found.start, found.end, new))

    def _json_member(self, found: Placeholder) -> Range:
        """Return the range of `"name": "date"` with one comma, so that the rest stays valid."""
        data = self._editor.data
        before = _KEY_BEFORE.search(data, max(found.start - 200, 0), found.start)
        after = _COMMA_AFTER.match(data, found.end)
        if not (before and after):
            return found.start, found.end
        # The member before this one may have taken the comma between them.
        has_comma = before[1] and not any(
            c.start <= before.start() < c.end for c in self._changes[-1:]
        )
        return before.start(), found.end + 1 if has_comma else after.end()

    def _head_tags(self, date: PageDate | None) -> bytes:
        """Remove the page's modification times, and return the tags that take their place."""
        editor = self._editor
        past_strays = editor.data[editor.head_end : editor.head_end + 6].lower() != b"</head"
        lowered = (editor.data if past_strays else editor.data[: editor.head_end]).lower()
        for tag in editor.head_tags(lowered, _PROPERTY, past_strays=past_strays):
            if _PROPERTY in (tag.value(b"property").lower(), tag.value(b"name").lower()):
                is_ours = bool(_OUR_TAG.fullmatch(editor.data, tag.start, tag.end))
                is_templates = any(tag.start < each.start < tag.end for each in self._found)
                self.had_other_tag |= bool(date) and not (is_ours or is_templates)
                if date or is_ours:
                    self._changes.append(Splice(tag.start, tag.end))
        if date is None:
            return b""
        iso = date.iso.encode()
        tags = editor.void_tag(b'meta property="%s" content="%s"' % (_PROPERTY, iso))
        if not self._has_date_in_json_ld():
            tags += b'<script type="application/ld+json" %s>%s</script>' % (ADDED, _JSON_LD % iso)
        return tags

    def _has_date_in_json_ld(self) -> bool:
        editor = self._editor
        # The plus of "ld+json" is rare, and one byte is found many times faster than a word.
        start = editor.data.find(b"+")
        while start >= 0 and (found := editor.data.find(b'"dateModified"', start)) >= 0:
            script = editor.raw_text_at(found)
            if script and b"ld+json" in script[0].partition(b">")[0].lower():
                return True
            start = script.end() if script else found + 1
        return False


def _holds(part: Range, found: Placeholder) -> bool:
    return part[0] <= found.start < part[1]


def _is_unquoted(tag: Tag, position: int) -> bool:
    values = (each for each in tag.attributes.values() if each.start(3) <= position < each.end(3))
    return any(each[3][:1] not in b"\"'" for each in values)
