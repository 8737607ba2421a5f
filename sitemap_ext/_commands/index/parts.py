"""Find and read the sitemaps of the builds that a site was assembled from."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from xml.etree.ElementTree import Element as Parsed

from sitemap_ext._commands.index.site import AssembledSite
from sitemap_ext._protocol.namespaces import NAMESPACES
from sitemap_ext._protocol.times import format_time
from sitemap_ext._protocol.urls import path_of, resolve
from sitemap_ext._record import Record
from sitemap_ext._site.base import WELL_KNOWN
from sitemap_ext._site.built import has_sitemap, index_names
from sitemap_ext._site.sitemaps.reader import (
    Document,
    Item,
    Unreadable,
    parse_sitemap,
    read_limited,
)
from sitemap_ext._site.sitemaps.walk import Fault
from sitemap_ext._site.sources import open_directory
from sitemap_ext._writer.joined import CopiedEntry
from sitemap_ext._writer.render.xml import Element

_PREFIXES = {f"{{{namespace}": prefix for prefix, namespace in NAMESPACES.items()}
_DEEPEST_ELEMENT = 4
_STYLESHEET = re.compile(rb'<\?xml-stylesheet type="text/css" href="([^"]+)"\?>')


@dataclass
class Part:
    """One sitemap that holds entries."""

    #: Its path below the root.
    path: str
    entries: list[CopiedEntry]
    is_news: bool = False
    #: False once an entry has been changed or removed, so that the index cannot name the file.
    is_whole: bool = True
    #: True if an index or robots.txt at the root names it, so that it may list any page.
    from_root: bool = False

    @property
    def folder(self) -> str:
        return self.path[: self.path.rfind("/") + 1]

    def keep(self, entries: list[CopiedEntry]) -> None:
        """Replace the entries, and note it if they differ from the file's."""
        self.is_whole = self.is_whole and entries == self.entries
        self.entries = entries


@dataclass
class PartReader:
    """Reads each sitemap at most once, and follows indexes."""

    site: AssembledSite
    #: Sitemaps that an index names but that are not in the site, as (index, URL).
    unread: list[tuple[str, str]] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)

    def load(self, path: str) -> Document | None:
        """Parse a file of the site. Return None if there is none, and raise if it is damaged."""
        if not self.site.has_file(path):
            return None
        try:
            with (self.site.root / path).open("rb") as file:
                return parse_sitemap(read_limited(file))
        except Unreadable as problem:
            raise Fault(str(self.site.root / path), problem).as_error() from None

    def read_folder(self, folder: str) -> list[Part]:
        """Read the sitemaps of the build in one directory."""

        def locate(index: str, url: str) -> str | None:
            # The build may have been made for another URL, so look for the end of the path.
            inside = self.site.path_of(url)
            segments = path_of(url).split("/")[3:]
            tails = (folder + "/".join(segments[start:]) for start in range(len(segments)))
            candidates = [*filter(lambda p: p.startswith(folder), [inside or ""]), *tails]
            if found := next(filter(self.site.has_file, candidates), None):
                return found
            if inside and inside.startswith(folder):
                raise self.missing(index, url)
            self.unread.append((index, url))
            return None

        names = [n for n in index_names(self.site.root / folder) if self.site.has_file(folder + n)]
        # Crawlers try sitemap.xml even if nothing names it. The other names are a last resort.
        usual = WELL_KNOWN[:1] if names else WELL_KNOWN
        names += [name for name in usual if self.site.has_file(folder + name)][:1]
        return self.read_all([folder + name for name in names], locate)

    def read_all(
        self, paths: Iterable[str], locate: Callable[[str, str], str | None]
    ) -> list[Part]:
        """Read sitemaps and indexes. `locate(index, url)` finds the path of an index's child."""
        parts: list[Part] = []
        for path in paths:
            # A build with the gzip option writes each sitemap twice, and its index names the .gz.
            if f"{path}.gz" not in self._seen or not self._is_ours(path):
                parts += self._read(path, locate)
        return parts

    def _is_ours(self, path: str) -> bool:
        file = self.site.root / path
        return build_record(file.parent).has("file", file.name)

    def _read(self, path: str, locate: Callable[[str, str], str | None]) -> Iterator[Part]:
        if path in self._seen or (document := self.load(path)) is None:
            return
        self._seen.add(path)
        if document.kind == "sitemapindex":
            for item in document.items:
                if child := locate(path, resolve("", item.loc) or item.loc):
                    yield from self._read(child, locate)
        elif not document.for_theme:
            yield Part(path, list(map(_entry, document.items)), document.is_news)

    def missing(self, index: str, url: str) -> Exception:
        """Return the error for an index that names a sitemap which should be there but is not."""
        problem = Unreadable("missing-sitemap", f"it names {url}, which does not exist")
        return Fault(str(self.site.root / index), problem).as_error()


def find_builds(site: AssembledSite, top: str, skipped: Sequence[str] = ()) -> list[str]:
    """Return the directories at and below `top` that have a sitemap, except the root itself.

    A symlink is followed if it stays inside the root and does not lead back to a parent.
    """

    def search(folder: str, parents: tuple[str, ...]) -> Iterator[str]:
        with os.scandir(site.root / folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
        if folder and any(entry.name.endswith((".xml", ".gz", ".txt")) for entry in entries):
            if has_sitemap(site.root / folder):
                yield folder
        for entry in entries:
            child = f"{folder}{entry.name}/"
            if entry.name[0] in "._" or child in skipped:
                continue
            if entry.is_symlink():
                real = site.real_path(child)
                if real and os.path.isdir(entry) and not site.is_excluded(child):
                    here = f"{site.real_path(folder)}/"
                    if not any(each.startswith(f"{real}/") for each in (*parents, here)):
                        yield from search(child, (*parents, here))
            elif entry.is_dir() and os.access(entry, os.R_OK) and not site.is_excluded(child):
                yield from search(child, parents)

    return [] if site.real_path(top) is None else list(search(top, ()))


def move_urls(parts: Sequence[Part], site: AssembledSite, folder: str) -> None:
    """Move the URLs of the build in `folder` from the site URL that it was built for to there."""
    old, new = open_directory(site.root / folder).site_url, site.url_of(folder)

    def move(text: str) -> str:
        return new + text[len(old) :] if text.startswith(old) else text

    def move_element(element: Element) -> Element:
        name, content, attributes = element
        content = move(content) if isinstance(content, str) else list(map(move_element, content))
        return Element(name, content, {key: move(value) for key, value in attributes.items()})

    for part in parts if old != new else ():
        part.keep(
            [
                CopiedEntry(move(loc), lastmod, list(map(move_element, children)))
                for loc, lastmod, children in part.entries
            ]
        )


def build_record(directory: Path) -> Record:
    """Return what sitemap-ext recorded about the build in a directory."""
    record = Record()
    for name in index_names(directory):
        record |= Record.read(directory / name)
    return record


def stylesheet_of(site: AssembledSite, folder: str) -> str | None:
    """Return the stylesheet of the build in a folder, as a link that works from the root."""
    for name in index_names(site.root / folder):
        data = (site.root / folder / name).read_bytes() if site.has_file(folder + name) else b""
        if Record.parse(data).has("build") and (match := _STYLESHEET.search(data)):
            link = unescape(match[1].decode(errors="replace"))
            url = resolve(site.url_of(folder), link) or ""
            if not url.startswith(site.url):
                return url
            if site.file_behind(url):
                return url.removeprefix(site.url)
    return None


def _entry(item: Item) -> CopiedEntry:
    try:
        lastmod = format_time(item.field("lastmod"))
    except ValueError:
        lastmod = ""
    children = [] if item.element is None else _children(item.element)
    return CopiedEntry(resolve("", item.loc) or item.loc, lastmod, children)


def _children(parent: Parsed, depth: int = 2) -> list[Element]:
    """Convert the children that belong to the protocol, or to an extension that we can declare."""
    own, children = parent.tag.rpartition("}")[0], []
    for child in parent if depth <= _DEEPEST_ELEMENT else ():
        namespace, _, name = child.tag.rpartition("}")
        prefix = _PREFIXES.get(namespace)
        is_known = namespace == own or (prefix and depth == 2)
        if is_known and (prefix or name not in ("loc", "lastmod")):
            content = _children(child, depth + 1) or (child.text or "").strip()
            attributes = {key: value for key, value in child.items() if "}" not in key}
            children.append(Element(f"{prefix}:{name}" if prefix else name, content, attributes))
    return children
