"""The extensions that make pages from runnable code: sphinx-gallery and myst-nb."""

import glob
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from docutils import nodes


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def gallery_directories(app: Any) -> list[Path]:
    """Return the directories that sphinx-gallery writes into."""
    conf = app.config.sphinx_gallery_conf
    names = [*_as_list(conf["gallery_dirs"]), conf.get("backreferences_dir")]
    # A gallery may be written into the directory of its own scripts.
    examples = {Path(app.srcdir, name) for name in _as_list(conf["examples_dirs"])}
    return sorted({Path(app.srcdir, name) for name in names if name} - examples)


def gallery_sources(app: Any) -> dict[str, list[Path]]:
    """Map each document that sphinx-gallery wrote to the files that it is made from."""
    conf, found = app.config.sphinx_gallery_conf, {}
    suffixes = sorted(conf.get("example_extensions") or [".py"])
    pairs = zip(_as_list(conf["examples_dirs"]), _as_list(conf["gallery_dirs"]), strict=False)
    for examples, gallery in pairs:
        target = Path(app.srcdir, gallery)
        for docname in app.env.found_docs:
            if not Path(app.srcdir, docname).is_relative_to(target):
                continue
            origin = Path(app.srcdir, examples, Path(app.srcdir, docname).relative_to(target))
            patterns = [glob.escape(origin.name) + suffix for suffix in (*suffixes, ".rst")]
            if PurePosixPath(docname).name == "index":
                patterns += ["GALLERY_HEADER.*", "README.*", *(f"**/*{s}" for s in suffixes)]
            found[docname] = sorted(f for pattern in patterns for f in origin.parent.glob(pattern))
    return found


def loaded_files(env: Any, doctree: Any) -> Iterator[Path]:
    """Yield the files that the cells of a myst-nb notebook take code from, with `:load:`."""
    for node in doctree.findall(nodes.container):
        if node.get("nb_element") == "cell_code" and "load" in node["cell_metadata"]:
            yield Path(env.doc2path(env.docname)).parent / node["cell_metadata"]["load"]
