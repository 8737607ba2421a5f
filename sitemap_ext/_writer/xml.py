"""The XML of sitemaps and indexes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

SITEMAP_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
NAMESPACES = {
    "xhtml": "http://www.w3.org/1999/xhtml",
    "image": "http://www.google.com/schemas/sitemap-image/1.1",
    "video": "http://www.google.com/schemas/sitemap-video/1.1",
    "news": "http://www.google.com/schemas/sitemap-news/0.9",
    "mobile": "http://www.google.com/schemas/sitemap-mobile/1.0",
}
BAIDU_NAMESPACES = {"mobile": "http://www.baidu.com/schemas/sitemap-mobile/1/"}

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"})


class Element(NamedTuple):
    name: str
    content: "str | Sequence[Element]" = ()
    attributes: Mapping[str, str] = {}

    @property
    def prefix(self) -> str:
        return self.name.rpartition(":")[0]


def escape(text: str) -> str:
    return text.translate(_ENTITIES)


class Layout:
    """Writes elements: one entry a line, or indented."""

    def __init__(self, indent: int) -> None:
        self._step = " " * indent
        self._breaks = [f"\n{self._step * depth}" if indent else "" for depth in range(5)]

    def entry(self, name: str, loc: str, lastmod: str | None, children: str = "") -> str:
        """A `url` or `sitemap` element. `loc` is escaped already."""
        outer, inner = self._breaks[1], self._breaks[2]
        dated = f"{inner}<lastmod>{lastmod}</lastmod>" if lastmod else ""
        return f"{self._step}<{name}>{inner}<loc>{loc}</loc>{dated}{children}{outer}</{name}>\n"

    def children(self, elements: Iterable[Element], depth: int = 2) -> str:
        return "".join(self._breaks[depth] + self._element(each, depth) for each in elements)

    def _element(self, element: Element, depth: int) -> str:
        name, content, attributes = element
        tag = name + "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
        if not content:
            return f"<{tag}/>"
        if isinstance(content, str):
            return f"<{tag}>{escape(content)}</{name}>"
        return f"<{tag}>{self.children(content, depth + 1)}{self._breaks[depth]}</{name}>"


class Envelope(NamedTuple):
    """What stands before and after the entries of a file. No root element means a text file."""

    root: str | None = "urlset"
    stylesheet: str | None = None
    comment: str | None = None
    namespaces: Mapping[str, str] = NAMESPACES

    def head(self, prefixes: Iterable[str] = ()) -> bytes:
        if self.root is None:
            return b""
        lines = ['<?xml version="1.0" encoding="UTF-8"?>']
        if self.stylesheet:
            lines.append(f'<?xml-stylesheet type="text/css" href="{escape(self.stylesheet)}"?>')
        if self.comment:
            lines.append(f"<!-- {self.comment} -->")
        declared = "".join(f' xmlns:{p}="{self.namespaces[p]}"' for p in sorted(prefixes))
        lines.append(f'<{self.root} xmlns="{SITEMAP_NAMESPACE}"{declared}>\n')
        return "\n".join(lines).encode()

    def tail(self) -> bytes:
        return f"</{self.root}>\n".encode() if self.root else b""
