"""Read the `_redirects` file of Netlify, Cloudflare Pages and GitLab Pages.

The file does not say which host it is for. So a rule counts if any of the three would apply it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitemap_ext._protocol.urls import normalise, origin_of

REDIRECTS_FILE = "_redirects"

_COMMENT = re.compile(r"(?:^|\s)#.*")
_STATUS = re.compile(r"(\d{3})(!?)", re.A)
_PLACEHOLDER = re.compile(r":([A-Za-z]\w*)", re.A)
#: A splat between two slashes, a splat at the end, any other splat, or a placeholder.
_WILDCARD = re.compile(r"(/\*(?=/)|/\*\Z|\*|:[A-Za-z]\w*)", re.A)
#: Matching takes time to the power of the number of splats, and only GitLab allows a second one.
_MAX_SPLATS = 3


class Rule(NamedTuple):
    line: int
    #: A full URL in normal form, which may hold splats and placeholders.
    source: str
    target: str
    status: int
    #: True if the rule applies even where a file exists.
    forced: bool
    #: True if the source has splats or placeholders.
    is_pattern: bool
    #: True if the rule serves another file in a page's place. A pattern that serves the same file
    #: for every URL is only a fallback, and keeps no page alive.
    is_rewrite: bool

    @property
    def is_redirect(self) -> bool:
        return self.status in (301, 302, 303, 307, 308)


class RedirectRules:
    """The rules of one file, for a site at `site_url`."""

    def __init__(self, data: bytes, site_url: str) -> None:
        #: The numbers of the lines that are neither a rule nor a comment.
        self.bad_lines: list[int] = []
        self.rules = list(self._parse(data.decode("utf-8-sig", "replace"), site_url))
        self._exact: dict[str, list[Rule]] = {}
        self._patterns: list[tuple[Rule, re.Pattern[str], list[str]]] = []
        for rule in self.rules:
            if rule.is_pattern:
                self._patterns.append((rule, *_compile(rule.source)))
            else:
                self._exact.setdefault(rule.source.rstrip("/"), []).append(rule)

    def _parse(self, text: str, site_url: str) -> Iterator[Rule]:
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            if words := _COMMENT.sub("", line).split():
                try:
                    yield from filter(None, [_parse_rule(number, words, site_url)])
                except ValueError:
                    self.bad_lines.append(number)

    def match(self, url: str, *, has_file: bool = False) -> Rule | None:
        """Return the first rule for a URL, with the placeholders in its target filled in.

        A final slash makes no difference. Where a file exists, only a forced rule applies.
        """
        url = url.partition("?")[0]
        exact = self._exact.get(url.rstrip("/"), [])
        first = exact[0] if exact else None
        for rule, pattern, names in self._patterns:
            if first and first.line < rule.line:
                break
            if match := pattern.fullmatch(url):
                # Of several splats, the first is the one that the target gets.
                values = dict(reversed(list(zip(names, match.groups(""), strict=True))))
                first = rule._replace(target=_fill(rule.target, values))
                break
        return first if first and (first.forced or not has_file) else None


def _parse_rule(line: int, words: list[str], site_url: str) -> Rule | None:
    """Parse one line. Return None for a rule that applies only to some requests."""
    source, *rest = words
    if rest and "=" in rest[0] and not re.match(r"/|https?://", rest[0]):
        return None  # It needs a query parameter.
    if len(rest) > 1 and _STATUS.fullmatch(rest[0]):
        return None  # It limits access by role, and has no target.
    if not rest or _STATUS.fullmatch(rest[0]) or source.count("*") > _MAX_SPLATS:
        raise ValueError
    target, *options = rest
    status = _STATUS.fullmatch(options[0]) if options else None
    conditions = options[1:] if status else options
    if not all("=" in each for each in conditions):
        raise ValueError
    if any(not each.lower().startswith("sign") for each in conditions):
        return None  # It depends on the visitor's country, language, role or cookies.
    is_url = re.match(r"https?://", source, re.I)
    source = normalise(source if is_url else origin_of(site_url) + source.removeprefix("/"))
    code, forced = (int(status[1]), bool(status[2])) if status else (301, False)
    is_pattern = bool(_WILDCARD.search(_below_host(source)))
    is_rewrite = code == 200 and (not is_pattern or bool(_PLACEHOLDER.search(target)))
    return Rule(line, source, target, code, forced, is_pattern, is_rewrite)


def _below_host(url: str) -> str:
    return url[len(origin_of(url)) - 1 :]


def _compile(source: str) -> tuple[re.Pattern[str], list[str]]:
    """Return the regular expression for a rule's source, and the name of each of its groups."""
    pieces = _WILDCARD.split(_below_host(source).rstrip("/"))
    pattern, names = re.escape(origin_of(source)[:-1]), []
    for literal, wildcard in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        pattern += re.escape(literal)
        if wildcard.startswith(":"):
            pattern += "([^/]+)"
            names.append(wildcard[1:])
        elif wildcard:
            pattern += "(?:/(.*))?" if wildcard.startswith("/") else "(.*)"
            names.append("splat")
    return re.compile(f"{pattern}/?"), names


def _fill(target: str, values: dict[str, str]) -> str:
    """Put the matched values into a target. An empty splat leaves no double slash."""
    if values.get("splat") == "":
        target = target.replace("/:splat/", "/")
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), target)
