"""mkdocs-gen-files: the real file behind a page in its temporary folder."""

from pathlib import Path
from typing import Any


def source(config: Any, file: Any, docs: Path) -> str | None:
    """The file given to `set_edit_path`, or the page that a script only appended to."""
    if file.generated_by != "mkdocs-gen-files":
        return None
    candidates = [docs / file.src_uri]
    for plugin in config.plugins.values():
        if edit_path := getattr(plugin, "_edit_paths", {}).get(file.src_uri):
            # An edit path starts where `edit_uri` points: the docs folder, or the project's root.
            root = Path(config.config_file_path).parent
            candidates = [docs / edit_path, root / edit_path, *candidates]
    return next((str(path) for path in candidates if path.is_file()), None)
