"""sphinx-autoapi: it parses modules without importing them, and records no dependency."""

from collections import defaultdict
from pathlib import Path
from typing import Any


def sources(app: Any) -> dict[str, list[Path]]:
    if "autoapi.extension" not in app.extensions:
        return {}
    objects = app.env.autoapi_all_objects
    found: defaultdict[str, set[Path]] = defaultdict(set)
    for name, entry in app.env.domaindata["py"]["objects"].items():
        if name in objects:
            # An object that a package imports from a private module is defined there.
            for dotted in (name, objects[name].obj.get("original_path") or ""):
                while dotted and not (dotted in objects and "file_path" in objects[dotted].obj):
                    dotted = dotted.rpartition(".")[0]
                if dotted:
                    found[entry.docname].add(Path(objects[dotted].obj["file_path"]))
    return {docname: sorted(files) for docname, files in found.items()}
