"""Decide whether search engines would index a file of the site."""

from sitemap_ext._generators.helper_pages import not_a_page
from sitemap_ext._html.head import Head
from sitemap_ext._model import Omitted


def why_not_a_page(path: str, head: Head, *, rendered: bool = False) -> Omitted | None:
    """Return the reason why an HTML file is not a page for readers, or None if it is one."""
    return not_a_page(
        path, rendered=rendered, titled=bool(head.title), has_canonical=bool(head.canonicals)
    )
