"""Rewrite what is generated from the source: the manual's tables and the JSON Schema.

Run `python3 run.py reference` after a change to an option, a reason or a finding of `check`.
"""

import json
import re
from pathlib import Path
from typing import Any

import msgspec

from sitemap_ext import Options
from sitemap_ext._commands.check.findings import KINDS
from sitemap_ext._model.reasons import Omitted, Reason, Undated
from sitemap_ext._options.convert import accepted, description, fields_of

ROOT = Path(__file__).resolve().parents[1]


def _options() -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("Option", "Default", "Meaning")]
    for name, field in fields_of(Options).items():
        default = getattr(Options(), name)
        shown = "" if default is None else "`" + json.dumps(default).replace('"', "") + "`"
        takes = re.sub(r"https://\S+", r"`\g<0>`", accepted(field.type))
        rows.append((f"`{name}`", shown, f"{description(field)}<br>*Takes {takes}.*"))
    return rows


def _findings() -> list[tuple[str, ...]]:
    rows = [(f"`{code}`", level, fix) for code, (level, fix) in KINDS.items()]
    return [("Code", "Level", "Fix"), *rows]


def _reasons(reasons: type[Reason]) -> list[tuple[str, ...]]:
    rows = [(f"`{r.key}`", r.explanation[0].upper() + r.explanation[1:], r.fix) for r in reasons]
    return [("Reason", "Meaning", "Fix"), *[tuple(map(_with_code, row)) for row in rows]]


def _with_code(text: str) -> str:
    """Put the names of options into code type."""
    return re.sub(
        r"\b[a-z]+_[a-z_]+\b|sitemap: false|\b(?:include|exclude|lastmod)(?= option)",
        lambda match: f"`{match[0]}`",
        text,
    )


def _with_table(path: Path, rows: list[tuple[str, ...]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|---" * len(rows[0]) + "|")
    table = "\n".join(["", *lines, "", ""])
    pattern = r"(?s)(<!-- generated: \w+ -->\n).*?(<!-- end -->)"
    return re.sub(pattern, lambda match: match[1] + table + match[2], path.read_text("utf-8"))


def _one_or_many(node: dict[str, Any]) -> dict[str, Any]:
    """Allow a single item wherever the schema has a list."""
    if node.get("type") != "array":
        return node
    about = {key: node.pop(key) for key in ("description", "default") if key in node}
    return {**about, "anyOf": [node, node["items"]]}


def _null_last(node: dict[str, Any]) -> dict[str, Any]:
    """Give alternatives one order, which otherwise depends on the release of msgspec."""
    if "anyOf" in node:
        node["anyOf"].sort(key=lambda each: each.get("type") == "null")
    return node


def _schema() -> str:
    _, types = msgspec.json.schema_components([Options], ref_template="#/definitions/{name}")
    types = json.loads(json.dumps(types), object_hook=_one_or_many)
    types = json.loads(json.dumps(types), object_hook=_null_last)
    options = types.pop("Options")
    options["properties"]["enabled"] = {
        "description": "MkDocs' own switch for any plugin.",
        "type": "boolean",
        "default": True,
    }
    draft = "http://json-schema.org/draft-07/schema#"
    return json.dumps({"$schema": draft, **options, "definitions": types}, indent=2) + "\n"


def generated() -> dict[Path, str]:
    """Return what each generated file should hold."""
    tables = {
        ROOT / "docs/options.md": _options(),
        ROOT / "docs/messages.md": _findings(),
        ROOT / "docs/pages.md": _reasons(Omitted),
        ROOT / "docs/dates.md": _reasons(Undated),
    }
    files = {path: _with_table(path, rows) for path, rows in tables.items()}
    return files | {ROOT / "sitemap_ext/options.schema.json": _schema()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8", newline="\n")
