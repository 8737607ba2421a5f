"""Read what a rendered page says about itself."""

import re
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

_REFRESH = re.compile(r"\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_DIRECTIVE = re.compile(r"(?:^|[,;\s])(?<!:\s)(?:noindex|none)(?:$|[,;\s])", re.I)
_HEAD_TAG_END = re.compile(rb"""(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_HEAD_END = re.compile(rb"</head", re.I)
#: Searching is most of the cost of reading a page. With these letters made equal, one search finds
#: <meta, <link and <base in any case. Finding another tag as well, such as <mask, does no harm.
_FOLD = bytes.maketrans(b"mlbMLBeiakEIAKtnsTNS", b"mmmmmmeeeeeeeetttttt")
_HEAD_TAGS = "title, base, meta, link[rel~=canonical i], link[hreflang], frame[src]"
_SCRIPT_REDIRECT = re.compile(
    r"""\blocation(?:\.(?:replace|assign)\s*\(|(?:\.href)?\s*=)\s*["'`]([^"'`$]+)"""
)
_CONDITION = re.compile(r"\b(?:if|function|switch)\b|=>|&&")
_REDIRECT_WORDS = re.compile(r"redirect|moved", re.I)
#: A redirect stub has no theme around it, and at most a sentence of text.
_STUB_BYTES = 4096
_STUB_CHARACTERS = 200


class Head(Struct, frozen=True):
    """A page's metadata. Its URLs are as they were written, so they may be relative."""

    title: str = ""
    description: str = ""
    language: str = ""
    noindex: bool = False
    #: The target of a refresh tag, or of a script in a page that does nothing else.
    refresh: str | None = None
    canonicals: tuple[str, ...] = ()
    #: hreflang and href.
    alternates: tuple[tuple[str, str], ...] = ()
    base: str = ""
    #: True if the page asks to be kept out of Google News only.
    news_noindex: bool = False
    #: The pages that a frameset shows.
    frames: tuple[str, ...] = ()


def parse(data: bytes) -> LexborHTMLParser:
    return LexborHTMLParser(data, encoding=True)


def attribute(node: LexborNode, name: str) -> str:
    return (node.attrs.get(name) or "").strip()


def head_part(data: bytes) -> bytes:
    """Return the start of a page, up to the last tag that `read_head` looks at.

    That is the head, unless the author put a meta tag into the text, where crawlers obey it too.
    """
    if _may_be_script_stub(data):
        return data
    folded = data.translate(_FOLD)
    last = max(folded.rfind(b"<meta".translate(_FOLD)), folded.rfind(b"</title".translate(_FOLD)))
    head_end = _HEAD_END.search(data)
    end = _HEAD_TAG_END.match(data, max(last, head_end.start() if head_end else 0))
    # A frameset takes the place of the body, so it can only come right after the head.
    if last < 0 or end is None or b"<frameset" in data[: end.end() + _STUB_BYTES].lower():
        return data
    return data[: end.end()]


def _may_be_script_stub(data: bytes) -> bool:
    return len(data) <= _STUB_BYTES and b"location" in data


def read_head(tree: LexborHTMLParser) -> Head:
    title = description = base = ""
    noindex, news_noindex, refresh = False, False, None
    canonicals: list[str] = []
    strays: list[str] = []
    alternates, frames = [], []
    for node in tree.css(_HEAD_TAGS):
        tag, parent = node.tag, node.parent.tag if node.parent else None
        if tag == "meta":
            name = (attribute(node, "name") or attribute(node, "property")).lower()
            if name in ("robots", "googlebot"):
                noindex = noindex or bool(_DIRECTIVE.search(attribute(node, "content")))
            elif name == "googlebot-news":
                news_noindex = news_noindex or bool(_DIRECTIVE.search(attribute(node, "content")))
            elif name == "description" or (name == "og:description" and not description):
                # MkDocs' own themes write "None" for a site without a description.
                if (content := attribute(node, "content")) not in ("", "None"):
                    description = content
            elif attribute(node, "http-equiv").lower() == "refresh":
                if match := _REFRESH.match(attribute(node, "content")):
                    refresh = refresh or match[1].strip()
        elif tag == "link":
            relations, href = attribute(node, "rel").lower().split(), attribute(node, "href")
            if "canonical" in relations and href:
                (canonicals if parent == "head" else strays).append(href)
            elif "alternate" in relations and href and "xml" not in attribute(node, "type"):
                alternates.append((attribute(node, "hreflang"), href))
        elif tag == "frame":
            frames.append(attribute(node, "src"))
        elif tag == "base":
            base = base or attribute(node, "href")
        elif parent not in ("svg", "symbol", "g", "path"):
            title = title or " ".join(node.text().split())
    language = attribute(tree.root, "lang") if tree.root else ""
    # A stray element ends the head early, so a canonical after it still counts if it is alone.
    named = tuple(canonicals or strays[:1])
    return Head(
        title,
        description,
        language,
        noindex,
        refresh,
        named,
        tuple(alternates),
        base,
        news_noindex,
        tuple(frames),
    )


def _script_redirect(tree: LexborHTMLParser) -> str | None:
    """Return where a page leads if it has no content and a script that always redirects."""
    if tree.body is None or tree.css_first("img, iframe, video, canvas, form, script[src]"):
        return None
    scripts = " ".join(node.text() for node in tree.css("script"))
    body = tree.body.clone()
    body.strip_tags(["script", "style", "noscript"])
    text = " ".join(body.text().split())
    is_empty = not text or (len(text) <= _STUB_CHARACTERS and _REDIRECT_WORDS.search(text))
    match = _SCRIPT_REDIRECT.search(scripts)
    return match[1] if match and is_empty and not _CONDITION.search(scripts) else None


def parse_page(data: bytes, *, whole: bool = False) -> tuple[Head, LexborHTMLParser]:
    """Parse a page. Unless `whole` is set, the tree may hold only the head."""
    tree = parse(data if whole else head_part(data))
    head = read_head(tree)
    if not head.refresh and _may_be_script_stub(data):
        head = replace(head, refresh=_script_redirect(tree))
    return head, tree


def read_page(path: Path, *, whole: bool = False) -> tuple[Head, LexborHTMLParser]:
    return parse_page(path.read_bytes(), whole=whole)
