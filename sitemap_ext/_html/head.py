"""Read what a rendered page says about itself."""

import re
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitemap_ext._html.depth import too_deep_at
from sitemap_ext._model import Video
from sitemap_ext._protocol.urls import resolve

_REFRESH = re.compile(r"\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_DIRECTIVE = re.compile(r"(?:^|[,;\s])(?<!:\s)(?:noindex|none)(?:$|[,;\s])", re.I)
#: Matches "googlebot:" at the start of an X-Robots-Tag header, but not "max-snippet:".
_CRAWLER_PREFIX = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:", re.I)
#: A noindex counts if it is addressed to one of these.
_ROBOTS_NAMES = ("robots", "googlebot")
_HEAD_TAG_END = re.compile(rb"""(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_HEAD_END = re.compile(rb"</head", re.I)
_TITLE_END = re.compile(rb"</title", re.I)
#: Finds <meta, <link, <base and <frame. Searching is much of the cost of reading a page, and this
#: takes half the time of the whole words. Finding another tag as well, such as <mask, does no harm.
_HEAD_TAG = re.compile(rb"<[mlbfMLBF][eiarEIAR][tnsaTNSA]")
_DRAWING_TAGS = ("svg", "symbol", "g", "path")
_SCRIPT_REDIRECT = re.compile(
    r"""\blocation(?:\.(?:replace|assign)\s*\(|(?:\.href)?\s*=)[\s\[]*["'`]([^"'`$]+)"""
)
_CONDITION = re.compile(r"\b(?:if|function|switch)\b|=>|&&")
_REDIRECT_WORDS = re.compile(r"redirect|moved|http-equiv", re.I)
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


class Content(Struct, frozen=True):
    """What a page's main content holds. It is read only if an option needs it."""

    heading: str = ""
    images: tuple[str, ...] = ()
    #: These hold only what the elements themselves say.
    videos: tuple[Video, ...] = ()


def parse(data: bytes) -> LexborHTMLParser:
    """Parse a page, as far as its elements are not nested too deeply."""
    return LexborHTMLParser(data[: too_deep_at(data)], encoding=True)


def attribute(node: LexborNode, name: str) -> str:
    return (node.attrs.get(name) or "").strip()


def head_part(data: bytes) -> bytes:
    """Return the start of a page, up to its first title and its last meta, link, base or frame tag.

    That is the head, unless the author put a meta tag into the text, where crawlers obey it too.
    """
    found = [_HEAD_END.search(data), _TITLE_END.search(data), *_HEAD_TAG.finditer(data)]
    starts = [match.start() for match in found if match]
    end = _HEAD_TAG_END.match(data, max(starts)) if starts else None
    return data[: end.end()] if end else data


def read_head(tree: LexborHTMLParser) -> Head:
    # Tags are found by name, because starting the CSS engine costs more than parsing a head.
    description, noindex, news_noindex, refresh = "", False, False, None
    for node in tree.tags("meta"):
        name = (attribute(node, "name") or attribute(node, "property")).lower()
        if name in _ROBOTS_NAMES:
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
    canonicals, alternates = _read_links(tree)
    bases = [href for node in tree.tags("base") if (href := attribute(node, "href"))]
    return Head(
        _title(tree),
        description,
        attribute(tree.root, "lang") if tree.root else "",
        noindex,
        refresh,
        canonicals,
        alternates,
        bases[0] if bases else "",
        news_noindex,
        tuple(attribute(node, "src") for node in tree.tags("frame") if "src" in node.attrs),
    )


def header_says_noindex(value: str) -> bool:
    """Tell whether an X-Robots-Tag header does what noindex in a meta tag does."""
    crawler = _CRAWLER_PREFIX.match(value)
    if crawler and crawler[1].lower() not in _ROBOTS_NAMES:
        return False
    return bool(_DIRECTIVE.search(value[crawler.end() if crawler else 0 :]))


def _parent_tag(node: LexborNode) -> str | None:
    return node.parent.tag if node.parent else None


def _title(tree: LexborHTMLParser) -> str:
    for node in tree.tags("title"):
        if _parent_tag(node) not in _DRAWING_TAGS and (words := node.text().split()):
            return " ".join(words)
    return ""


def _read_links(tree: LexborHTMLParser) -> tuple[tuple[str, ...], tuple[tuple[str, str], ...]]:
    """Return a page's canonicals and its alternates."""
    canonicals: list[str] = []
    strays: list[str] = []
    alternates = []
    for node in tree.tags("link"):
        relations = (node.attrs.get("rel") or "").lower().split()
        if "canonical" in relations and (href := attribute(node, "href")):
            (canonicals if _parent_tag(node) == "head" else strays).append(href)
        elif "alternate" in relations and "hreflang" in node.attrs:
            if (href := attribute(node, "href")) and "xml" not in attribute(node, "type"):
                alternates.append((attribute(node, "hreflang"), href))
    # A stray element ends the head early, so a canonical after it still counts if it is alone.
    return tuple(canonicals or strays[:1]), tuple(alternates)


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
    may_be_stub = len(data) <= _STUB_BYTES and b"location" in data
    part = data if whole or may_be_stub else head_part(data)
    tree = parse(part)
    head = read_head(tree)
    # The first title may be a drawing's, or in a comment, with the page's own after it.
    if not head.title and _TITLE_END.search(data, len(part)):
        return parse_page(data, whole=True)
    if may_be_stub and not head.refresh:
        head = replace(head, refresh=_script_redirect(tree))
    return head, tree


def read_page(path: Path, *, whole: bool = False) -> tuple[Head, LexborHTMLParser]:
    return parse_page(path.read_bytes(), whole=whole)


class HeadUrls(NamedTuple):
    #: The URL that the page's relative links start from.
    base: str
    redirect: str | None
    #: Absolute and normalised.
    canonicals: tuple[str, ...]


def resolve_head_urls(head: Head, url: str) -> HeadUrls:
    """Make the URLs in the head of the page at `url` absolute.

    A refresh that only reloads the page does not count as a redirect.
    """
    base = (resolve(url, head.base) if head.base else None) or url
    redirect = None
    if head.refresh:
        target = resolve(base, head.refresh) or head.refresh
        if target.removesuffix("index.html") != url.removesuffix("index.html"):
            redirect = target
    canonicals = tuple(filter(None, (resolve(base, each) for each in head.canonicals)))
    return HeadUrls(base, redirect, canonicals)
