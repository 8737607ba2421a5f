"""Print a pin for the lowest allowed version of each dependency and generator, one on a line."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
extras = project["optional-dependencies"]
for requirement in [*project["dependencies"], *extras["mkdocs"], *extras["sphinx"]]:
    if not (match := re.fullmatch(r"([\w.-]+)>=([\d.]+)(?:,[^;]*)?(;.*)?", requirement)):
        sys.exit(f"{requirement} in pyproject.toml has no lowest version; write it as name>=1.2.")
    print(f"{match[1]}=={match[2]}{match[3] or ''}")
