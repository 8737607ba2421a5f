"""myst-nb: a code cell can take its code from a file, with `:load:`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes


def loaded_files(env: Any, doctree: Any) -> Iterator[Path]:
    """Yield the files that the cells of a notebook load."""
    for node in doctree.findall(nodes.container):
        if node.get("nb_element") == "cell_code" and "load" in node["cell_metadata"]:
            yield Path(env.doc2path(env.docname)).parent / node["cell_metadata"]["load"]
