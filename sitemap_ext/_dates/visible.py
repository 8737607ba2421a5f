"""Extract what readers see on a page: the text, links and images of its main content."""

from collections.abc import Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitemap_ext._generators.markup import MAIN_CONTENT, MAIN_CONTENT_CLUES, NOT_CONTENT

_LINKING = "a[href], area[href], img, iframe, video, audio, source[src], embed, object"
_TARGET_ATTRIBUTES = ("href", "data-src", "src", "data", "srcset", "poster")


class Image(NamedTuple):
    source: str
    alternative: str


class Visible(NamedTuple):
    """The parts of a page that a fingerprint covers. URLs are as the page spells them."""

    text: str = ""
    #: The text of each preformatted block, in which white space counts.
    preformatted: Sequence[str] = ()
    #: The targets of links, and the sources of videos and frames.
    links: Sequence[str] = ()
    images: Sequence[Image] = ()
    #: One character for each box in a task list: x if it is ticked, else a space.
    ticks: str = ""


def read_visible(html: bytes, ignored: Sequence[str] = ()) -> Visible:
    """Read a page's main content, without the elements that match the `ignored` selectors."""
    # A selector of the user's may name any ancestor of the main content.
    main = None if ignored else _main_content_quickly(html)
    if main is None:
        tree = LexborHTMLParser(html, encoding=True)
        for selector in ignored:
            _remove(tree.css(selector))
        main = _main_content(tree)
    if main is None:
        return Visible()
    _remove([node for node in main.css(NOT_CONTENT) if node != main])
    links, images = [], []
    for node in main.css(_LINKING):
        target = _target(node)
        if node.tag == "img":
            images.append(Image(target, _alternative(node)))
        elif node.tag != "a" or _is_real_link(node, target):
            links.append(target)
    boxes = main.css("li input[type=checkbox][disabled]")
    return Visible(
        main.text(),
        [node.text() for node in main.css("pre")],
        links,
        images,
        "".join("x" if "checked" in node.attrs else " " for node in boxes),
    )


def _remove(nodes: Sequence[LexborNode]) -> None:
    # Children go before their parents. A node that matches two selectors is in the list twice.
    for node in reversed({node.mem_id: node for node in nodes}.values()):
        if node.tag != "html":
            node.remove()


def _main_content_quickly(html: bytes) -> LexborNode | None:
    """Find the main content without parsing the navigation before it, which is most of a page.

    Return None if there is any doubt.
    """
    head_end = html.find(b"</head>")
    for selector, clues in MAIN_CONTENT_CLUES.items() if head_end > 0 else ():
        found = (at for clue in clues if (at := html.find(clue, head_end)) > 0)
        if (position := next(found, None)) is None:
            continue
        start = html.rfind(b"<", 0, position)
        for opening, closing in ((b"<!--", b"-->"), (b"<script", b"</script")):
            if (last := html.rfind(opening, head_end, position)) > 0:
                if html.find(closing, last, start) < 0:
                    return None
        # The head stays, because it gives the encoding.
        part = html[:head_end] + b"</head><body>" + html[start:]
        matches = LexborHTMLParser(part, encoding=True).css(selector)
        return matches[0] if len(matches) == 1 else None
    return None


def _main_content(tree: LexborHTMLParser) -> LexborNode | None:
    for selector in MAIN_CONTENT:
        # A list of posts can have several articles. None of them is the whole content.
        if (node := tree.css_first(selector)) and (selector != "article" or _is_alone(tree, node)):
            return node
    return None


def _is_alone(tree: LexborHTMLParser, article: LexborNode) -> bool:
    return len(tree.css("article")) == len(article.css("article"))


def _target(node: LexborNode) -> str:
    attributes = node.attributes
    values = (attributes.get(name) for name in _TARGET_ATTRIBUTES)
    return next(filter(None, values), "").strip()


def _alternative(image: LexborNode) -> str:
    return "".join((image.attrs.get("alt") or "").split())


def _is_real_link(link: LexborNode, target: str) -> bool:
    """Tell an author's link from those that tools add to headings, code lines and images."""
    if not target.startswith("#"):
        image = link.css_first("img")
        return bool(link.text().strip()) or (image is not None and _target(image) != target)
    in_heading = link.parent is not None and link.parent.tag in ("h1", "h2", "h3", "h4", "h5", "h6")
    return not in_heading and bool(link.text().strip())
