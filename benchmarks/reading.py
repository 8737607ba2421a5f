"""`diff` and `check` on a million entries, beside a bare expat pass and another Python reader."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks.measure import Cost, Rows, best, python
from sitemap_ext import Entry, write_sitemaps

URL = "https://example.com/"
ENTRIES = 1_000_000
RULES = 10_000

#: The floor: expat checks that each file is well-formed, and calls no Python code.
_EXPAT = """
import pathlib, sys
from xml.parsers import expat
for directory in sys.argv[1:]:
    for path in pathlib.Path(directory).glob("sitemap-*.xml"):
        expat.ParserCreate().Parse(path.read_bytes(), True)
"""
_ULTIMATE_SITEMAP_PARSER = """
import pathlib, sys
from usp.tree import sitemap_from_str
paths = pathlib.Path(sys.argv[1]).glob("sitemap-[0-9]*.xml")
print(sum(1 for path in paths for page in sitemap_from_str(path.read_text()).all_pages()))
"""


def _entries(first: int, edited_every: int) -> Iterator[Entry]:
    """Yield entries that each have a time of their own, which takes the most memory."""
    start = datetime(2020, 1, 1, tzinfo=UTC)
    for number in range(first, first + ENTRIES):
        lastmod = start + timedelta(minutes=number, days=number % edited_every == 1)
        yield Entry(f"{URL}part{number // 1000}/page{number}/", lastmod)


def _row(name: str, cost: Cost, floor: Cost) -> tuple[str, str]:
    return name, f"{cost.cpu:.2f} s of CPU, {cost.cpu / floor.cpu:.1f}x; {cost.megabytes:.0f} MB"


def diff_two_sites(folder: Path, rounds: int = 5) -> Rows:
    """Compare two sites. The second adds, changes and removes 1% of the entries each."""
    old, new = folder / "old", folder / "new"
    write_sitemaps(_entries(0, 1), old, URL)
    write_sitemaps(_entries(ENTRIES // 100, 100), new, URL)
    contenders = {
        "expat": partial(python, "-c", _EXPAT, old, new),
        "diff": partial(python, "-m", "sitemap_ext", "diff", old, new),
    }
    costs = best(contenders, rounds)
    assert "10,000 added, 9,900 changed, 10,000 removed" in costs["diff"].output
    yield _row(f"A bare expat pass, 2 sites of {ENTRIES:,} entries", costs["expat"], costs["expat"])
    yield _row("`diff`", costs["diff"], costs["expat"])
    yield _many_redirects(folder / "redirects", rounds)


def _many_redirects(folder: Path, rounds: int) -> tuple[str, str]:
    """Follow removed URLs that each have a rule with a splat of their own."""
    old, new = folder / "old", folder / "new"
    write_sitemaps((Entry(f"{URL}docs/{number}/page/") for number in range(RULES)), old, URL)
    write_sitemaps([Entry(URL)], new, URL)
    rules = (f"/docs/{number}/* https://example.org/{number}/:splat\n" for number in range(RULES))
    (new / "_redirects").write_text("".join(rules))
    cost = best({"diff": partial(python, "-m", "sitemap_ext", "diff", old, new)}, rounds)["diff"]
    assert f"({RULES:,} redirected)" in cost.output
    name = f"`diff`, {RULES:,} removed URLs and as many rules with a splat"
    return name, f"{cost.cpu:.2f} s of CPU; {cost.megabytes:.0f} MB"


def check_one_site(folder: Path, rounds: int = 5) -> Rows:
    """Audit one site's sitemaps. The other reader only lists their entries."""
    write_sitemaps(_entries(0, 1), folder, URL)
    contenders = {
        "expat": partial(python, "-c", _EXPAT, folder),
        "check": partial(python, "-m", "sitemap_ext", "check", folder / "sitemap-index.xml"),
        "other": partial(python, "-c", _ULTIMATE_SITEMAP_PARSER, folder),
    }
    costs = best(contenders, rounds)
    assert f"{ENTRIES:,} entries" in costs["check"].output
    assert costs["other"].output == str(ENTRIES)
    yield _row(f"A bare expat pass, {ENTRIES:,} entries", costs["expat"], costs["expat"])
    yield _row("`check`", costs["check"], costs["expat"])
    yield _row("ultimate-sitemap-parser", costs["other"], costs["expat"])
