"""autosummary and apidoc: stubs that are named after the object they document."""

from pathlib import Path
from typing import Any


def sources(app: Any) -> dict[str, list[Path]]:
    """autodoc has recorded each stub's module already, so only the stubs need naming."""
    renamed = getattr(app.config, "autosummary_filename_map", {})
    return {
        entry.docname: []
        for name, entry in app.env.domaindata["py"]["objects"].items()
        if entry.docname.rpartition("/")[2] == renamed.get(name, name)
    }
