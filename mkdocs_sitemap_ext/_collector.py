"""MkDocs' files to the core's Pages, over one build of every language."""

import os
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page as MkDocsPage
from msgspec.structs import replace

from mkdocs_sitemap_ext._cache import Memory, Reading
from mkdocs_sitemap_ext._others import (
    blog,
    gen_files,
    i18n,
    include_markdown,
    literate_nav,
    mkdocstrings,
    monorepo,
    redirects,
    snippets,
)
from sitemap_ext import Page
from sitemap_ext.host import Build, front_matter


def _own_template(page: MkDocsPage, config: MkDocsConfig) -> str | None:
    """A landing page often has its content in the template that its front matter names."""
    folder, name = config.theme.custom_dir, page.meta.get("template")
    path = os.path.join(folder, name) if folder and isinstance(name, str) else ""
    return path if os.path.isfile(path) else None


def _is_template(file: File, config: MkDocsConfig) -> bool:
    """With `custom_dir` inside the docs folder, MkDocs copies the templates into the site."""
    folder, path = config.theme.custom_dir, file.abs_src_path
    inside = folder and path and folder != config.docs_dir and path.startswith(folder + os.sep)
    return bool(inside) and not file.is_documentation_page()


class Collector:
    def __init__(self, config: MkDocsConfig, build: Build) -> None:
        self._attempt = build.attempt
        #: Taken before monorepo swaps it for a temporary copy.
        self.docs = Path(config.docs_dir)
        self._config = config
        self._memory = Memory(config.site_dir)
        self._pages: dict[str, Page] = {}
        self._snippets = snippets.Recorder()
        self._snippets.attach(config)
        self._included_before = 0

    def prepare(self, files: Files, config: MkDocsConfig) -> None:
        """`--dirty` skips unchanged pages. One that is not remembered must be read after all."""
        self._config = config
        self._snippets.attach(config)
        for file in files.documentation_pages():
            if not file.is_modified() and not self._memory.recall(file.dest_uri):
                file.is_modified = lambda: True  # type: ignore[method-assign]

    def start_page(self) -> None:
        self._snippets.files.clear()
        self._included_before = len(
            self._attempt("include-markdown", include_markdown.included, self._config) or ()
        )

    def finish_page(self, page: MkDocsPage, html: str) -> None:
        config = self._config
        dependencies = {
            *self._snippets.files,
            *(self._attempt("include-markdown", include_markdown.included, config) or ())[
                self._included_before :
            ],
            *(self._attempt("mkdocstrings", mkdocstrings.modules, config, html) or ()),
        }
        if template := _own_template(page, config):
            dependencies.add(template)
        # MkDocs takes front matter with an impossible date for text.
        meta = front_matter(page.meta, page.markdown or "")
        origin = self._attempt("gen-files", gen_files.source, config, page.file, self.docs)
        self._memory.learn(page.file.dest_uri, Reading(meta, sorted(dependencies), origin))

    def add(self, files: Files, config: MkDocsConfig) -> None:
        for file in files:
            is_draft = file.inclusion is InclusionLevel.DRAFT
            if file.inclusion.is_included() or (is_draft and file.is_documentation_page()):
                self._pages[file.dest_uri] = self._page(file, config)
        for name in config.theme.static_templates:
            page = Page(name, rendered=False, omit="helper" if name == "search.html" else None)
            self._pages.setdefault(name, page)
        for file in self._attempt("redirects", redirects.stubs, config) or ():
            page = Page(file.dest_uri, file.url, rendered=False, omit="helper")
            self._pages.setdefault(file.dest_uri, page)

    def _page(self, file: File, config: MkDocsConfig) -> Page:
        reading = self._memory.known.get(file.dest_uri) or Reading()
        source = (
            reading.source
            or self._attempt("monorepo", monorepo.source, config, file)
            or file.abs_src_path
        )
        dependencies = (*reading.dependencies, *(self._attempt("blog", blog.posts, file) or ()))
        page = Page(
            file.dest_uri,
            file.url,
            Path(source) if source else None,
            file.src_uri,
            tuple(map(Path, dependencies)),
            reading.meta,
            rendered=file.is_documentation_page(),
            generated=file.generated_by is not None and not reading.source,
        )
        if file.inclusion is InclusionLevel.DRAFT or self._attempt("blog", blog.is_draft, file):
            return replace(page, omit="draft")
        if _is_template(file, config) or self._attempt(
            "literate-nav", literate_nav.is_summary, config, file
        ):
            return replace(page, omit="helper")
        return self._attempt("i18n", i18n.localised, page, file) or page

    def finish(self) -> list[Page]:
        self._memory.save()
        return list(self._pages.values())
