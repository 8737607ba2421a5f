"""mkdocs-literate-nav: its navigation file is also rendered as a page."""

from typing import Any


def is_summary(config: Any, file: Any) -> bool:
    """Recognise the navigation file."""
    plugin = config.plugins.get("literate-nav")
    # Some sites keep the navigation in their index pages, which are real pages.
    if plugin is None or file.name == "index":
        return False
    return bool(file.src_uri.rpartition("/")[2] == plugin.config["nav_file"])
