"""mkdocs-literate-nav: its navigation file is also rendered as a page."""

from typing import Any


def is_summary(plugin: Any, file: Any) -> bool:
    """Recognise the navigation file."""
    # Some sites keep the navigation in their index pages, which are real pages.
    if file.name == "index":
        return False
    return bool(file.src_uri.rpartition("/")[2] == plugin.config["nav_file"])
