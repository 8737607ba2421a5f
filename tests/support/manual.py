"""The project's own files, for tests that hold the manual against the product."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def manual(page, heading=None):
    """A page of the manual, or one of its sections."""
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    return text.split(f"\n## {heading}\n")[1].split("\n## ")[0] if heading else text


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def first_column(text):
    """The names in code type that open the rows of the tables."""
    cells = re.findall(r"(?m)^\| (`.*?) \|", text)
    return {name for cell in cells for name in re.findall(r"`(.*?)`", cell)}
