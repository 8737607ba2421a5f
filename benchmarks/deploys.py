"""Measure how a deploy with `previous` and `page_dates` grows with the size of a site."""

import shutil
from functools import partial
from pathlib import Path

from benchmarks.inputs import page_names, repository
from benchmarks.measure import Cost, Rows, best, python

URL = "https://example.com/"
SECTION = (
    '<h2>Part</h2><p>Some <em>text</em> and <a href="../page1.html">a link</a>.</p><pre>x</pre>'
)
FUNCTION = (
    '<dl class="py function"><dt class="sig" id="m.f{0}"><span class="sig-name">f{0}</span>'
    '(<em class="sig-param">x</em>)<a class="headerlink" href="#m.f{0}">#</a></dt><dd>'
    '<p>The {1} text of <a href="#m.f0">function</a> {0}.</p><p>Returns:</p>'
    '<pre><span class="linenos">{0}</span>f(1)</pre></dd></dl>'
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
        _render(project, name, f"{name} {'' if number % 100 else word}{SECTION * 20}")
    return _build(project)


def one_large_page(folder: Path) -> Rows:
    """Every function of an API page changes, so that all of the page is read and compared."""
    for functions in (2_000, 20_000):
        project = folder / str(functions)
        repository(project, {"docs/index.md": "# API\n"}, 1)
        _deploy_page(project, functions, "first")
        shutil.copy(project / "site/sitemap-manifest.json", project / "live.json")
        cost = best({"": partial(_deploy_page, project, functions, "second")}, rounds=2)[""]
        assert "1 changed" in cost.output, cost.output
        yield f"{functions:,} functions", f"{cost.cpu:.1f} s CPU; {cost.megabytes:.0f} MB"


def _deploy_page(project: Path, functions: int, word: str) -> Cost:
    _render(project, "index", "".join(FUNCTION.format(n, word) for n in range(functions)))
    return _build(project)


def _render(project: Path, name: str, main: str) -> None:
    path = project / f"site/{name}.html"
    path.parent.mkdir(parents=True, exist_ok=True)
    head = f"<head><title>{name}</title></head>"
    path.write_text(f"<html>{head}<body><main>{main}</main></body></html>")


def _build(project: Path) -> Cost:
    flags = f"--site-url {URL} --source docs --previous live.json --page-dates"
    return python("-m", "sitemap_ext", "build", "site", *flags.split(), cwd=project)
