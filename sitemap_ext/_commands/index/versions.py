"""Find the directories that hold the versions of a site."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from sitemap_ext._generators.builds import is_build_root
from sitemap_ext._html.head import read_page
from sitemap_ext._messages import SitemapError
from sitemap_ext._protocol.urls import path_of

#: mike writes the first. The second is for the version switcher of the PyData theme.
_MIKE_LIST, _SWITCHER_LIST = "versions.json", "switcher.json"

# A number of four digits on its own is a year in a blog, not a version.
_VERSION_NAME = re.compile(
    r"""(?:v|(?:version|release|stable)[-_]?v?)?
        (?:\d+(?:\.(?:\d+|x))+(?:[-_.+]?[a-z]+[-_.]?\d*)* | \d{1,3})
      | latest|stable|current|dev|devel|develop|development|main|master|next|nightly|unstable""",
    re.I | re.X,
)


class _ListedVersion(msgspec.Struct):
    """An entry of either list. mike gives aliases, and a switcher gives the other two."""

    version: str
    aliases: tuple[str, ...] = ()
    url: str = ""
    preferred: bool = False


@dataclass(frozen=True)
class VersionSet:
    """The versions of one project, or of one of its languages, side by side in one directory."""

    directory: Path
    #: The path of that directory below the root. It is empty or ends in a slash.
    prefix: str
    #: For each version, the name of its directory and then the names of its aliases.
    versions: tuple[tuple[str, ...], ...]
    #: The name that a switcher marks as preferred.
    preferred: str | None = None
    from_mike: bool = False
    #: True if no file lists the versions, so that they are known only by their names.
    guessed: bool = False

    @property
    def names(self) -> list[str]:
        """The names of all versions and aliases."""
        return [name for names in self.versions for name in names]

    @property
    def folders(self) -> list[str]:
        """The paths of all versions and aliases below the root, each ending in a slash."""
        return [f"{self.prefix}{name}/" for name in self.names]

    def names_of(self, name: str) -> tuple[str, ...]:
        """Return every name of the version that has this name, or nothing if none has it."""
        return next((names for names in self.versions if name in names), ())

    def default(self) -> str | None:
        """Return the name of the version that readers get unless they choose another."""
        home = self.directory / "index.html"
        if self.preferred or not home.is_file():
            return self.preferred
        # mike stores the default only as the target of the redirect in its home page.
        target = path_of(read_page(home)[0].refresh or "")
        name = target.removesuffix("index.html").strip("/").rpartition("/")[2]
        return name if name in self.names else None


def looks_like_version(name: str) -> bool:
    """Tell whether a directory name is a usual one for a version, such as 1.0, v2 or stable."""
    return len(name) < 40 and bool(_VERSION_NAME.fullmatch(name))


def find_version_sets(
    root: Path,
    named: Collection[str] = (),
    *,
    guess: bool = False,
    is_excluded: Callable[[str], bool] = lambda path: False,
) -> list[VersionSet]:
    """Find every directory below `root` that holds versions.

    A subdirectory is a version if a list of versions names it, if it is in `named`, or, with
    `guess`, if its name looks like a version. The inside of a version is not searched.
    """

    def search(directory: Path, prefix: str, in_build: bool) -> Iterator[VersionSet]:
        with os.scandir(directory) as scan:
            entries = {entry.name: entry for entry in scan}
        children = sorted(
            name
            for name, entry in entries.items()
            if name[0] not in "._" and _is_directory(entry) and not is_excluded(f"{prefix}{name}/")
        )
        if not children:
            return
        in_build = in_build or (bool(named or guess) and is_build_root(directory))
        # A section of a site can be called "dev" or "1.0" too, but it is not a build of its own.
        unlisted = [
            name
            for name in children
            if (name in named or (guess and looks_like_version(name)))
            and (not in_build or is_build_root(directory / name) or (name in named and not prefix))
        ]
        lists = [name for name in (_MIKE_LIST, _SWITCHER_LIST) if name in entries]
        found = _version_set(directory, prefix, children, lists, unlisted)
        if found:
            yield found
        for name in children:
            is_version = found and name in found.names
            if not (is_version or entries[name].is_symlink()):
                if os.access(entries[name], os.R_OK | os.X_OK):
                    yield from search(directory / name, f"{prefix}{name}/", in_build)

    return list(search(root, "", False))


def _is_directory(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def _version_set(
    directory: Path, prefix: str, children: list[str], lists: list[str], unlisted: list[str]
) -> VersionSet | None:
    groups, preferred, from_mike = list[list[str]](), None, False
    for list_name in lists:
        for listed in _read_list(directory / list_name):
            in_url = path_of(listed.url).removesuffix("index.html").rstrip("/").rpartition("/")[2]
            names = [name for name in (listed.version, *listed.aliases, in_url) if name in children]
            if names:
                groups.append(names)
                from_mike |= list_name == _MIKE_LIST and not listed.url
                preferred = names[-1] if listed.preferred else preferred
    guessed = not groups
    groups += ([name] for name in unlisted)
    if not groups:
        return None
    for name in children:
        if os.path.islink(directory / name):
            target = Path(os.path.realpath(directory / name))
            is_sibling = target.parent == directory.resolve() and target.name in children
            if is_sibling and any(name in names or target.name in names for names in groups):
                groups.append([target.name, name])
    return VersionSet(directory, prefix, _merge(groups), preferred, from_mike, guessed)


def _merge(groups: list[list[str]]) -> tuple[tuple[str, ...], ...]:
    """Join the groups of names that have a name in common."""
    merged: list[list[str]] = []
    for group in groups:
        first, *others = [names for names in merged if set(names) & set(group)] or [[]]
        if not first:
            merged.append(first)
        first += [name for names in (*others, group) for name in names]
        merged = [names for names in merged if names not in others]
    return tuple(tuple(dict.fromkeys(names)) for names in merged)


def _read_list(path: Path) -> list[_ListedVersion]:
    """Read a list of versions. A file of that name in another tool's format counts as empty."""
    if not path.is_file():
        return []
    try:
        text = path.read_text("utf-8-sig", "replace")
        return msgspec.json.decode(text, type=list[_ListedVersion])
    except msgspec.ValidationError:
        return []
    except (OSError, msgspec.DecodeError) as error:
        text = f"Could not read the versions in {path}: {error}. Fix or remove that file."
        raise SitemapError(text, "bad-input") from None
