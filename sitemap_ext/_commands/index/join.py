"""`index`: one flat index over the sitemaps of an assembled site."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._commands.index.canonical import Canonicals
from sitemap_ext._commands.index.choose import choose_folders, find_versions, split_names
from sitemap_ext._commands.index.hreflang import repair_hreflang
from sitemap_ext._commands.index.parts import Part, PartReader, find_builds
from sitemap_ext._commands.index.plan import plan_root
from sitemap_ext._commands.index.root import Root
from sitemap_ext._commands.index.select import Selection
from sitemap_ext._commands.index.site import AssembledSite
from sitemap_ext._commands.index.summary import summarise
from sitemap_ext._commands.index.versions import VersionSet
from sitemap_ext._files import locked
from sitemap_ext._messages import Message, SitemapError, notice
from sitemap_ext._writer.joined import write_root
from sitemap_ext._writer.names import DEFAULT_SITEMAP, DEFAULT_SITEMAP_GZ


class IndexOptions(NamedTuple):
    """The flags of the command."""

    versions: str | None = None
    robots: bool | str = "auto"
    canonical: str | None = None
    noindex_orphans: bool = False
    exclude: Sequence[str] = ()
    dry_run: bool = False


class Joined(NamedTuple):
    summary: str
    messages: list[Message]


def join(root: Path, site_url: str, options: IndexOptions) -> Joined:
    """Write the index of the site in `root`, and edit its pages if `options.canonical` is set."""
    with nullcontext() if options.dry_run else locked(root):
        return _join(AssembledSite(root, site_url, options.exclude), options)


def _join(site: AssembledSite, options: IndexOptions) -> Joined:
    # Every sitemap is read first, so that a damaged one stops the run before anything changes.
    wanted = split_names(options.versions)
    sets = find_versions(site, wanted, options.canonical)
    versioned = [folder for versions in sets for folder in versions.folders]
    reader = PartReader(site)
    root = Root(reader)
    canonicals = Canonicals(reader, sets, options.canonical, wanted) if options.canonical else None
    chosen, messages = _choose(canonicals.lacking if canonicals else sets, wanted, options)
    builds = [build for folder in chosen for build in find_builds(site, folder)]
    builds += find_builds(site, "", versioned)
    below = [part for build in builds for part in reader.read_folder(build)]
    from_root = root.read_own_level([*(canonicals.parts if canonicals else ()), *builds], versioned)

    if canonicals:
        canonicals.edit_pages(noindex_orphans=options.noindex_orphans, dry_run=options.dry_run)
        below[:0] = (part for parts in canonicals.parts.values() for part in parts)
        messages += canonicals.messages()

    # Where two sitemaps list one URL, the first keeps it.
    parts = [p for p in from_root if not p.folder] + below + [p for p in from_root if p.folder]
    parts.sort(key=lambda part: part.path not in (DEFAULT_SITEMAP, DEFAULT_SITEMAP_GZ))
    selection = Selection(site, versioned, canonicals.edits.tags if canonicals else {})
    selection.keep_in_scope(parts)
    in_scope = {part.path: part.entries for part in parts if part.is_whole}
    for part in parts:
        selection.keep_indexable(part)
    messages += selection.messages()
    if not any(part.entries for part in parts):
        raise _nothing_to_list(site, messages)
    current_url = canonicals.destinations.of_url if canonicals else lambda url: None
    messages += repair_hreflang(site, parts, current_url)

    currents = [current.folder for current in canonicals.currents] if canonicals else []
    plan = plan_root(site, root, parts, in_scope, currents + chosen, messages)
    unlisted = _unlisted_versions(sets, canonicals, parts) | selection.aliases
    plan.record = plan.record.adding("version", unlisted).adding("omitted", site.excluded)
    changes = write_root(site.root, site.url, plan, options.robots, dry_run=options.dry_run)
    messages += (*root.messages(list(plan.saved), changes.written), *changes.messages)
    return Joined(summarise(plan, parts, changes, canonicals, dry_run=options.dry_run), messages)


def _choose(
    sets: Sequence[VersionSet], wanted: Sequence[str], options: IndexOptions
) -> tuple[list[str], list[Message]]:
    """Return the folders of the versions whose own sitemaps the index takes as they are."""
    chosen, lacking = [], []
    for versions in sets:
        folders = choose_folders(versions, wanted, need_default=not options.canonical)
        if not folders:
            lacking.append(versions.prefix or "./")
        chosen += folders or choose_folders(versions, (), need_default=False)
    text = (
        "These directories have none of the versions in --versions, so the index takes their "
        "default version, or all if they have no default:"
    )
    return chosen, [notice("version-missing", text, lacking)] if lacking else []


def _unlisted_versions(
    sets: Sequence[VersionSet],
    canonicals: Canonicals | None,
    parts: Sequence[Part],
) -> set[str]:
    """Return the folders of the versions in which `check` should expect no entries."""
    listed = {part.folder for part in parts if part.entries}
    # Without --canonical, `check` learns all that it needs from mike's list of versions.
    folders = {f for each in sets if canonicals or not each.from_mike for f in each.folders}
    unlisted = {folder for folder in folders if not any(f.startswith(folder) for f in listed)}
    for current in canonicals.currents if canonicals else ():
        unlisted |= set(current.versions.folders) - {current.folder}
    return unlisted


def _nothing_to_list(site: AssembledSite, messages: Sequence[Message]) -> SitemapError:
    return SitemapError(
        f"No sitemap in {site.root} lists indexable pages in its own directory under {site.url}. "
        "Check --site-url. If the versions were built for an alias, as with mike's "
        "canonical_version, that alias must be a symlink or a copy, and --versions must include "
        "it. If their pages point to another version, give that one to --canonical.",
        "no-sitemap",
        [line.strip() for message in messages for line in message.text.split("\n")[1:]],
    )
