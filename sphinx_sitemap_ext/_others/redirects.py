"""sphinx-reredirects and rediraffe: they write their stubs straight into the site."""

import json
import posixpath
from pathlib import Path
from typing import Any


def reredirects_stubs(app: Any) -> list[str]:
    """Return the names of the pages that sphinx-reredirects replaces with stubs."""
    return [name.removesuffix(".html").strip("/") for name in app.config.redirects]


def rediraffe_stubs(app: Any) -> list[str]:
    """Return the names of the pages that rediraffe wrote stubs for."""
    is_supported = type(app.builder).__name__ in ("StandaloneHTMLBuilder", "DirectoryHTMLBuilder")
    if not (is_supported and app.config.rediraffe_redirects):
        return []
    written = json.loads(Path(app.outdir, "_rediraffe_redirected.json").read_bytes())
    return [posixpath.splitext(name)[0] for name in written]
