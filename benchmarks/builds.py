"""Measure what sitemap-ext adds to a whole build."""

import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from benchmarks.inputs import page_names, repository
from benchmarks.measure import Cost, Rows, python, take_turns

URL = "https://example.com/"
PARAGRAPH = "A sentence with **emphasis**, `code` and a [link](https://example.org/). " * 5
PREVIOUS = "{previous: live.json, page_dates: true}"
WITH_PREVIOUS = "sitemap-ext with previous and page_dates"


def _compare(contenders: Mapping[str, Callable[[], Cost]]) -> Rows:
    """Divide each build's CPU time by that of the bare build in the same round."""
    costs = take_turns(contenders, rounds=9)
    bare = [cost.cpu for cost in costs.pop("no plugin")]
    yield "no plugin", f"{median(bare):.2f} s CPU"
    for name, each in costs.items():
        low, middle, high = quantiles(cost.cpu / cpu for cost, cpu in zip(each, bare, strict=True))
        yield name, f"{middle:.2f}x (quartiles {low:.2f} to {high:.2f})"


def _expect_dates(sitemap: Path, pages: int) -> None:
    """Check that a contender did the work: pages edited at different times differ in date."""
    dates = [part[:10] for part in sitemap.read_text().split("<lastmod>")[1:]]
    assert len(dates) == pages and len(set(dates)) > 10, sitemap


def _keep_manifest(folder: Path) -> None:
    """Publish the manifest, if the build wrote one, so that the next build is a later deploy."""
    if (manifest := folder / "site/sitemap-manifest.json").exists():
        manifest.replace(folder / "live.json")


def _short_pages(folder: Path) -> None:
    pages = {f"docs/{name}.md": f"# {name}\n\n{PARAGRAPH}\n" for name in page_names(500)}
    repository(folder, pages, 5000)


def _timed_directly(folder: Path, settings: str, pages: int) -> Rows:
    """Time the plugin inside each of five builds, by default and then as a later deploy."""
    script = Path(__file__).with_name("timed_build.py")
    for name, options in {"sitemap-ext": "{}", WITH_PREVIOUS: PREVIOUS}.items():
        plugins = f"plugins: [search, {{sitemap-ext: {options}}}]"
        (folder / "mkdocs.yml").write_text(
            f"site_name: B\nsite_url: {URL}\n{settings}\n{plugins}\n"
        )
        ratios = []
        for _ in range(5 + (options == PREVIOUS)):
            ratios.append(1 + float(python(script, cwd=folder).output.split()[-1]))
            _expect_dates(folder / "site/sitemap.xml", pages)
            _keep_manifest(folder)
        low, _, middle, _, high = sorted(ratios[-5:])
        yield name, f"{middle:.3f}x (from {low:.3f} to {high:.3f})"


def mkdocs_timed_directly(folder: Path) -> Rows:
    _short_pages(folder)
    yield from _timed_directly(folder, "", 500)


def mkdocs(folder: Path) -> Rows:
    _short_pages(folder)

    def build(plugins: str) -> Cost:
        config = f"site_name: B\nsite_url: {URL}\nplugins: [search, {plugins}]\n"
        (folder / "mkdocs.yml").write_text(config)
        cost = python("-m", "mkdocs", "build", "--quiet", cwd=folder)
        if plugins:
            _expect_dates(folder / "site/sitemap.xml", 500)
        _keep_manifest(folder)
        return cost

    contenders = {
        "no plugin": "",
        "sitemap-ext": "sitemap-ext",
        WITH_PREVIOUS: f"{{sitemap-ext: {PREVIOUS}}}",
        "git-revision-date-localized and metadata-enricher": (
            "git-revision-date-localized, metadata-enricher"
        ),
    }
    build(contenders[WITH_PREVIOUS])
    yield from _compare({name: partial(build, plugins) for name, plugins in contenders.items()})


def sphinx(folder: Path) -> Rows:
    page = ":orphan:\n\nA page\n======\n\n" + "A sentence with **emphasis** and ``code``. " * 8
    repository(folder, {f"docs/{name}.rst": f"{page}\n" for name in page_names(500)}, 5000)

    def build(*extensions: str, settings: str = "") -> Cost:
        config = f"html_baseurl = {URL!r}\nextensions = {list(extensions)}\n{settings}\n"
        (folder / "docs/conf.py").write_text(f"{config}sitemap_show_lastmod = True\n")
        shutil.rmtree(folder / "site", ignore_errors=True)
        cost = python("-m", "sphinx", "-q", "docs", "site", cwd=folder)
        if extensions:
            _expect_dates(folder / "site/sitemap.xml", 500)
        _keep_manifest(folder)
        return cost

    previous = "sitemap_previous = '../live.json'\nsitemap_page_dates = True"
    contenders = {
        "no plugin": build,
        "sitemap-ext": partial(build, "sphinx_sitemap_ext"),
        WITH_PREVIOUS: partial(build, "sphinx_sitemap_ext", settings=previous),
        "sphinx-sitemap and sphinx-last-updated-by-git": partial(build, "sphinx_sitemap"),
    }
    contenders[WITH_PREVIOUS]()
    yield from _compare(contenders)


def material(folder: Path) -> Rows:
    section = f"## Section {{0}}\n\n{PARAGRAPH}\n\n```python\nprint({{0}})\n```\n\n- One\n- Two\n\n"
    body = "".join(section.format(number) for number in range(20))
    repository(folder, {f"docs/{name}.md": f"# {name}\n\n{body}" for name in page_names(200)}, 5000)
    settings = "theme: material\nmarkdown_extensions: [pymdownx.superfences]"
    yield from _timed_directly(folder, settings, 200)
