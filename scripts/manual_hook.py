"""An MkDocs hook that turns each row of the manual's reference tables into a section.

Tables keep the sources short. But only a section has an anchor, is a result of the search, and fits
on a phone.
"""

import re
from typing import Any

from sitemap_ext import Options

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
