"""Measure `write_sitemaps` with gzip, on URLs with 5,000 distinct dates."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import Cost, Rows, best, python


def _write(writer: str, number: int, folder: Path) -> Cost:
    with tempfile.TemporaryDirectory(dir=folder) as empty:
        return python(Path(__file__).with_name("write_entries.py"), writer, number, empty)


def million(folder: Path) -> Rows:
    writers = ("string join and gzip", "sitemap-ext", "xml-sitemap-writer")
    costs = best({name: partial(_write, name, 1_000_000, folder) for name in writers}, rounds=5)
    for name, cost in costs.items():
        ratio = cost.wall / costs["sitemap-ext"].wall
        yield (
            name,
            f"{cost.wall:.2f} s, {ratio:.2f}x; {cost.cpu:.2f} s CPU; {cost.megabytes:.0f} MB",
        )


def ten_million(folder: Path) -> Rows:
    cost = best({"": partial(_write, "sitemap-ext", 10_000_000, folder)}, rounds=3)[""]
    yield "sitemap-ext", f"{cost.wall:.1f} s; {cost.megabytes:.0f} MB"
