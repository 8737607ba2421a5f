"""The index at the root of an assembled site."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element as Parsed

from sitemap_ext._files import writing
from sitemap_ext._messages import Message
from sitemap_ext._protocol.limits import MAX_BYTES, MAX_URLS
from sitemap_ext._protocol.namespaces import NAMESPACES
from sitemap_ext._record import Record
from sitemap_ext._writer.publish import publish
from sitemap_ext._writer.publish.staging import Staging
from sitemap_ext._writer.render.index import index_name
from sitemap_ext._writer.render.theme import HOST_SITEMAP
from sitemap_ext._writer.render.xml import Element, Envelope
from sitemap_ext._writer.spool.split import Series, Sitemap

JOINED = "sitemap-joined"

_PREFIXES = {f"{{{namespace}": prefix for prefix, namespace in NAMESPACES.items()}


class Leftover(NamedTuple):
    """An entry of a sitemap that the index cannot name, because its other entries are repeats."""

    loc: str
    lastmod: str | None
    element: Parsed | None


def write_joined(
    root: Path,
    site_url: str,
    whole: Sequence[Sitemap],
    leftovers: Sequence[Leftover],
    robots: bool | str,
) -> tuple[list[str], list[Message]]:
    """Returns the names in the index. `sitemap.xml` becomes its copy unless it holds entries."""
    index = index_name(HOST_SITEMAP)
    with Staging(root, "sitemap") as staging, writing(root):
        series = Series(staging, Envelope(), MAX_URLS, MAX_BYTES)
        for loc, lastmod, element in leftovers:
            children = _children(element, ("loc", "lastmod")) if element is not None else []
            series.add([loc], [lastmod or ""], [children])
        sitemaps = [*whole, *series.stage(JOINED, ".xml")]
        main, copies = root / HOST_SITEMAP, []
        if not main.exists() or b"sitemapindex" in main.read_bytes():
            copies = [HOST_SITEMAP, f"{HOST_SITEMAP}.gz"][
                : 1 + (root / f"{HOST_SITEMAP}.gz").exists()
            ]
        # The record of a build at the root stays, for its next run and for `check`.
        previous = Record.read(root / index)
        earlier = [path.name for path in root.glob(f"{JOINED}*.xml")]
        messages = publish(
            staging,
            site_url,
            sitemaps,
            index=index,
            copies=copies,
            previous=previous,
            record=previous.without("file", earlier).adding("joined"),
            robots=robots,
        )
    return [sitemap.name for sitemap in sitemaps], list(messages)


def _children(parent: Parsed, skipped: Sequence[str] = (), depth: int = 2) -> list[Element]:
    """The children that belong to the protocol or to an extension that we can declare."""
    own, children = parent.tag.rpartition("}")[0], []
    for child in parent if depth < 5 else ():
        opening, _, name = child.tag.rpartition("}")
        prefix = _PREFIXES.get(opening)
        if (opening == own or (prefix and depth == 2)) and (prefix or name not in skipped):
            content = _children(child, (), depth + 1) or (child.text or "").strip()
            attributes = {key: value for key, value in child.items() if "}" not in key}
            children.append(Element(f"{prefix}:{name}" if prefix else name, content, attributes))
    return children
