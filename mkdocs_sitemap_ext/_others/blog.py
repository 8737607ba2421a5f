"""Material's blog: views made of posts, and drafts."""

from typing import Any


def _is_post(page: Any) -> bool:
    return type(page).__module__.startswith("material.plugins.blog") and hasattr(page, "excerpt")


def posts(file: Any) -> list[str]:
    """The sources of the posts in an index, archive or category, on whichever of its pages."""
    return [post.file.abs_src_path for post in getattr(file.page, "posts", ()) if _is_post(post)]


def is_draft(file: Any) -> bool:
    """`serve` renders drafts like any other post."""
    return _is_post(file.page) and bool(file.page.config.draft)
