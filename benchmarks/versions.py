"""`index --canonical` on 30 versions of 1,000 pages, beside only reading and rewriting them."""

import shutil
from pathlib import Path

from benchmarks.measure import Cost, Rows, best, python

URL = "https://example.com/"
VERSIONS, PAGES = 30, 1000

#: The least that any program must do: read each page, and write it back with a few more bytes.
REWRITE = """
import os, sys
atomic = sys.argv[2] == "atomic"
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        if name.endswith(".html"):
            path = os.path.join(folder, name)
            with open(path, "rb") as file:
                data = file.read()
            with open(path + ".tmp" if atomic else path, "wb") as file:
                file.write(data + b"\\n")
            if atomic:
                os.replace(path + ".tmp", path)
"""


def _page(url: str) -> str:
    """Return a page of about 20 KB, with as many tags in its head as a theme has."""
    assets = "".join(
        f'\n  <link rel="stylesheet" href="../../assets/{number}.css">'
        f'\n  <script src="../../assets/{number}.js"></script>'
        for number in range(5)
    )
    navigation = '<li class="item"><a class="link" href="../page/">A page</a></li>\n' * 150
    text = "<p>A sentence with <code>code</code> and a few more words in it.</p>\n" * 140
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n  <meta charset="utf-8">'
        '\n  <meta name="viewport" content="width=device-width,initial-scale=1">'
        f'\n  <link rel="canonical" href="{url}">\n  <title>A page</title>{assets}\n</head>'
        f"\n<body><nav>{navigation}</nav><main>{text}</main></body>\n</html>\n"
    )


def _write_site(site: Path) -> None:
    """Write the versions. Each one drops five pages of the one before it, and adds five."""
    shutil.rmtree(site, ignore_errors=True)
    for version in range(VERSIONS):
        numbers = range(version * 5, version * 5 + PAGES - 1)
        links = [f"{version}.0/", *(f"{version}.0/part-{n % 20}/page-{n}/" for n in numbers)]
        for link in links:
            (site / link).mkdir(parents=True)
            (site / link / "index.html").write_text(_page(URL + link))
        entries = "".join(f"<url><loc>{URL}{link}</loc></url>\n" for link in links)
        (site / links[0] / "sitemap.xml").write_text(
            f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</urlset>'
        )
    (site / "stable").symlink_to(f"{VERSIONS - 1}.0")


def thirty_versions(folder: Path, rounds: int = 5) -> Rows:
    site = folder / "site"

    def index(name: str = "stable") -> Cost:
        flags = ("--site-url", URL, "--canonical", name, "--orphans", "noindex")
        return python("-m", "sitemap_ext", "index", site, *flags)

    def first_run() -> Cost:
        _write_site(site)
        return index()

    floor = "Reading and rewriting each page in place, with nothing parsed"
    costs = best(
        {
            "`index --canonical`, first run": first_run,
            "The same again, with nothing to change": index,
            "Another current version, so that every page changes": lambda: index("28.0"),
            floor: lambda: python("-c", REWRITE, site, "in-place"),
            "The same, with each page replaced atomically": lambda: python(
                "-c", REWRITE, site, "atomic"
            ),
        },
        rounds,
    )
    for name, cost in costs.items():
        cpu = f"{cost.cpu:.1f} s of CPU ({cost.cpu / costs[floor].cpu:.1f} times the rewrite)"
        yield name, f"{cost.wall:.1f} s; {cpu}; {cost.megabytes:.0f} MB"
