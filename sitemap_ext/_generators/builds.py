"""Find the builds inside an assembled site, and the HTML files of each."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sitemap_ext._generators.helper_pages import is_helper_page
from sitemap_ext._protocol.urls import is_html

_ONLY_AT_THE_TOP = {
    "_static/documentation_options.js": "sphinx",
    "search/search_index.json": "mkdocs",
    "assets/javascripts/workers": "mkdocs",
}
_TOP_DIRECTORIES = {path.partition("/")[0] for path in _ONLY_AT_THE_TOP}


class SiteFile(NamedTuple):
    """An HTML file, or a symlink to a directory. The path of a directory ends in a slash."""

    path: str
    #: False for a symlink or a pipe.
    is_regular: bool
    #: True if it has a name that its generator uses for a search page, an index or a listing.
    has_helper_name: bool = False


def is_build_root(directory: Path) -> bool:
    """Tell whether Sphinx, MkDocs or Zensical wrote a whole site into this directory."""
    return bool(_generator_of(os.path.join(directory, "")))


def html_files(directory: Path) -> list[SiteFile]:
    """List the HTML files below a directory, in order, without following symlinks.

    It reads each directory once and opens no file, since old versions can have many pages.
    """
    top = os.path.join(directory, "")

    def scan(folder: str, build: str, generator: str) -> Iterator[SiteFile]:
        entries = []
        with suppress(PermissionError), os.scandir(top + folder) as found:
            entries = [entry for entry in found if entry.name[0] != "."]
        if any(entry.name in _TOP_DIRECTORIES for entry in entries):
            if made_by := _generator_of(top + folder):
                build, generator = folder, made_by
        for entry in entries:
            path = folder + entry.name
            if entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
                yield from scan(f"{path}/", build, generator)
            elif is_html(path):
                name = path[len(build) : path.rindex(".")].removesuffix("/index")
                is_helper = name == "404" or is_helper_page(generator, name)
                yield SiteFile(path, entry.is_file(follow_symlinks=False), is_helper)
            elif (entry.is_symlink() or _is_junction(entry)) and os.path.isdir(entry):
                # Sphinx's asset directories, such as _static, are often shared this way.
                yield SiteFile(f"{path}/", False, has_helper_name=entry.name[0] == "_")

    return sorted(scan("", "", ""))


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Tell whether an entry is Windows' other kind of link to a directory."""
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


def _generator_of(folder: str) -> str:
    found = (name for path, name in _ONLY_AT_THE_TOP.items() if os.path.exists(folder + path))
    return next(found, "")
