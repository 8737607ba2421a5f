"""An MkDocs hook that gives the manual its anchors.

Each row of a reference table becomes a section. Tables keep the sources short, but only a section
has an anchor, is a result of the search, and fits on a phone. The anchors of earlier releases stay.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from sitemap_ext import Options

_OLD_ANCHORS = yaml.safe_load(Path(__file__).with_name("old_anchors.yml").read_bytes())
_TABLE = re.compile(r"^\| (?:Option|Flag|Code) \|.*\n\|-.*\n(?:\|.*\n)+", re.M)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]]


def _section(columns: list[str], cells: list[str], level: str) -> str:
    names = re.findall(r"`(.*?)`", cells[0])
    title = cells[0]
    if columns[0] == "Option" and names[0] in Options.__struct_fields__:
        title += f" <small>`sitemap_{names[0]}` `--{names[0].replace('_', '-')}`</small>"
    sentences = [
        text.rstrip(".") + "." if column in ("Meaning", "Cause") else f"**{column}:** {text}"
        for column, text in zip(columns[1:], cells[1:], strict=True)
        if text
    ]
    label = names[0].split()[0]
    anchor = f"finding-{label}" if "Level" in columns else label.lstrip("-")
    heading = f'{level} {title} {{#{anchor} .reference data-toc-label="{label}"}}'
    return f"{heading}\n\n" + "<br>\n".join(sentences) + "\n\n"


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    def sections(table: re.Match[str]) -> str:
        header, _, *rows = table[0].splitlines()
        above = re.findall(
            r"^#+(?= )", re.sub(r"(?s)```.*?```", "", markdown[: table.start()]), re.M
        )
        return "".join(_section(_cells(header), _cells(row), f"{above[-1]}#") for row in rows)

    if not page.file.src_uri.startswith(("options.md", "messages.md", "command")):
        return markdown
    return _TABLE.sub(sections, markdown)


def on_page_content(html: str, page: Any, **_: Any) -> str:
    for heading, old in _OLD_ANCHORS.get(page.file.src_uri, {}).items():
        anchors = "".join(
            f'<a id="{name}"></a>' for name in old.split() if f' id="{name}"' not in html
        )
        html = re.sub(rf'(<h\d id="{heading}"[^>]*>)', rf"\1{anchors}", html)
    return html
