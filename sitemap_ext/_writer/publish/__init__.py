"""Finish a run: add the index and robots.txt, move the files into place, and remove stale ones."""

import os
from collections.abc import Collection, Sequence

from sitemap_ext._messages import Message
from sitemap_ext._options import Options
from sitemap_ext._protocol.robots import ROBOTS, read_robots
from sitemap_ext._protocol.urls import link_to
from sitemap_ext._record import Record
from sitemap_ext._writer.existing import Existing
from sitemap_ext._writer.names import index_name
from sitemap_ext._writer.ownership import is_foreign, is_own, replaced_notice
from sitemap_ext._writer.plan import Plan
from sitemap_ext._writer.publish.robots import plan_robots
from sitemap_ext._writer.render.index import render_index
from sitemap_ext._writer.render.stylesheet import stylesheet_link
from sitemap_ext._writer.spool.split import Sitemap
from sitemap_ext._writer.staging import Staging


def publish_plan(
    plan: Plan, staging: Staging, existing: Existing, site_url: str, options: Options
) -> tuple[Message, ...]:
    """Publish the files of a plan, once they are staged."""
    messages = publish(
        staging,
        site_url,
        plan.indexed,
        index=index_name(options.filename),
        copies=plan.index_copies,
        previous=existing.record,
        record=plan.record,
        remove=plan.generator_files,
        unrecorded=[plan.manifest[0]] if plan.manifest else (),
        key_file=plan.key_file,
        robots=options.robots,
        indent=options.indent,
        stylesheet=stylesheet_link(options),
    )
    return messages + plan.messages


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
    unrecorded: Collection[str] = (),
    expected: Collection[str] = (),
    key_file: str | None = None,
    robots: bool | str = "auto",
    indent: int = 0,
    stylesheet: str | None = None,
) -> tuple[Message, ...]:
    """Publish what is staged, then an index of `sitemaps` with its `copies`, then robots.txt.

    Our files that `previous` records and this run does not are removed, and so are the names in
    `remove`. Staged files in `unrecorded` stay out of the record, so no later run removes them.
    A notice names each replaced file that is not ours, unless it is in one of those two lists or
    in `expected`. It does not show the name of `key_file`, which is a secret.
    """
    directory = staging.directory
    previous |= staging.unfinished
    current = read_robots(directory)
    change = plan_robots(current, site_url + link_to(index) if sitemaps else None, robots, previous)
    written = [*staging.names, index, *copies] if sitemaps else staging.names
    record = (record | change.record).adding("file", set(written) - set(unrecorded))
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
    no_notice = {ROBOTS, *remove, *unrecorded, *expected}
    replaced = [
        "<key>.txt" if name == key_file else name
        for name in staging.names
        if name not in no_notice
        and is_foreign(directory, name, previous)
        and not staging.is_unchanged(name)
    ]

    def is_stale(name: str) -> bool:
        dropped = previous.has("file", name) and not record.has("file", name)
        return name in remove or (dropped and is_own(directory, name, previous))

    stale = list(filter(is_stale, os.listdir(directory)))
    # Remove an index before the files that it names. Its copy has the shortest name of the rest.
    stale.sort(key=lambda name: (not name.endswith("-index.xml"), len(name)))
    if change.data is None and current is not None:
        stale.insert(0, ROBOTS)
    staging.publish(stale, record | previous)
    return (*change.messages, replaced_notice(replaced)) if replaced else change.messages
