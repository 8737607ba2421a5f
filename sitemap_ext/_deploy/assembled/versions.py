"""The versions of a site that mike deployed."""

from pathlib import Path

import msgspec

from sitemap_ext._messages import SitemapError
from sitemap_ext._pages.html import read_page
from sitemap_ext._protocol.urls import path_of

VERSIONS = "versions.json"


class Version(msgspec.Struct, frozen=True):
    version: str
    aliases: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.version, *self.aliases


def read_versions(root: Path) -> list[Version]:
    """Empty if there is no `versions.json`, or if it is another tool's."""
    try:
        text = (root / VERSIONS).read_text("utf-8-sig", "replace")
        versions = msgspec.json.decode(text, type=list[Version])
    except (FileNotFoundError, msgspec.ValidationError):
        return []
    except (OSError, msgspec.DecodeError) as error:
        raise SitemapError(f"{root / VERSIONS} cannot be read: {error}.", "bad-input") from None
    folders = {path.name for path in root.iterdir()}
    kept = (Version(v.version, tuple(a for a in v.aliases if a in folders)) for v in versions)
    return [version for version in kept if version.version in folders]


def version_folders(root: Path) -> list[str]:
    """The folders of all versions and aliases, here and in projects one level down."""
    projects = ["", *(f"{path.parent.name}/" for path in root.glob(f"*/{VERSIONS}"))]
    return [f"{p}{name}/" for p in projects for v in read_versions(root / p) for name in v.names]


def choose_versions(root: Path, versions: list[Version], wanted: str) -> list[Version]:
    if wanted.lower() == "all":
        return versions
    names = [name.strip() for name in wanted.split(",") if name.strip()]
    by_name = {name: version for version in versions for name in version.names}
    chosen = []
    for name in names:
        if name.lower() == "default" and name not in by_name:
            name = _default_name(root)
        if name not in by_name:
            text = f"{root} has no version {name!r}; use default, all or {', '.join(by_name)}."
            raise SitemapError(text, "bad-option")
        chosen.append(by_name[name])
    return list(dict.fromkeys(chosen))


def _default_name(root: Path) -> str:
    """mike keeps the default only as the target of the redirect at the root."""
    home = root / "index.html"
    target = read_page(home)[0].refresh if home.is_file() else None
    if not target:
        raise SitemapError(
            f"{root} has no default version. Run `mike set-default NAME`, or give --versions.",
            "bad-option",
        )
    return path_of(target).removesuffix("index.html").strip("/").rpartition("/")[2]
