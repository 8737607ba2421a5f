"""Turn MkDocs' files into the core's Pages, over one build of every language."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page as MkDocsPage
from msgspec.structs import replace

from mkdocs_sitemap_ext._cache import CachedPage, PageCache
from mkdocs_sitemap_ext._opened import OpenedFiles
from mkdocs_sitemap_ext._others import i18n, includes, origins
from sitemap_ext import Page
from sitemap_ext.host import Build, StrayFinder, front_matter

_T = TypeVar("_T")


class Collector:
    """Gathers the pages of a build.

    For each language, call `prepare`, then `start_page` and `finish_page` for each page that MkDocs
    reads, then `add`. Call `finish` when the whole site is on disk.
    """

    def __init__(self, config: MkDocsConfig, build: Build, will_be_cleaned: bool) -> None:
        self._build = build
        self._attempt = build.attempt
        #: The docs directory, before monorepo replaces it with a temporary copy.
        self.docs = Path(config.docs_dir)
        self._config = config
        self._plugins = config.plugins
        self._will_be_cleaned = will_be_cleaned
        self._cache = PageCache(config.site_dir, build.needs_dependencies)
        self._strays = StrayFinder(config.site_dir, will_be_cleaned)
        self._pages: dict[str, Page] = {}
        self._unbuilt: dict[str, Page] = {}
        self._opened: OpenedFiles
        self._snippets = includes.SnippetRecorder(build)
        self._snippets.attach(config)
        self._templates: set[str] = set()
        self._included_before = 0
        self._shared: set[str] = set()

    def prepare(self, files: Files, config: MkDocsConfig) -> None:
        """Start to watch the pages, and make `--dirty` read those that the cache does not have."""
        self._config, self._plugins = config, config.plugins
        if not self._pages:
            self._strays.forget_cleaned()
        for file in () if self._will_be_cleaned else files.documentation_pages():
            if not file.is_modified() and not self._cache.load_if_fresh(file.dest_uri):
                file.is_modified = lambda: True  # type: ignore[method-assign]
        self._snippets.attach(config)
        self._ask("macros", includes.watch_macros, self._templates, self._build)
        self._opened = OpenedFiles(config, self.docs)
        if self._build.needs_dependencies:
            self._attempt("mkdocs", self._opened.start)

    def start_page(self) -> None:
        self._snippets.files.clear()
        self._templates.clear()
        self._included_before = len(self._included())

    def finish_page(self, page: MkDocsPage, html: str) -> None:
        """Note a page's front matter, and the files that known plugins put into it."""
        config = self._config
        dependencies = {
            *self._snippets.files,
            *self._templates,
            *map(str, self._included()[self._included_before :]),
            *(self._ask("mkdocstrings", includes.mkdocstrings_modules, html) or ()),
        }
        if template := _own_template(page, config):
            dependencies.add(template)
        # If the front matter has an impossible date, MkDocs leaves all of it in the Markdown.
        meta = front_matter(page.meta, page.markdown or "")
        source = self._attempt("gen-files", origins.gen_files_source, config, page.file, self.docs)
        appended = sorted(self._snippets.appended)
        cached = CachedPage(meta, sorted(dependencies), source=source, appended=appended)
        self._cache.store(page.file.dest_uri, cached)

    def _included(self) -> list[object]:
        return self._ask("include-markdown", includes.included_markdown) or []

    def _ask(self, name: str, question: Callable[..., _T], *arguments: object) -> _T | None:
        """Put a question to another plugin. Return None if the site lacks it, or if that fails."""
        plugin = self._plugins.get(name)
        return None if plugin is None else self._attempt(name, question, plugin, *arguments)

    def add(self, files: Files, config: MkDocsConfig) -> None:
        """Add the files of one language, once MkDocs has read its pages."""
        cached = self._cache.pages
        for path, opened in self._opened.stop().items():
            if path in cached:
                cached[path] = replace(cached[path], opened=opened)
        shared = self._opened_for_every_page(files)
        self._shared |= shared
        for file in files:
            if file.inclusion.is_included():
                self._pages[file.dest_uri] = self._page(file, config, shared)
            elif file.is_documentation_page() and not _is_always_excluded(file):
                self._unbuilt[file.dest_uri] = self._unbuilt_page(file)
        for name in config.theme.static_templates:
            page = Page(name, rendered=False, omit="helper" if name == "search.html" else None)
            self._pages.setdefault(name, page)
        for file in self._ask("redirects", origins.redirect_stubs, config) or ():
            page = Page(file.dest_uri, file.url, rendered=False, omit="helper")
            self._pages.setdefault(file.dest_uri, page)

    def _opened_for_every_page(self, files: Files) -> set[str]:
        """Return the files that date no page, because like a setting they concern them all."""
        pages = [self._cache.pages.get(file.dest_uri) for file in files.documentation_pages()]
        opened = [set(page.opened) for page in pages if page]
        return set.intersection(*opened) if len(opened) > 1 else set()

    def _page(self, file: File, config: MkDocsConfig, shared: set[str]) -> Page:
        cached = self._cache.pages.get(file.dest_uri) or CachedPage()
        source = (
            cached.source
            or self._ask("monorepo", origins.monorepo_source, file)
            or file.abs_src_path
        )
        dependencies = (
            *sorted({*cached.dependencies, *(f for f in cached.opened if f not in shared)}),
            *(self._attempt("blog", origins.posts_in_view, file) or ()),
        )
        page = Page(
            file.dest_uri,
            file.url,
            Path(source) if source else None,
            file.src_uri,
            tuple(map(Path, dependencies)),
            cached.meta,
            rendered=file.is_documentation_page(),
            generated=file.generated_by is not None and not cached.source,
        )
        if self._attempt("blog", origins.is_draft_post, file):
            return replace(page, omit="draft")
        if _is_template(file, config) or self._ask(
            "literate-nav", origins.is_navigation_file, file
        ):
            return replace(page, omit="helper")
        return self._attempt("i18n", i18n.localised, page, file) or page

    def _unbuilt_page(self, file: File) -> Page:
        # Material's blog excludes a post only if it is a draft.
        is_draft = file.inclusion is InclusionLevel.DRAFT or origins.is_blog_post(file.page)
        source = Path(file.abs_src_path) if file.abs_src_path else None
        page = Page(file.dest_uri, file.url, source, file.src_uri)
        return replace(page, omit="draft" if is_draft else "unbuilt")

    def config_files(self) -> list[Path]:
        """Return the configuration, the site's own code, and the files read for every page."""
        hooks: Any = self._config.hooks
        appended = (file for page in self._cache.pages.values() for file in page.appended)
        files = {
            Path(self._config.config_file_path or "mkdocs.yml").absolute(),
            *(Path(hook.__file__) for hook in hooks.values()),
            *map(Path, {*self._shared, *appended}),
            *(self._ask("macros", includes.macros_config_files) or ()),
            *(self._attempt("gen-files", origins.gen_files_scripts, self._config) or ()),
        }
        return sorted(filter(os.path.isfile, files))

    def finish(self) -> list[Page]:
        """Return every page, with the files that hooks and plugins wrote into the site."""
        # `serve` builds drafts, so their files are in the site.
        drafts = {path: page for path, page in self._unbuilt.items() if path in self._cache.pages}
        pages = drafts | self._pages
        strays = self._strays.find(
            pages, self._cache.earlier_paths, self._config.use_directory_urls
        )
        self._cache.save([*strays.stale, *(pages.keys() - self._cache.pages.keys())])
        pages |= {page.path: page for page in strays.written}
        return list((self._unbuilt | pages).values())


def _own_template(page: MkDocsPage, config: MkDocsConfig) -> str | None:
    """Return the template that the front matter names, which often holds a landing page's text."""
    name = page.meta.get("template")
    if not isinstance(name, str) or not config.theme.custom_dir:
        return None
    path = os.path.join(config.theme.custom_dir, name)
    return path if os.path.isfile(path) else None


def _is_template(file: File, config: MkDocsConfig) -> bool:
    """Recognise a template that MkDocs copies because `custom_dir` is in the docs directory."""
    if file.is_documentation_page():
        return False
    custom, path = config.theme.custom_dir, file.abs_src_path
    return bool(custom and path and custom != config.docs_dir and path.startswith(custom + os.sep))


def _is_always_excluded(file: File) -> bool:
    """Recognise hidden files and templates, which MkDocs excludes without any setting."""
    is_default = "/." in f"/{file.src_uri}" or file.src_uri.startswith("templates/")
    return is_default and file.inclusion is InclusionLevel.EXCLUDED
