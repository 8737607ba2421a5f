"""`index`: one flat index over the sitemaps of an assembled site."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._commands.index.canonical import Canonicals
from sitemap_ext._commands.index.hreflang import repair_hreflang
from sitemap_ext._commands.index.parts import Part, PartReader
from sitemap_ext._commands.index.plan import plan_root
from sitemap_ext._commands.index.root import Root
from sitemap_ext._commands.index.select import EntryFilter
from sitemap_ext._commands.index.summary import summarise
from sitemap_ext._commands.index.versions import (
    Exclusions,
    choose_versions,
    find_versions,
    split_names,
)
from sitemap_ext._files import locked
from sitemap_ext._generators.versions import looks_like_version, number_of
from sitemap_ext._messages import Message, SitemapError, notice
from sitemap_ext._protocol.urls import link_to
from sitemap_ext._site.built import BuiltSite, build_record
from sitemap_ext._site.sources import open_directory
from sitemap_ext._site.versions import VersionSet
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
        return _join(BuiltSite.for_writing(root, site_url), options)


def _join(site: BuiltSite, options: IndexOptions) -> Joined:
    # Every sitemap is read first, so that a damaged one stops the run before anything changes.
    wanted = split_names(options.versions)
    excluded = Exclusions(site, options.exclude)
    sets = find_versions(site, excluded, wanted, options.canonical)
    versioned = [folder for versions in sets for folder in versions.folders]
    reader = PartReader(site, excluded)
    root = Root(reader)
    canonicals = Canonicals(reader, sets, options.canonical, wanted) if options.canonical else None
    chosen, messages = choose_versions(
        canonicals.lacking if canonicals else sets, wanted, need_default=not canonicals
    )
    builds = [build for folder in chosen for build in reader.find_builds(folder)]
    builds += reader.find_builds("", versioned)
    below = [part for build in builds for part in reader.read_folder(build)]
    from_root = root.read_own_level([*(canonicals.parts if canonicals else ()), *builds], versioned)

    if canonicals:
        canonicals.edit_pages(noindex_orphans=options.noindex_orphans, dry_run=options.dry_run)
        below[:0] = (part for parts in canonicals.parts.values() for part in parts)
        messages += canonicals.messages()

    # Where two sitemaps list one URL, the first keeps it.
    parts = [p for p in from_root if not p.folder] + below + [p for p in from_root if p.folder]
    parts.sort(key=lambda part: part.path not in (DEFAULT_SITEMAP, DEFAULT_SITEMAP_GZ))
    selection = EntryFilter(site, excluded, versioned, canonicals.edits.tags if canonicals else {})
    selection.keep_in_scope(parts)
    in_scope = {part.path: part.entries for part in parts if part.is_whole}
    for part in parts:
        selection.keep_indexable(part)
    messages += (*excluded.messages(), *selection.messages())
    if not any(part.entries for part in parts):
        raise _nothing_to_list(site, builds, messages)
    current_url = canonicals.destinations.of_url if canonicals else lambda url: None
    messages += repair_hreflang(site, parts, current_url)

    currents = [current.folder for current in canonicals.currents] if canonicals else []
    messages += _foreign_versions(site, (*(canonicals.parts if canonicals else ()), *chosen), parts)
    plan = plan_root(site, root, parts, in_scope, currents + chosen, messages)
    unlisted = _unlisted_versions(sets, canonicals, parts) | selection.aliases
    plan.record = plan.record.adding("version", unlisted).adding("omitted", excluded.found)
    changes = write_root(
        site.directory, site.site_url, plan, options.robots, dry_run=options.dry_run
    )
    messages += (*root.messages(list(plan.saved), changes.written), *changes.messages)
    return Joined(summarise(plan, parts, changes, canonicals, dry_run=options.dry_run), messages)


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


def _foreign_versions(
    site: BuiltSite, versions: Sequence[str], parts: Sequence[Part]
) -> Iterator[Message]:
    """Name the listed versions whose sitemap another tool wrote."""
    # A part that stands for a version without a sitemap has only the version's path.
    folders = {part.folder for part in parts if part.entries and part.path != part.folder}
    listed = (folder for folder in versions if folder in folders)
    if foreign := [each for each in listed if not build_record(site.directory / each)]:
        text = (
            "sitemap-ext did not write the sitemaps of these versions, so none of its options "
            "applied, and any dates are the generator's own. Build them with the plugin, or run "
            "`sitemap-ext build` on each before it is deployed:"
        )
        yield notice("foreign-version", text, foreign)


def _nothing_to_list(
    site: BuiltSite, builds: Sequence[str], messages: Sequence[Message]
) -> SitemapError:
    names = {path: path.removesuffix("/").rpartition("/")[2] for path in builds}
    versions = {
        name
        for path, name in names.items()
        if looks_like_version(name)
        and open_directory(site.directory / path).site_url + link_to(f"{name}/")
        == site.url_of(path)
    }
    if versions:
        numbered = {number: name for name in sorted(versions) if (number := number_of(name))}
        newest = numbered[max(numbered)] if numbered else min(versions)
        return SitemapError(
            f"The versions in {site.directory} were built without their own directory in the site "
            "URL, as sphinx-polyversion does by itself, so their sitemaps and canonical tags name "
            "URLs that do not exist. Give the current version to --canonical, such as "
            f"--canonical {newest}, which corrects both.",
            "no-sitemap",
        )
    return SitemapError(
        f"No sitemap in {site.directory} lists indexable pages in its own directory under "
        f"{site.site_url}. Check --site-url. If the versions were built for an alias, as with "
        "mike's canonical_version, that alias must be a symlink or a copy, and --versions must "
        "include it. If their pages point to another version, give that one to --canonical.",
        "no-sitemap",
        [line.strip() for message in messages for line in message.text.split("\n")[1:]],
    )
