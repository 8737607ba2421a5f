"""mkdocstrings: the modules that define the objects on a page."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

_ID = re.compile(r'\bid="([^"]+)"')


def modules(config: Any, html: str) -> set[str]:
    plugin = config.plugins.get("mkdocstrings")
    if plugin is None or "doc-object" not in html:
        return set()
    handlers = plugin.handlers
    # Sifting the page's ids is linear; searching the inventory for each page would not be.
    names = [name for name in _ID.findall(html) if "." in name or name in handlers.inventory]
    files = set()
    for handler in handlers.seen_handlers:
        collection = getattr(handler, "_modules_collection", {})
        for name in names:
            # Not every id is an object, and an alias may lead to a package that is not loaded.
            with suppress(Exception):
                found = collection[name]
                path = (found.final_target if found.is_alias else found).filepath
                if isinstance(path, Path):
                    files.add(str(path.absolute()))
    return files
