"""Tell the top directory of a build from a section inside one."""

import os
from pathlib import Path

_ONLY_AT_THE_TOP = (
    "_static/documentation_options.js",
    "search/search_index.json",
    "assets/javascripts/workers",
)


def is_build_root(directory: Path) -> bool:
    """Tell whether Sphinx, MkDocs or Zensical wrote a whole site into this directory."""
    return any(os.path.exists(directory / name) for name in _ONLY_AT_THE_TOP)
