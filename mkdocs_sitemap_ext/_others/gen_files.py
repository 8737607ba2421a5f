"""mkdocs-gen-files: the real file behind a page in its temporary directory."""

from pathlib import Path
from typing import Any


def _instances(config: Any) -> list[Any]:
    # MkDocs calls a second instance "gen-files #2".
    return [plugin for name, plugin in config.plugins.items() if name.split()[0] == "gen-files"]


def scripts(config: Any) -> list[Path]:
    """Return the scripts that write the pages."""
    return [Path(script) for plugin in _instances(config) for script in plugin.config["scripts"]]


def source(config: Any, file: Any, docs: Path) -> str | None:
    """Return the file given to `set_edit_path`, or the page that a script only appended to."""
    if file.generated_by != "mkdocs-gen-files":
        return None
    candidates = [docs / file.src_uri]
    for plugin in _instances(config):
        if edit_path := plugin._edit_paths.get(file.src_uri):
            # An edit path starts where `edit_uri` points: the docs directory or the project's root.
            root = Path(config.config_file_path).parent
            candidates = [docs / edit_path, root / edit_path, *candidates]
    return next((str(path) for path in candidates if path.is_file()), None)
