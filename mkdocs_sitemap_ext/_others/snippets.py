"""pymdownx.snippets: the files that a page includes, nested ones too."""

import os
from typing import Any

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from mkdocs.config.defaults import MkDocsConfig


class Recorder(Extension):
    def __init__(self) -> None:
        super().__init__()
        self.files: set[str] = set()

    def attach(self, config: MkDocsConfig) -> None:
        """Join the end of the extensions, so that snippets is set up before us."""
        extensions: list[Any] = config.markdown_extensions
        others = [each for each in extensions if not isinstance(each, Recorder)]
        if any("snippets" in str(each) for each in others):
            extensions[:] = [*others, self]

    def extendMarkdown(self, md: Markdown) -> None:
        if "snippet" in md.preprocessors:
            self._watch(md.preprocessors["snippet"])

    def _watch(self, snippets: Preprocessor) -> None:
        find = getattr(snippets, "get_snippet_path", None)
        if find is None:
            return

        def recording(*arguments: Any, **keywords: Any) -> Any:
            found = find(*arguments, **keywords)
            if isinstance(found, str):
                # An `auto_append` file goes into every page, and so says nothing about any.
                appended = {find(name) for name in getattr(snippets, "auto_append", ())}
                if appended.isdisjoint({found, *getattr(snippets, "seen", ())}):
                    self.files.add(os.path.abspath(found))
            return found

        snippets.get_snippet_path = recording  # type: ignore[attr-defined]
