"""sphinx-multiversion: it copies each branch or tag to a temporary directory, and builds that."""

from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from sphinx.application import Sphinx


class Version(NamedTuple):
    #: The version's directory below the site URL, encoded and ending in a slash.
    link: str
    #: The same for every version.
    all_links: tuple[str, ...]
    #: The directory with the copy of the repository's files, and the commit that they come from.
    export: tuple[str, str]


def building_version(app: Sphinx) -> Version | None:
    """Describe the version that sphinx-multiversion is building, if it is."""
    metadata = getattr(app.config, "smv_metadata", None) or {}
    current = metadata.get(getattr(app.config, "smv_current_version", None))
    if not current:
        return None
    form = app.config.smv_outputdir_format

    def link(version: dict[str, Any]) -> str:
        depth = 1 + form.count("/") + ("{ref.name}" in form) * version["name"].count("/")
        return "".join(f"{quote(part)}/" for part in Path(version["outputdir"]).parts[-depth:])

    # The copy's directory is named after the commit.
    export = current["basedir"], Path(current["basedir"]).name
    return Version(link(current), tuple(map(link, metadata.values())), export)


def with_version(url: str, version: Version | None) -> str:
    """Add the version's directory to a site URL, unless the URL already names some version."""
    if version is None or url.endswith(tuple(f"/{link}" for link in version.all_links)):
        return url
    return url + version.link
