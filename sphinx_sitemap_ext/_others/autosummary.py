"""autosummary: its tables show signatures and summaries, and it writes a stub for each row."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes

from sphinx_sitemap_ext._others.python_objects import file_of_name
from sphinx_sitemap_ext._traces import current_trace


def summarised_names(doctree: Any) -> Iterator[str]:
    """Yield the full name of the object in each row of the document's tables."""
    from sphinx.ext.autosummary import autosummary_table

    for table in doctree.findall(autosummary_table):
        for row in table.findall(nodes.row):
            if link := row[0].next_node(addnodes.pending_xref):
                yield link["reftarget"]


def trace(env: Any, doctree: Any) -> list[Path]:
    """Note the stubs of the document's tables, and return the modules that the tables summarise."""
    from sphinx.ext.autosummary import autosummary_toc

    if env.config.autosummary_generate:
        for toc in doctree.findall(autosummary_toc):
            for tree in toc.findall(addnodes.toctree):
                current_trace(env).stubs += tree["includefiles"]
    return list(filter(None, map(file_of_name, summarised_names(doctree))))
