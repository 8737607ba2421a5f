"""Whatever `build` or `index` writes for a random site passes `check`.

The sites have no fault of their own, such as a dead redirect, so any error is a disagreement.
"""

import json
import shutil
from random import Random
from urllib.parse import quote

import pytest

from tests.support.output import URL, Output
from tests.support.project import check, cli, html, write
from tests.support.sitemaps import NOINDEX, canonical, refresh
from tests.support.versions import join, stamps

NAMES = (
    "a",
    "b c",
    "q&a",
    "安装",
    "100%",
    "it's",
    "v1.2",
    "x.y",
    "api/z",
    "api/deep/w",
    "UP",
    "1+1",
)
ENDINGS = (".html", "/index.html", "/index.html", ".htm")
#: Pages that stay indexable, so that redirects and canonicals can lead to them.
TARGETS = ("index.html", "target/index.html")
LISTED = ("plain", "own canonical", "rule behind the file")
KINDS = (
    *LISTED * 2,
    *("noindex", "redirect page", "copy", "foreign copy", "untitled", "excluded"),
    *("forced rule", "forced pattern", "removed", "disallowed", "moved", "absent"),
)
#: These describe the author's canonical tags and versions, and not the sitemap.
WARNINGS = {"foreign-canonical", "competing-versions", "shared-canonical", "unindexable-canonical"}


def problems(root):
    return {code: texts for code, texts in check(root, status=None).items() if code not in WARNINGS}


class RandomSite:
    def __init__(self, root, seed):
        self.root, self.random = root, Random(seed)
        self.rules, self.robots = [], ["User-agent: *"]

    def build(self, folder):
        """Write and build the pages of one directory. Return the links that must be listed."""
        choose, base = self.random.choice, URL + folder
        pages = dict.fromkeys(TARGETS, "own canonical") | {"404.html": "helper"}
        pages |= {name + choose(ENDINGS): choose(KINDS) for name in NAMES}
        flags, listed = choose([[], ["--gzip"], ["--max-urls", 3]]), []
        for path, kind in pages.items():
            link = quote(path).removesuffix("index.html")
            own, target = f"/{folder}{link}", f"/{folder}{choose(['', 'target/'])}"
            head = {
                "own canonical": canonical(base + link),
                "noindex": NOINDEX,
                "redirect page": refresh(target),
                "copy": canonical(target[1:] or URL),
                "foreign copy": canonical("https://other.example/post"),
            }.get(kind, "")
            if kind not in ("moved", "absent"):
                write(
                    self.root / folder / path, html(head, title="" if kind == "untitled" else path)
                )
            self.rules += {
                "rule behind the file": [f"{own} {target} 301"],
                "moved": [f"{own} {target} 301"],
                "forced rule": [f"{own} {target} 301!"],
                "forced pattern": [
                    f"{own}* {target} 302!" if link[-1:] == "/" else f"{own} {target} 302!"
                ],
                "removed": [f"{own} {target} 410!"],
            }.get(kind, [])
            self.robots += [f"Disallow: {own}$"] * (kind == "disallowed")
            flags += ["--exclude", f"/{path.removesuffix('index.html')}"] * (kind == "excluded")
            listed += [folder + link] * (kind in LISTED)
        write(self.root / "_redirects", "\n".join(self.rules))
        write(self.root / "robots.txt", "\n".join(self.robots))
        cli("build", self.root / folder, "--site-url", base, *flags, status=None)
        return listed


@pytest.mark.parametrize("seed", range(25))
def test_what_build_writes_passes_check(tmp_path, seed):
    listed = RandomSite(tmp_path, seed).build("")
    assert sorted(Output(tmp_path).links()) == sorted(listed)
    assert problems(tmp_path) == {}


@pytest.mark.parametrize("seed", range(40))
def test_what_index_writes_passes_check(tmp_path, seed):
    site = RandomSite(tmp_path, seed)
    choose = site.random.choice
    listed = {name: site.build(f"{name}/") for name in ("1.0", "2.0", *choose([(), ("blog",)]))}
    alias = choose([None, "symlink", "copy"])
    if alias == "symlink":
        (tmp_path / "stable").symlink_to("2.0")
    elif alias == "copy":
        shutil.copytree(tmp_path / "2.0", tmp_path / "stable")
    versions = [{"version": "1.0"}, {"version": "2.0", "aliases": ["stable"] * bool(alias)}]
    write(tmp_path / "versions.json", json.dumps(versions))
    write(tmp_path / "index.html", html(refresh("2.0/")))
    current = choose([None, "2.0", "stable" if alias else "2.0"])
    flags = choose([[], ["--versions", "all"]])
    if current:
        flags += ["--canonical", current, "--orphans", choose(["keep", "noindex"])]

    join(tmp_path, *flags)
    links = Output(tmp_path).links()
    assert problems(tmp_path) == {}
    if current == "stable":
        assert {link.replace("2.0", "stable", 1) for link in listed["2.0"]} <= set(links)
    else:
        assert {link for link in links if link.startswith("2.0/")} == set(listed["2.0"])
    before = stamps(tmp_path)
    join(tmp_path, *flags)
    assert stamps(tmp_path) == before
