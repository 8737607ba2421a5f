"""Add to the pages of a built directory what its MkDocs or Zensical project says about them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sitemap_ext._model import Page
from sitemap_ext._options.patterns import Patterns
from sitemap_ext._pages.front_matter import read_markdown_meta
from sitemap_ext._project.api_modules import ApiModules
from sitemap_ext._project.blog import Blog, excerpt_paths
from sitemap_ext._project.config_file import merge
from sitemap_ext._project.folder import MARKDOWN_SUFFIXES, directory_pages, read_source
from sitemap_ext._project.includes import Includes
from sitemap_ext._project.settings import Project, nested
from sitemap_ext._protocol.urls import is_html, link_to

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n.*?\n(?:---|\.\.\.)[ \t]*$", re.S | re.M)


class ProjectPages:
    """Gives the pages of a site the sources, front matter and includes that the plugin would."""

    def __init__(self, project: Project, directory: Path) -> None:
        self._project = project
        self._directory = directory
        self._includes = Includes(project)
        self._meta_names = [m.get("meta_file") or ".meta.yml" for m in project.plugins("meta")]
        self._defaults: dict[Path, dict[str, Any]] = {}

    def config_files(self) -> list[Path]:
        """Return the configuration, the site's own code, and the files that every page includes."""
        return sorted({*self._project.config_files(), *self._includes.appended})

    def pages(self) -> list[Page]:
        """Return every file of the site, and the Markdown pages that the project leaves out."""
        project = self._project
        found = directory_pages(self._directory, project.docs, project.use_directory_urls)
        pages = {page.path: page for page in found}
        for settings in project.plugins("blog"):
            self._match_blog(Blog(project, settings), pages)
        for settings in project.plugins("mkdocstrings")[:1]:
            self._add_modules(ApiModules(project, settings), pages)
        built = [self._with_includes(page) for page in pages.values()]
        return [*built, *(page for page in self._unbuilt() if page.path not in pages)]

    def _with_includes(self, page: Page) -> Page:
        if not (page.rendered and page.source):
            return page
        text = read_source(page.source)
        meta = self._meta(page.source, text)
        files = {*page.dependencies, *self._includes.of(page.source, text)}
        custom_dir = nested(self._project.settings, "theme", "custom_dir")
        if custom_dir and isinstance(meta.get("template"), str):
            files.add(self._project.path(custom_dir) / meta["template"])
        return replace(page, meta=meta, dependencies=tuple(sorted(files)))

    def _meta(self, source: Path, text: str) -> dict[str, Any]:
        """Return a page's front matter, merged over that of the `.meta.yml` files above it."""
        return merge(self._defaults_in(source.parent), read_markdown_meta(text), add_lists=True)

    def _defaults_in(self, directory: Path) -> dict[str, Any]:
        if not self._meta_names or not directory.is_relative_to(self._project.docs):
            return {}
        if directory not in self._defaults:
            meta = {} if directory == self._project.docs else self._defaults_in(directory.parent)
            for file in (directory / str(name) for name in self._meta_names):
                if os.path.isfile(file):
                    text = read_source(file).removeprefix("---\n")
                    meta = merge(meta, read_markdown_meta(f"---\n{text}\n---\n"), add_lists=True)
            self._defaults[directory] = meta
        return self._defaults[directory]

    def _html(self, page: Page) -> str:
        file = self._directory / page.path
        return read_source(file) if is_html(page.path) and os.path.isfile(file) else ""

    def _add_modules(self, modules: ApiModules, pages: dict[str, Page]) -> None:
        for path, page in pages.items():
            if files := modules.of(self._html(page)):
                pages[path] = replace(page, dependencies=(*page.dependencies, *files))

    def _match_blog(self, blog: Blog, pages: dict[str, Page]) -> None:
        """Give each post its source, and each view the sources of all its posts."""
        for file in _markdown_files(blog.posts):
            text = read_source(file)
            blog.add_post(file, self._meta(file, text), _FRONT_MATTER.sub("", text))
        inside = [p for p in pages.values() if p.path.startswith(blog.prefix) and is_html(p.path)]
        excerpts = {page.path: excerpt_paths(self._html(page), page.path, pages) for page in inside}
        for page in inside:
            if not (page.source or excerpts[page.path]) and (post := blog.post_at(page.path)):
                name = Path(os.path.relpath(post, self._project.docs)).as_posix()
                pages[page.path] = replace(page, source=post, source_name=name, rendered=True)
        views = defaultdict[str, set[Path]](set)
        for path, posts in excerpts.items():
            views[blog.view_of(path)].update(filter(None, (pages[post].source for post in posts)))
        for path in filter(excerpts.get, excerpts):
            pages[path] = replace(pages[path], dependencies=tuple(views[blog.view_of(path)]))

    def _unbuilt(self) -> Iterator[Page]:
        project = self._project
        settings = [project.text(name) or "" for name in ("draft_docs", "exclude_docs")]
        drafts, excluded = (Patterns([text]) for text in settings)
        for file in _markdown_files(project.docs) if any(settings) else ():
            name = file.relative_to(project.docs).as_posix()
            if drafts.match(name) or excluded.match(name):
                stem = re.sub(r"(?<![^/])README$", "index", os.path.splitext(name)[0])
                is_directory = project.use_directory_urls and file.stem not in ("index", "README")
                path = f"{stem}/index.html" if is_directory else f"{stem}.html"
                page = Page(path, link_to(path, folders=project.use_directory_urls), file, name)
                yield replace(page, omit="unbuilt" if excluded.match(name) else "draft")


def _markdown_files(directory: Path) -> Iterator[Path]:
    for parent, directories, names in os.walk(directory):
        directories[:] = sorted(name for name in directories if not name.startswith("."))
        for name in sorted(names):
            if name.endswith(MARKDOWN_SUFFIXES) and not name.startswith("."):
                yield from filter(os.path.isfile, [Path(parent, name)])
