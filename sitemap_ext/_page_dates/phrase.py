"""Find the words that make sense only with a date, such as "Last updated on ..."."""

import re

from sitemap_ext._html.edit import Editor

Range = tuple[int, int]

#: How far from the date its words are searched for.
_WINDOW = 400
_INLINE = (b"time", b"span", b"b", b"strong", b"em", b"i", b"small", b"code")
_WRAPPERS = (*_INLINE, b"p", b"div", b"aside")
_END_TAG = re.compile(rb"\s*+</([a-z]+)\s*>", re.I)
_FULL_STOP = r"[.!?](?=\s|<|\Z)|。"
_COLON = "(?::|\N{FULLWIDTH COLON})"
_SEPARATOR = ", | ?(?:[|]|·|•|\N{EN DASH}|—|- |&(?:middot|bull|[mn]dash);)"
_BEFORE = re.compile(rf"(?:{_FULL_STOP})[^\S\n]*|\n\s*|>|(?P<separator>{_SEPARATOR})".encode())
_AFTER = re.compile(rf"{_FULL_STOP}|(?={_SEPARATOR}|\n|<|\Z)".encode())
#: A label such as "Updated:" may have an element or a line of its own.
_LABEL = re.compile(
    rf"<(b|strong|em|i|span)\b[^<>]*>[^<>]*{_COLON}\s*</\1>\s*\Z|{_COLON}\s+\Z".encode()
)
COPYRIGHT = re.compile(r"©|&copy;|&#169;|\(c\)|copyright".encode(), re.I)


def phrase_around(editor: Editor, date: Range, *, past_tags: bool) -> Range:
    """Return the date's part of its sentence. `past_tags` also takes it from around <b>date</b>."""
    data = editor.data
    start, end = _widen(editor, date, _INLINE) if past_tags else date
    window = max(start - _WINDOW, 0)
    label = _LABEL.search(data, window, start) if past_tags else None
    first = label.start() if label else start
    is_element = bool(label and label[1])
    if not is_element and (stops := list(_BEFORE.finditer(data, window, first))):
        first = stops[-1].start() if stops[-1]["separator"] else stops[-1].end()
    stop = _AFTER.search(data, end, end + _WINDOW)
    last = stop.end() if stop and stop.end() < end + _WINDOW else end
    words = data[first:start] + data[end:last]
    return (first, last) if words.strip() and not COPYRIGHT.search(words) else (start, end)


def with_empty_wrappers(editor: Editor, removed: Range) -> Range:
    """Widen a range that will be removed by the elements that would then be empty."""
    return _widen(editor, removed, _WRAPPERS)


def _widen(editor: Editor, inner: Range, names: tuple[bytes, ...]) -> Range:
    start, end = inner
    while (end_tag := _END_TAG.match(editor.data, end)) and end_tag[1].lower() in names:
        tag = editor.tag_at(editor.data.rfind(b">", 0, start))
        if (
            tag is None
            or tag.name != end_tag[1].lower()
            or editor.data[tag.end : start].strip()
            # Scripts and links may rely on such an element.
            or (tag.name not in _INLINE and tag.attributes.keys() & {b"id", b"role"})
        ):
            break
        start, end = tag.start, end_tag.end()
    return start, end
