"""mkdocs-macros: Jinja keeps the templates that pages include, so it opens each one only once."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from jinja2 import TemplateError, nodes


def watch(plugin: Any, files: set[str]) -> None:
    """Make the plugin add each template that it uses to `files`, even one that it has cached."""
    env = plugin.env
    load = type(env)._load_template
    imported: dict[str, list[str]] = {}

    def note(template: Any, seen: set[str]) -> None:
        if template.name in seen or not os.path.isfile(template.filename or ""):
            return
        seen.add(template.name)
        files.add(os.path.abspath(template.filename))
        if template.name not in imported:
            imported[template.name] = list(_imports(env, template.filename))
        for name in imported[template.name]:
            with suppress(TemplateError):
                note(load(env, name, None), seen)

    def load_and_note(*arguments: Any, **keywords: Any) -> Any:
        template = load(env, *arguments, **keywords)
        note(template, set())
        return template

    env._load_template = load_and_note


def config_files(plugin: Any) -> list[Path]:
    """Return the module that defines the macros, and the files that hold the variables."""
    module = Path(plugin.project_dir, plugin.config["module_name"])
    files = [module.with_name(f"{module.name}.py"), *module.glob("**/*.py")]
    for entry in plugin.config["include_yaml"]:
        names = entry.values() if isinstance(entry, dict) else [entry]
        files += (Path(plugin.project_dir, name) for name in names)
    return files


def _imports(env: Any, file: str) -> Iterator[str]:
    """Yield the templates that a template imports, which Jinja loads only once for a library."""
    with suppress(TemplateError):
        for node in env.parse(Path(file).read_text("utf-8", "replace")).body:
            if isinstance(node, nodes.Import | nodes.FromImport):
                if isinstance(node.template, nodes.Const):
                    yield node.template.value
