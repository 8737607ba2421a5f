"""Finish a run: the index, robots.txt, and the removal of what the run before it left."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from sitemap_ext._messages import Message
from sitemap_ext._protocol.robots import ROBOTS, read_robots
from sitemap_ext._protocol.urls import link_to
from sitemap_ext._record import fact, read_record
from sitemap_ext._writer.publish.robots import plan_robots
from sitemap_ext._writer.publish.staging import Staging
from sitemap_ext._writer.render.index import render_index
from sitemap_ext._writer.spool.split import Sitemap


def earlier_facts(directory: Path, index: str, *, whole_site: bool) -> frozenset[str]:
    """The record in this index and, for a whole site, in one written under another filename."""
    facts = read_record(directory / index)
    if whole_site:
        for path in directory.glob("*-index.xml"):
            if fact("build") in (other := read_record(path)):
                facts |= other
    return facts


def publish(
    staging: Staging,
    site_url: str,
    sitemaps: Sequence[Sitemap],
    *,
    index: str,
    copies: Sequence[str] = (),
    previous: frozenset[str],
    facts: Collection[str] = (),
    remove: Collection[str] = (),
    robots: bool | str = "auto",
    indent: int = 0,
    stylesheet: str | None = None,
) -> tuple[Message, ...]:
    """Publish what is staged, then an index of `sitemaps` with its `copies`, then robots.txt.

    Of the files that `previous` records, those that `facts` does not record again are removed.
    """
    directory = staging.directory
    previous |= staging.unfinished
    current = read_robots(directory)
    change = plan_robots(current, site_url + link_to(index) if sitemaps else None, robots, previous)
    written = [*staging.names, index, *copies] if sitemaps else staging.names
    facts = {*facts, *change.facts, *(fact("file", name) for name in written)}
    if sitemaps:
        data = render_index(sitemaps, site_url, facts, indent, stylesheet)
        staging.add(index, data)
        for name in copies:
            if name.endswith(".gz"):
                staging.compress(name.removesuffix(".gz"))
            else:
                staging.add(name, data)
    if change.data is not None and change.data != current:
        staging.add(ROBOTS, change.data)
    dropped = previous - facts
    stale = [n for n in os.listdir(directory) if n in remove or fact("file", n) in dropped]
    # An index goes before the files that it names. Its copy has the shortest name of those.
    stale.sort(key=lambda name: (not name.endswith("-index.xml"), len(name)))
    if change.data is None and current is not None:
        stale.insert(0, ROBOTS)
    staging.publish(stale, facts | previous)
    return change.messages
