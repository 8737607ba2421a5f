"""sphinx-reredirects and rediraffe: their stubs are written straight into the site."""

import json
import posixpath
from pathlib import Path
from typing import Any


def stubs(app: Any) -> list[str]:
    """The names of the pages that they stand in for."""
    names: list[str] = []
    if "sphinx_reredirects" in app.extensions:
        names += (name.removesuffix(".html").strip("/") for name in app.config.redirects)
    if "sphinxext.rediraffe" in app.extensions:
        written = json.loads(Path(app.outdir, "_rediraffe_redirected.json").read_bytes())
        names += (posixpath.splitext(name)[0] for name in written)
    return [name for name in names if name and ".." not in name.split("/")]
