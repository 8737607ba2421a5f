"""How `build` and `check` grow with the number of pages."""

from functools import partial
from pathlib import Path

from benchmarks.inputs import page_names
from benchmarks.measure import Rows, best, python

URL = "https://example.com/"


def build_and_check(folder: Path) -> Rows:
    """Time both commands on directories of 10,000 and of 100,000 small pages."""
    for number in (10_000, 100_000):
        site = folder / str(number)
        for name in page_names(number):
            head = f'<title>{name}</title><link rel="canonical" href="{URL}{name}.html">'
            path = site / f"{name}.html"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"<html><head>{head}</head><body>{'<p>Text</p>' * 200}</body></html>")
        commands = {
            name: partial(python, "-m", "sitemap_ext", name, site, "--site-url", URL)
            for name in ("build", "check")
        }
        for name, cost in best(commands, rounds=3).items():
            yield f"`{name}`, {number:,} pages", f"{cost.wall:.2f} s; {cost.megabytes:.0f} MB"
