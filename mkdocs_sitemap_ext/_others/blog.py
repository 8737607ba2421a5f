"""Material's blog: views that are made of posts, and drafts."""

from functools import cache
from typing import Any


@cache
def _is_from_blog(page_type: type, kind: str) -> bool:
    return any(
        base.__name__ == kind and base.__module__.startswith("material.plugins.blog")
        for base in page_type.__mro__
    )


def is_post(page: Any) -> bool:
    return _is_from_blog(page.__class__, "Post")


def posts(file: Any) -> list[str]:
    """Return the sources of the posts in an index, archive or category, on any of its pages."""
    if not _is_from_blog(file.page.__class__, "View"):
        return []
    return [post.file.abs_src_path for post in file.page.posts if post.file.abs_src_path]


def is_draft(file: Any) -> bool:
    """Recognise a draft, which `serve` builds like any other post."""
    return is_post(file.page) and bool(file.page.config.draft)
