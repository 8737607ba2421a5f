"""Take the options of the `build` command from mkdocs.yml or zensical.toml."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sitemap_ext._messages import Message, SitemapError, notice
from sitemap_ext._options import Options, parse_options
from sitemap_ext._options.site_url import find_site_url
from sitemap_ext._project.settings import CONFIG_NAMES, Project, config_files_in
from sitemap_ext._protocol.urls import LOCAL_SITE


def open_project(config: Path | None, docs: Path | None) -> tuple[Project, list[Message]]:
    """Read the given configuration file, or else the one in the current directory."""
    files = [config] if config else config_files_in(Path())
    if not files:
        raise SitemapError(
            f"The current directory has none of {', '.join(CONFIG_NAMES)}. Name the file with "
            "--config, or give the directory of the built site as DIR.",
            "bad-input",
        )
    project = Project(files[0], docs)
    messages = [] if project.own_options() else _unused(files[1:], f"{files[0]} comes first")
    return project, messages


def options_of(project: Project, flags: Mapping[str, Any]) -> Options:
    """Return the project's options, with those that were given as flags in their place."""
    values = project.own_options()
    try:
        options = replace(parse_options(values), **flags)
    except SitemapError as error:
        raise SitemapError(f"{project.file}: {error}", error.code) from None
    setting = f"site_url in {project.file}"
    url = find_site_url({"--site-url": options.site_url, setting: project.text("site_url")})
    if url is None or url == LOCAL_SITE:
        text = f"Set {setting} to the full URL of the published site, or give --site-url."
        raise SitemapError(text, "no-site-url")
    return replace(options, site_url=url)


def unused_options(directory: Path) -> list[Message]:
    """Give a notice if the project of a built directory has options, which DIR alone ignores."""
    places = [Path(os.path.normpath(directory / ".."))]
    # A project in the current directory says nothing about a site that was built elsewhere.
    if directory.resolve().is_relative_to(Path.cwd().resolve()):
        places.insert(0, Path())
    return _unused([f for place in places for f in config_files_in(place)], "DIR was given")


def _unused(files: Iterable[Path], cause: str) -> list[Message]:
    for file in files:
        # This run does not depend on the file, so a fault in it is no reason to stop.
        with suppress(SitemapError, OSError):
            if Project(file).own_options():
                text = (
                    f"The options of sitemap-ext in {file} are not used, because {cause}. To use "
                    f"them, add --config {file}."
                )
                return [notice("config-not-used", text)]
    return []
