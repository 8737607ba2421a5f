"""pymdownx.snippets: the files that a page includes, nested ones too."""

import os
from typing import Any

from markdown import Extension, Markdown
from mkdocs.config.defaults import MkDocsConfig

from sitemap_ext.host import Build


class Recorder(Extension):
    """A Markdown extension that adds each included file to `files`."""

    def __init__(self, build: Build) -> None:
        super().__init__()
        self._attempt = build.attempt
        self.files: set[str] = set()
        #: The `auto_append` files, and what they include.
        self.appended: set[str] = set()

    def attach(self, config: MkDocsConfig) -> None:
        """Add this extension last, so that snippets is set up before it."""
        extensions: list[Any] = config.markdown_extensions
        others = [each for each in extensions if not isinstance(each, Recorder)]
        if any("snippets" in str(each) for each in others):
            extensions[:] = [*others, self]

    def extendMarkdown(self, md: Markdown) -> None:
        if "snippet" in md.preprocessors:
            self._attempt("pymdownx.snippets", self._watch, md.preprocessors["snippet"])

    def _watch(self, snippets: Any) -> None:
        find, auto_append = snippets.get_snippet_path, snippets.auto_append

        def recording(*arguments: Any, **keywords: Any) -> Any:
            found = find(*arguments, **keywords)
            if isinstance(found, str):
                # An `auto_append` file goes into every page, so it dates none.
                appended = {find(name) for name in auto_append}
                is_own = appended.isdisjoint({found, *getattr(snippets, "seen", ())})
                (self.files if is_own else self.appended).add(os.path.abspath(found))
            return found

        snippets.get_snippet_path = recording
