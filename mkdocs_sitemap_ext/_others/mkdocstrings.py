"""mkdocstrings: the modules that define the Python objects on a page."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

_TAG_WITH_ID = re.compile(r'<\w[^<>]*?\sid="([^"]+)"[^<>]*')


def _is_object(tag: str, name: str) -> bool:
    """Tell an object's anchor from that of an ordinary heading that is named like a package."""
    return "." in name or tag.startswith("<a ") or "doc-heading" in tag or "doc-object" in tag


def modules(plugin: Any, html: str) -> set[str]:
    """Return the files that define the objects which have an anchor in a page's HTML."""
    if "doc-object" not in html or not plugin.config.enabled:
        return set()
    handlers, griffe = plugin.handlers, sys.modules.get("griffe")
    names = [match[1] for match in _TAG_WITH_ID.finditer(html) if _is_object(match[0], match[1])]
    files = set()
    for handler in handlers.seen_handlers:
        # The legacy Python handler does not use griffe, and neither do those for other languages.
        if griffe is None or type(handler).__name__ != "PythonHandler":
            continue
        collection = handler._modules_collection
        for name in names:
            # Not every id is an object, and an alias may lead to a package that is not loaded.
            with suppress(KeyError, ValueError, griffe.GriffeError):
                found = collection[name]
                path = (found.final_target if found.is_alias else found).filepath
                if isinstance(path, Path):
                    files.add(str(path.absolute()))
    return files
