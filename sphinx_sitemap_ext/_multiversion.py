"""sphinx-multiversion and sphinx-polyversion, which build a copy of each branch or tag."""

import json
import os
import tempfile
from contextlib import suppress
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
    export: tuple[str, str] | None


def building_version(app: Sphinx) -> Version | None:
    """Describe the version that one of these tools is building, if one is."""
    return _of_multiversion(app) or _of_polyversion(app)


def _of_multiversion(app: Sphinx) -> Version | None:
    metadata = getattr(app.config, "smv_metadata", None) or {}
    current = metadata.get(getattr(app.config, "smv_current_version", None))
    if not current:
        return None
    form = app.config.smv_outputdir_format

    def link(version: dict[str, Any]) -> str:
        depth = 1 + form.count("/") + ("{ref.name}" in form) * version["name"].count("/")
        return _link(Path(version["outputdir"]), depth)

    # The copy's directory is named after the commit.
    export = current["basedir"], Path(current["basedir"]).name
    return Version(link(current), tuple(map(link, metadata.values())), export)


def _of_polyversion(app: Sphinx) -> Version | None:
    if not (data := os.environ.get("POLYVERSION_DATA")):
        return None
    output, name, export = Path(app.outdir), "", None
    # A project may pass data of its own, which need not say what is built.
    with suppress(ValueError, LookupError, TypeError):
        name, git_object, *_ = json.loads(data)["current"]["__jsonclass__"][1]
        temporary = Path(tempfile.gettempdir()).resolve()
        copy = temporary / Path(app.srcdir).resolve().relative_to(temporary).parts[0]
        # The version "local" is a copy of the working tree, and not of a commit.
        export = (str(copy), f"{git_object}^{{commit}}") if output.name != "local" else None
    link = _link(output, 1 + name.count("/") if output.as_posix().endswith(f"/{name}") else 1)
    return Version(link, (link,), export)


def _link(directory: Path, depth: int) -> str:
    return "".join(f"{quote(part)}/" for part in directory.parts[-depth:])


def with_version(url: str, version: Version | None) -> str:
    """Add the version's directory to a site URL, unless the URL already names some version."""
    if version is None or url.endswith(tuple(f"/{link}" for link in version.all_links)):
        return url
    return url + version.link
