"""Find where a page nests its elements so deeply that the parser would spend minutes on it."""

import re
from collections import Counter

#: The parser's time grows with the square of the depth. Browsers stop nesting at 512.
DEEPEST = 2_000

_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][\w-]*+)[^<>]*+(?<!/)>",
    re.I | re.S,
)
#: The end tags of these are optional or do not exist, or the parser does not nest them.
_NEVER_NESTED = frozenset(
    b"a area base br col colgroup dd dt embed hr img input li link meta option p param source "
    b"tbody td th thead tr track wbr".split()
)


def too_deep_at(html: bytes) -> int | None:
    """Return the position of the first tag that lies more than DEEPEST deep, if there is one."""
    if html.count(b"<") - html.count(b"</") <= DEEPEST:
        return None
    stack: list[bytes] = []
    is_open = Counter[bytes]()
    for tag in _TAG.finditer(html):
        if not tag[3] or (name := tag[3].lower()) in _NEVER_NESTED:
            continue
        if not tag[2]:
            stack.append(name)
            is_open[name] += 1
            if len(stack) > DEEPEST:
                return tag.start()
        elif is_open[name]:
            while (closed := stack.pop()) != name:
                is_open[closed] -= 1
            is_open[name] -= 1
    return None
