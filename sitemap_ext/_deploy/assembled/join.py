"""`index`: one flat index over the sitemaps of an assembled site."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._deploy.assembled.choose import choose_folders, require_names, split_names
from sitemap_ext._deploy.assembled.versions import find_version_sets
from sitemap_ext._deploy.read.reader import Item
from sitemap_ext._deploy.read.sources import Folder, sitemap_folders
from sitemap_ext._deploy.read.walk import Fault, Visit, Walk
from sitemap_ext._messages import Message, SitemapError, count, listing, warning
from sitemap_ext._protocol.times import format_time
from sitemap_ext._protocol.urls import folder_of, link_to, path_of, resolve
from sitemap_ext._writer.joined import JOINED, Leftover, write_joined
from sitemap_ext._writer.spool.split import Sitemap


class Joined(NamedTuple):
    summary: str
    messages: list[Message]


def join(root: Path, site_url: str, versions: str | None, robots: bool | str) -> Joined:
    whole: list[Sitemap] = []
    leftovers: list[Leftover] = []
    seen: dict[bool, set[str]] = {False: set(), True: set()}
    misplaced = []
    for prefix, is_version in _folders(root, versions):
        for url, place, document in _sitemaps(root, prefix, site_url):
            taken, is_news, outside = [], document.is_news, 0
            for item in document.items:
                loc = resolve("", item.loc)
                if not (loc and loc.startswith(folder_of(url))):
                    outside += 1
                elif loc not in seen[is_news]:
                    seen[is_news].add(loc)
                    taken.append(Leftover(loc, _lastmod(item), item.element))
            # Under mike, only one of a version's folders is the one that its sitemap describes.
            if outside and not is_version:
                misplaced.append(f"{place}: {count(outside, 'entry', 'entries')}")
            if taken and len(taken) == len(document.items):
                newest = max(each.lastmod or "" for each in taken)
                whole.append(Sitemap(path_of(url[len(site_url) :]), newest))
            else:
                leftovers += taken
    if not (whole or leftovers):
        raise SitemapError(
            f"No sitemap in {root} lists addresses in its own folder under {site_url}. Check "
            "--site-url. With mike's canonical_version, that alias must be a symlink or a copy, "
            "and --versions must include it.",
            "no-sitemap",
        )
    names, messages = write_joined(root, site_url, whole, leftovers, robots)
    if misplaced:
        text = (
            "Left out entries that lie outside their sitemap's folder. Build each part with the "
            "site URL at which it is published:"
        )
        messages.append(warning("out-of-scope", text, misplaced))
    pages = count(len(seen[False]), "address", "addresses")
    summary = f"sitemap-ext: sitemap-index.xml names {count(len(names), 'sitemap')} with {pages}"
    return Joined(f"{summary}:{listing(names)}", messages)


def _folders(root: Path, wanted: str | None) -> Iterator[tuple[str, bool]]:
    """The folders to take sitemaps from, and whether each belongs to a version."""
    names = split_names(wanted)
    sets = find_version_sets(root, names, guess=bool(names))
    require_names(root, sets, names, "--versions")
    versioned = tuple(folder for versions in sets for folder in versions.folders)
    yield "", False
    for versions in sets:
        for prefix in choose_folders(versions, names, need_default=True):
            yield from ((prefix + f, True) for f in ("", *sitemap_folders(root / prefix)))
    yield from ((each, False) for each in sitemap_folders(root) if not each.startswith(versioned))


def _sitemaps(root: Path, prefix: str, site_url: str) -> Iterator[Visit]:
    """A folder's own sitemaps. The root's index may be from an earlier run, and so out of date."""
    base = site_url + link_to(prefix)

    def is_own(url: str) -> bool:
        name = url.removeprefix(base)
        return bool(prefix) or not ("/" in name or name.startswith(JOINED))

    for step in Walk(Folder(root / prefix, base), is_own):
        if isinstance(step, Fault):
            if step.problem.code not in ("foreign-sitemap", "nested-index"):
                raise step.as_error()
        elif step.document.kind != "sitemapindex":
            yield step


def _lastmod(item: Item) -> str | None:
    with suppress(ValueError):
        return format_time(item.field("lastmod"))
    return None
