"""The plugins that make pages, or give a page another source than its file."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File


@cache
def _is_from_blog(page_type: type, kind: str) -> bool:
    return any(
        base.__name__ == kind and base.__module__.startswith("material.plugins.blog")
        for base in page_type.__mro__
    )


def is_blog_post(page: Any) -> bool:
    return _is_from_blog(page.__class__, "Post")


def posts_in_view(file: Any) -> list[str]:
    """Return the sources of the posts on any page of a view of Material's blog."""
    if not _is_from_blog(file.page.__class__, "View"):
        return []
    return [post.file.abs_src_path for post in file.page.posts if post.file.abs_src_path]


def is_draft_post(file: Any) -> bool:
    """Recognise a draft of Material's blog, which `serve` builds like any other post."""
    return is_blog_post(file.page) and bool(file.page.config.draft)


def _gen_files_instances(config: Any) -> list[Any]:
    # MkDocs calls a second instance "gen-files #2".
    return [plugin for name, plugin in config.plugins.items() if name.split()[0] == "gen-files"]


def gen_files_scripts(config: Any) -> list[Path]:
    """Return the scripts that write pages for mkdocs-gen-files."""
    return [
        Path(script)
        for plugin in _gen_files_instances(config)
        for script in plugin.config["scripts"]
    ]


def gen_files_source(config: Any, file: Any, docs: Path) -> str | None:
    """Return the file given to `set_edit_path`, or the page that a script only appended to."""
    if file.generated_by != "mkdocs-gen-files":
        return None
    candidates = [docs / file.src_uri]
    for plugin in _gen_files_instances(config):
        if edit_path := plugin._edit_paths.get(file.src_uri):
            # An edit path starts where `edit_uri` points: the docs directory or the project's root.
            root = Path(config.config_file_path).parent
            candidates = [docs / edit_path, root / edit_path, *candidates]
    return next((str(path) for path in candidates if path.is_file()), None)


def monorepo_source(plugin: Any, file: Any) -> str | None:
    """Return the original of a file in monorepo's merged, temporary docs directory."""
    if plugin.originalDocsDir is None or file.generated_by:
        return None
    for alias, directory in reversed(plugin.merger.docs_dirs):
        prefix = f"{alias}/" if alias else ""
        original: str = os.path.join(directory, file.src_uri.removeprefix(prefix))
        if file.src_uri.startswith(prefix) and os.path.isfile(original):
            return os.path.abspath(original)
    return None


def is_navigation_file(plugin: Any, file: Any) -> bool:
    """Recognise literate-nav's navigation file, which is also rendered as a page."""
    # Some sites keep the navigation in their index pages, which are real pages.
    if file.name == "index":
        return False
    return bool(file.src_uri.rpartition("/")[2] == plugin.config["nav_file"])


def redirect_stubs(plugin: Any, config: Any) -> list[File]:
    """Return a File for each stub that mkdocs-redirects will write straight into the site."""
    names = plugin.config["redirect_maps"]
    return [File(name, "", "", config.use_directory_urls) for name in names]
