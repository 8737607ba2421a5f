"""Find the files that configure an MkDocs site. A change to one of them can change any page."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from mkdocs.config.defaults import MkDocsConfig

_INHERIT = re.compile(r"""^["']?INHERIT["']? *:(.*(?:\n +.*)*)""", re.M)


def configuration_and_hooks(config: MkDocsConfig) -> Iterator[Path]:
    """Yield mkdocs.yml, the files that it inherits from, and the hooks."""
    file, seen = Path(config.config_file_path or "mkdocs.yml").absolute(), set()
    while file.is_file() and file not in seen:
        seen.add(file)
        yield file
        # MkDocs does not keep the parent's name, and parsing a long `nav` again would be slow.
        if parent := _INHERIT.search(file.read_text("utf-8-sig", "replace")):
            with suppress(yaml.YAMLError):
                file = Path(os.path.normpath(file.parent / str(yaml.safe_load(parent[1]))))
    hooks: Any = config.hooks
    yield from (Path(hook.__file__) for hook in hooks.values())
