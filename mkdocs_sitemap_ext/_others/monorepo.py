"""mkdocs-monorepo-plugin: the original of a file in its merged, temporary docs directory."""

import os
from typing import Any


def source(plugin: Any, file: Any) -> str | None:
    """Return a file's original. The plugin restores the path only for pages that MkDocs reads."""
    if plugin.originalDocsDir is None or file.generated_by:
        return None
    for alias, directory in reversed(plugin.merger.docs_dirs):
        prefix = f"{alias}/" if alias else ""
        original: str = os.path.join(directory, file.src_uri.removeprefix(prefix))
        if file.src_uri.startswith(prefix) and os.path.isfile(original):
            return os.path.abspath(original)
    return None
