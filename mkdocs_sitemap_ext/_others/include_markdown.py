"""mkdocs-include-markdown-plugin: it lists what it includes, so that `serve` can watch it."""

from typing import Any


def included(plugin: Any) -> list[object]:
    """Return every include so far. What the list gains during a page belongs to that page."""
    files: list[object] = plugin._files_watcher.included_files
    return files
