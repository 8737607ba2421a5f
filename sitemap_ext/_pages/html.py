"""What a rendered page says about itself."""

import re
from pathlib import Path

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

_REFRESH = re.compile(r"\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_DIRECTIVE = re.compile(r"(?:^|[,;\s])(?<!:\s)(?:noindex|none)(?:$|[,;\s])", re.I)
_HEAD_TAG_END = re.compile(rb"""(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")


class Head(Struct, frozen=True):
    """Addresses are as written: possibly relative, to `base` if there is one."""

    title: str = ""
    description: str = ""
    language: str = ""
    noindex: bool = False
    refresh: str | None = None
    canonicals: tuple[str, ...] = ()
    #: hreflang and href.
    alternates: tuple[tuple[str, str], ...] = ()
    base: str = ""


def parse(data: bytes) -> LexborHTMLParser:
    return LexborHTMLParser(data, encoding=True)


def attribute(node: LexborNode, name: str) -> str:
    return (node.attrs.get(name) or "").strip()


def head_part(data: bytes) -> bytes:
    """The start of a page, up to the last tag that `read_head` looks at.

    That is the head, unless the author put a meta tag into the text, where crawlers obey it too.
    """
    lowered = data.lower()
    last = max(lowered.rfind(tag) for tag in (b"<meta", b"<link", b"<base", b"</title"))
    end = _HEAD_TAG_END.match(data, max(last, lowered.find(b"</head"))) if last >= 0 else None
    return data[: end.end()] if end else data


def read_head(tree: LexborHTMLParser) -> Head:
    title = description = base = ""
    noindex, refresh = False, None
    canonicals: list[str] = []
    strays: list[str] = []
    alternates = []
    for node in tree.css("title, base, meta, link[rel~=canonical i], link[hreflang]"):
        tag, parent = node.tag, node.parent.tag if node.parent else None
        if tag == "meta":
            name = (attribute(node, "name") or attribute(node, "property")).lower()
            if name in ("robots", "googlebot"):
                noindex = noindex or bool(_DIRECTIVE.search(attribute(node, "content")))
            elif name == "description" or (name == "og:description" and not description):
                description = attribute(node, "content") or description
            elif attribute(node, "http-equiv").lower() == "refresh":
                if match := _REFRESH.match(attribute(node, "content")):
                    refresh = refresh or match[1].strip()
        elif tag == "link":
            relations, href = attribute(node, "rel").lower().split(), attribute(node, "href")
            if "canonical" in relations and href:
                (canonicals if parent == "head" else strays).append(href)
            elif "alternate" in relations and href and "xml" not in attribute(node, "type"):
                alternates.append((attribute(node, "hreflang"), href))
        elif tag == "base":
            base = base or attribute(node, "href")
        elif parent not in ("svg", "symbol", "g", "path"):
            title = title or " ".join(node.text().split())
    language = attribute(tree.root, "lang") if tree.root else ""
    # A stray element ends the head early, so a canonical after it still counts if it is alone.
    named = tuple(canonicals or strays[:1])
    return Head(title, description, language, noindex, refresh, named, tuple(alternates), base)


def read_page(path: Path, *, whole: bool = False) -> tuple[Head, LexborHTMLParser]:
    data = path.read_bytes()
    tree = parse(data if whole else head_part(data))
    return read_head(tree), tree
