"""Finish a run: the index, robots.txt, and the removal of what the run before it left."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from sitemap_ext._messages import Message
from sitemap_ext._protocol.robots import ROBOTS, read_robots
from sitemap_ext._protocol.urls import link_to
from sitemap_ext._record import Record
from sitemap_ext._writer.publish.robots import plan_robots
from sitemap_ext._writer.publish.staging import Staging
from sitemap_ext._writer.render.index import render_index
from sitemap_ext._writer.spool.split import Sitemap


def earlier_record(directory: Path, index: str, *, whole_site: bool) -> Record:
    """The record in this index and, for a whole site, in one written under another filename."""
    record = Record.read(directory / index)
    if whole_site:
        for path in directory.glob("*-index.xml"):
            if (other := Record.read(path)).has("build"):
                record |= other
    return record


def publish(
    staging: Staging,
    site_url: str,
    sitemaps: Sequence[Sitemap],
    *,
    index: str,
    copies: Sequence[str] = (),
    previous: Record,
    record: Record,
    remove: Collection[str] = (),
    robots: bool | str = "auto",
    indent: int = 0,
    stylesheet: str | None = None,
) -> tuple[Message, ...]:
    """Publish what is staged, then an index of `sitemaps` with its `copies`, then robots.txt.

    Of the files that `previous` records, those that `record` does not record again are removed.
    """
    directory = staging.directory
    previous |= staging.unfinished
    current = read_robots(directory)
    change = plan_robots(current, site_url + link_to(index) if sitemaps else None, robots, previous)
    written = [*staging.names, index, *copies] if sitemaps else staging.names
    record = (record | change.record).adding("file", written)
    if sitemaps:
        data = render_index(sitemaps, site_url, record, indent, stylesheet)
        staging.add(index, data)
        for name in copies:
            if name.endswith(".gz"):
                staging.compress(name.removesuffix(".gz"))
            else:
                staging.add(name, data)
    if change.data is not None and change.data != current:
        staging.add(ROBOTS, change.data)
    stale = [
        name
        for name in os.listdir(directory)
        if name in remove or (previous.has("file", name) and not record.has("file", name))
    ]
    # An index goes before the files that it names. Its copy has the shortest name of those.
    stale.sort(key=lambda name: (not name.endswith("-index.xml"), len(name)))
    if change.data is None and current is not None:
        stale.insert(0, ROBOTS)
    staging.publish(stale, record | previous)
    return change.messages
