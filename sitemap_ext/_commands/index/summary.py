"""Say what `index` did, or what it would do in a dry run."""

from collections.abc import Iterator, Sequence

from sitemap_ext._commands.index.canonical import Canonicals
from sitemap_ext._commands.index.parts import Part
from sitemap_ext._commands.index.root import is_key_file
from sitemap_ext._messages import count, listing
from sitemap_ext._text import printable
from sitemap_ext._writer.joined import INDEX, RootChanges, RootPlan


def summarise(
    plan: RootPlan,
    parts: Sequence[Part],
    changes: RootChanges,
    canonicals: Canonicals | None,
    *,
    dry_run: bool,
) -> str:
    urls = count(sum(len(part.entries) for part in parts if not part.is_news), "URL")
    names = [sitemap.name for sitemap in plan.sitemaps]
    verb = "would name" if dry_run else "names"
    lines = [f"{INDEX} {verb} {count(len(names), 'sitemap')} with {urls}:{listing(names)}"]
    if canonicals:
        edits = canonicals.edits
        folders = [folder for each in canonicals.currents for folder in each.versions.folders]
        currents = printable(", ".join(current.folder for current in canonicals.currents))
        lines.append(
            f"{'would edit' if dry_run else 'edited'} {len(edits.changed):,} of "
            f"{count(edits.pages, 'page')} to point to {currents}; it lacks {edits.orphans:,} of "
            f"them (orphans). The versions and aliases are: {printable(', '.join(folders))}"
        )
    if dry_run:
        planned = list(_planned_changes(changes, canonicals))
        ending = f":{listing(planned, len(planned))}" if planned else "."
        lines.append(f"dry run: {count(len(planned), 'file')} would change{ending}")
    return "\n".join(f"sitemap-ext: {line}" for line in lines)


def _planned_changes(changes: RootChanges, canonicals: Canonicals | None) -> Iterator[str]:
    for path, tags in canonicals.edits.changed.items() if canonicals else ():
        change = f"canonical {tags.canonical}" if tags.canonical else "as it was built"
        yield f"edit {path}: {change}{', noindex' if tags.noindex else ''}"
    for verb, names in (("write", changes.written), ("remove", changes.removed)):
        # The name of the key file is the secret key.
        yield from (f"{verb} {'the IndexNow key file' if is_key_file(n) else n}" for n in names)
