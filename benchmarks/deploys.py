"""Measure how a deploy with `previous` and `page_dates` grows with the number of pages."""

import shutil
from functools import partial
from pathlib import Path

from benchmarks.inputs import page_names, repository
from benchmarks.measure import Cost, Rows, best, python

URL = "https://example.com/"
SECTION = (
    '<h2>Part</h2><p>Some <em>text</em> and <a href="../page1.html">a link</a>.</p><pre>x</pre>'
)


def later_deploy(folder: Path) -> Rows:
    for number in (5_000, 50_000):
        project = folder / str(number)
        names = page_names(number)
        repository(project, {f"docs/{name}.md": f"# {name}\n" for name in names}, 2)
        _deploy(project, names, "first")
        shutil.copy(project / "site/sitemap-manifest.json", project / "live.json")
        cost = best({"": partial(_deploy, project, names, "second")}, rounds=2)[""]
        assert f"{number // 100} changed" in cost.output, cost.output
        yield f"{number:,} pages", f"{cost.cpu:.1f} s CPU; {cost.megabytes:.0f} MB"


def _deploy(project: Path, names: list[str], word: str) -> Cost:
    """Render the pages, of which one in a hundred shows `word`, and run `build` on them."""
    for number, name in enumerate(names):
        path = project / f"site/{name}.html"
        path.parent.mkdir(parents=True, exist_ok=True)
        main = f"<main>{name} {'' if number % 100 else word}{SECTION * 20}</main>"
        path.write_text(f"<html><head><title>{name}</title></head><body>{main}</body></html>")
    flags = f"--site-url {URL} --source docs --previous live.json --page-dates"
    return python("-m", "sitemap_ext", "build", "site", *flags.split(), cwd=project)
