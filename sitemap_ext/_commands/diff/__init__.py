"""`diff`: the URLs that a deploy adds, changes and removes."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import partial

from sitemap_ext._commands.diff.content import (
    Manifests,
    comparable_manifests,
    text_fingerprint,
)
from sitemap_ext._commands.diff.entries import Side
from sitemap_ext._commands.diff.moves import suggest_moves
from sitemap_ext._commands.diff.removals import NewSite, dropped_redirects
from sitemap_ext._commands.diff.result import Difference
from sitemap_ext._messages import notice
from sitemap_ext._progress import track
from sitemap_ext._site.built import BuiltSite
from sitemap_ext._site.sitemaps.dates import same_date
from sitemap_ext._site.sources import Folder, Live, Source


class _Kept(Enum):
    """The result for a URL that is on both sides."""

    SAME = auto()
    CHANGED = auto()
    UNDATED = auto()


#: For each URL of the new side: its date, until the old side turns out to have the URL too. Then
#: the result. While the old side has it only without a date, the new date waits in a tuple.
_States = dict[str, str | tuple[str] | _Kept | None]


def whole_directory(source: Source) -> Folder | None:
    """Return the source if it is a built site, whose pages can be read."""
    return source if isinstance(source, Folder) and not source.only else None


def compare(old_source: Source, new_source: Source, *, relative: bool = False) -> Difference:
    """Compare two sites. With `relative`, compare the paths below their site URLs.

    Only the new side is held in memory. The old one is compared with it as it is read.
    """
    old, new = Side(old_source), Side(new_source)
    states: _States = {}
    for url, lastmod in new:
        if not states.get(url):
            states[url] = lastmod
    if not new.has_sitemap:
        raise new.no_sitemap_error()
    bases = (old_source.site_url, new_source.site_url)
    as_new = _rebase(*bases) if relative else str
    removed = _match(old, states, as_new)
    if not old.has_sitemap and not isinstance(old_source, Live):
        raise old.no_sitemap_error()

    result = Difference([], [], sorted(removed), 0, first_deploy=not old.has_sitemap)
    result.notices += (*old.notices(), *new.notices())
    manifests = comparable_manifests(old, new, result.notices)
    if manifests:
        _match_fingerprints(*manifests, states, as_new)
    _sort_into(result, states)
    if relative:
        result.relative_to = bases
    elif removed and len(result.added) == len(states) and bases[0] != bases[1]:
        text = f"The sides have no URL in common: one is for {bases[0]}, the other for {bases[1]}."
        result.notices.append(notice("other-site-url", f"{text} For a preview, give --relative."))
    if (folder := whole_directory(new_source)) and old.has_sitemap:
        new_site = NewSite(folder, bases[0] if relative else None)
        _explain_removals(result, old_source, new_site, manifests)
    return result


def _rebase(old_url: str, new_url: str) -> Callable[[str], str]:
    return lambda url: new_url + url[len(old_url) :] if url.startswith(old_url) else url


def _match(
    old: Iterable[tuple[str, str | None]], states: _States, as_new: Callable[[str], str]
) -> set[str]:
    """Put the result for each old entry into `states`, and return the URLs that are not there.

    A lost date is no change, because shallow clones lose dates. Of a URL that is listed twice, the
    first date counts.
    """
    removed: set[str] = set()
    for url, before in old:
        key = as_new(url)
        if key not in states:
            removed.add(url)
        elif not (after := states[key]):
            states[key] = _Kept.UNDATED
        elif isinstance(after, str | tuple):
            after = after if isinstance(after, str) else after[0]
            if before:
                states[key] = _Kept.SAME if same_date(before, after) else _Kept.CHANGED
            else:
                states[key] = (after,)
    return removed


def _match_fingerprints(
    old: Manifests, new: Manifests, states: _States, as_new: Callable[[str], str]
) -> None:
    """Replace what the dates say with what the fingerprints say, where both sides have one."""
    for url, before in old.pages.items():
        key = as_new(url)
        if (after := new.pages.get(key)) and isinstance(states.get(key), _Kept | tuple):
            states[key] = _Kept.SAME if before.shows_the_same(after) else _Kept.CHANGED


def _sort_into(result: Difference, states: _States) -> None:
    for url, state in states.items():
        if state is _Kept.SAME:
            continue
        if state is _Kept.UNDATED:
            result.undated += 1
        elif state is _Kept.CHANGED or isinstance(state, tuple):
            result.changed.append(url)
        else:
            result.added.append(url)
    result.added.sort()
    result.changed.sort()


def _explain_removals(
    result: Difference,
    old_source: Source,
    new: NewSite,
    manifests: tuple[Manifests, Manifests] | None,
) -> None:
    """Add what became of each removed URL, where it may have moved, and the dropped redirects."""
    result.fates = {url: new.fate(url) for url in track(result.removed, "Following removed URLs")}
    suggest = partial(suggest_moves, result.urls("gone"), result.added)
    if folder := whole_directory(old_source):
        old = BuiltSite(folder)
        result.moves = suggest(partial(text_fingerprint, old), partial(text_fingerprint, new.site))
        result.fates |= dropped_redirects(old, new, result.removed)
    elif manifests:
        result.moves = suggest(manifests[0].fingerprint, manifests[1].fingerprint)
    else:
        result.moves = suggest(lambda url: None, lambda url: None)
    result.notices += new.site.rules.notices()
