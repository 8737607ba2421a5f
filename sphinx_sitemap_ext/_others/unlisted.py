"""The extensions that write pages which no sitemap should list: drafts and redirects."""

import json
import posixpath
from importlib import import_module
from pathlib import Path
from typing import Any


def ablog_drafts(app: Any) -> set[str]:
    """Return ablog's list of drafts, and each document whose posts have no date or a future one."""
    tomorrow = import_module("ablog.blog").TOMORROW
    names = {posixpath.join(app.config.blog_path, "drafts")}
    # The attribute is missing until ablog has read a document in this process.
    for docname, posts in getattr(app.env, "ablog_posts", {}).items():
        if posts and not any(post["date"] and post["date"] < tomorrow for post in posts):
            names.add(docname)
    return names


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
