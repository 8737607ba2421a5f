"""What a template is given in place of a date, which is known only once the page is rendered.

A placeholder is a run of Unicode's invisible characters. So a copy that is made during the build,
such as a PDF, shows nothing for it, and filters such as `upper` and `escape` leave it as it is.
It spells a code of the digits 0 to 3: its kind, and then perhaps the id of a page.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

#: The kinds: `sitemap_lastmod`, `sitemap_lastmod_iso`, `date_placeholder`, and a theme's own date.
TEXT, ISO, PLAIN, THEME = "0", "1", "2", "3"

_START = "\N{INVISIBLE PLUS}\N{INVISIBLE SEPARATOR}"
_DIGITS = "\N{WORD JOINER}\N{FUNCTION APPLICATION}\N{INVISIBLE TIMES}\N{INVISIBLE SEPARATOR}"
_HIDE = str.maketrans("0123", _DIGITS)
_BASE_4 = str.maketrans({f"{n:x}": f"{n // 4}{n % 4}" for n in range(16)})


def placeholder(code: str) -> str:
    return _START + code.translate(_HIDE)


@lru_cache(maxsize=65536)
def theme_code(path: str) -> str:
    """Return the code for a page's date that is valid on every page, and in every build."""
    digest = hashlib.blake2s(path.encode(errors="replace"), digest_size=6).hexdigest()
    return THEME + digest.translate(_BASE_4)


def as_json(text: str) -> bytes:
    """Escape a text for a string in JSON or JavaScript, so that it is safe in HTML too."""
    return re.sub(r"""[<>&'`$]|\\\"""", _json_escape, json.dumps(text)[1:-1]).encode()


def _json_escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0][-1]):04x}"


def _as_url(text: str) -> bytes:
    return quote(text, safe="").encode()


class _Spelling:
    """One way in which a placeholder can reach a file."""

    def __init__(self, encode: Callable[[str], bytes], clue: bytes, *, is_escaped: bool) -> None:
        self.escape = encode if is_escaped else None
        #: A byte of every such placeholder. One byte is found many times faster than a word.
        self.clue = clue
        self.start = encode(_START)
        self.digits = {encode(each): str(number) for number, each in enumerate(_DIGITS)}
        self.digit = b"|".join(map(re.escape, self.digits))
        self.run = b"%s(?:%s)*+" % (re.escape(self.start), self.digit)


_SPELLINGS = (
    _Spelling(str.encode, b"\xa4", is_escaped=False),
    _Spelling(as_json, b"\\", is_escaped=True),
    _Spelling(_as_url, b"%", is_escaped=True),
)
#: Sphinx writes these if the page's encoding lacks the characters.
_REFERENCES = _Spelling(lambda t: t.encode("ascii", "xmlcharrefreplace"), b"#", is_escaped=False)


class Placeholder(NamedTuple):
    start: int
    end: int
    #: A filter may have cut it short.
    code: str
    #: Set if a filter such as `tojson` has escaped the placeholder. It escapes the date alike.
    escape: Callable[[str], bytes] | None


def find_placeholders(data: bytes, *, is_utf_8: bool) -> Iterator[Placeholder]:
    for spelling in _SPELLINGS if is_utf_8 else (*_SPELLINGS, _REFERENCES):
        clue, size = data.find(spelling.clue), len(spelling.start)
        if clue >= 0 and (first := data.find(spelling.start, max(clue - size, 0))) >= 0:
            for run in re.compile(spelling.run).finditer(data, first):
                digits = re.findall(spelling.digit, run[0][size:])
                code = "".join(map(spelling.digits.__getitem__, digits))
                yield Placeholder(*run.span(), code, spelling.escape)
