"""Choose the versions whose pages the root index lists."""

from collections.abc import Sequence
from pathlib import Path

from sitemap_ext._commands.index.site import AssembledSite
from sitemap_ext._commands.index.versions import VersionSet, find_version_sets
from sitemap_ext._messages import SitemapError

_ALL, _DEFAULT = "all", "default"


def split_names(text: str | None) -> list[str]:
    """Return the names in the value of --versions or --canonical."""
    names = (name.strip().removeprefix("./").rstrip("/\\") for name in (text or "").split(","))
    return [name for name in names if name]


def find_versions(
    site: AssembledSite, wanted: Sequence[str], canonical: str | None
) -> list[VersionSet]:
    """Find the site's versions, and raise an error if a flag names one that does not exist."""
    named = [name for name in wanted if name.lower() not in (_ALL, _DEFAULT)]
    named += [canonical] if canonical else []
    sets = find_version_sets(site.root, named, guess=bool(named), is_excluded=site.is_excluded)
    if wanted and not sets:
        sets = find_version_sets(site.root, guess=True, is_excluded=site.is_excluded)
    _require_names(site.root, sets, [canonical] if canonical else [], "--canonical")
    _require_names(site.root, sets, wanted, "--versions")
    return sets


def _require_names(root: Path, sets: Sequence[VersionSet], names: Sequence[str], flag: str) -> None:
    """Raise an error if a name is neither a version, an alias nor a keyword of the flag."""
    known = list(dict.fromkeys(name for versions in sets for name in versions.names))
    keywords = [_DEFAULT, _ALL] if flag == "--versions" else []
    for name in names:
        if not known:
            raise SitemapError(
                f"{root} has no version {name!r} for {flag}. Give the directory that holds one "
                "directory for each version.",
                "bad-option",
            )
        if name not in known and name.lower() not in keywords:
            choices = ", ".join(keywords + known)
            text = f"{root} has no version {name!r}. For {flag}, use one of: {choices}."
            raise SitemapError(text, "bad-option")


def choose_folders(versions: VersionSet, wanted: Sequence[str], *, need_default: bool) -> list[str]:
    """Return the paths of the wanted versions and of their aliases.

    If nothing is wanted, that is the default version. If there is no default either, it is an
    error with `need_default` for a site that mike deployed, and all versions for any other site.
    """
    chosen: list[str] = []
    for name in wanted or [_DEFAULT]:
        if name in versions.names or name.lower() not in (_ALL, _DEFAULT):
            chosen += versions.names_of(name)
        elif name.lower() == _DEFAULT and (default := versions.default()):
            chosen += versions.names_of(default)
        elif name.lower() == _DEFAULT and need_default and (wanted or versions.from_mike):
            raise SitemapError(
                f"{versions.directory} has no default version. Run `mike set-default NAME`, mark "
                'one as "preferred" in switcher.json, or give its name to --versions.',
                "bad-option",
            )
        else:
            chosen += versions.names
    return [f"{versions.prefix}{name}/" for name in dict.fromkeys(chosen)]
