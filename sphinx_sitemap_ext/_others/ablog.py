"""ablog: it builds drafts like other posts, and a page that lists them."""

import posixpath
from importlib import import_module
from typing import Any


def drafts(app: Any) -> set[str]:
    """Return the list of drafts, and each document whose posts have no date or a future one."""
    tomorrow = import_module("ablog.blog").TOMORROW
    names = {posixpath.join(app.config.blog_path, "drafts")}
    # The attribute is missing until ablog has read a document in this process.
    for docname, posts in getattr(app.env, "ablog_posts", {}).items():
        if posts and not any(post["date"] and post["date"] < tomorrow for post in posts):
            names.add(docname)
    return names
