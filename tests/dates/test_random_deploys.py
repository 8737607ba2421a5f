"""Over any series of deploys, a date moves forward exactly when the visible content changes."""

import random
import shutil
import sys

import pytest

from tests.support.output import Output
from tests.support.project import MkDocs, Sphinx, run

STEPS = ["edit", "edit", "unseen edit", "add", "remove", "rollback", "rebuild", "shared text"]


class Author:
    """Changes a project at random, and knows what each page shows without reading its HTML."""

    def __init__(self, project, seed):
        self.project, self.chance = project, random.Random(seed)
        self.texts, self.shared = dict.fromkeys(("index", "a", "b"), 0), 0
        self.commits, self.day = [], 0
        self.write(*self.texts)

    def shown(self):
        """By link: what the page shows. Page a also shows a text from the configuration."""
        return {
            "" if name == "index" else f"{name}/": (text, self.shared if name == "a" else None)
            for name, text in self.texts.items()
        }

    def write(self, *names):
        for name in names:
            gap = self.chance.choice([" ", "\n", "  "])
            shared = " |word|" if name == "a" else ""
            self.project.page(name, f"Text{gap}{self.texts[name]}{shared}" + "\n" * self.day)
        if isinstance(self.project, Sphinx):
            self.project.settings["rst_epilog"] = f".. |word| replace:: {self.shared}"
        else:
            hook = (
                f"def on_page_markdown(text, **_): return text.replace('|word|', '{self.shared}')"
            )
            self.project.settings["hooks"] = [self.project.file(f"hook{self.shared}.py", hook).name]
        self.day += 1
        commit = self.project.commit(f"2020-01-{self.day:02}")
        self.commits.append((commit, dict(self.texts), self.shared))

    def step(self, kind):
        name = self.chance.choice(sorted(self.texts))
        if kind in ("edit", "add"):
            name = name if kind == "edit" else self.chance.choice("abcde")
            self.texts[name] = self.chance.randrange(3)
        if kind == "remove" and name != "index":
            del self.texts[name]
            self.project.source(name).unlink()
            self.write()
        elif kind == "rollback":
            commit, texts, self.shared = self.chance.choice(self.commits)
            self.project.git("reset", "-q", "--hard", commit)
            self.texts = dict(texts)
        elif kind == "shared text":
            self.shared += 1
            self.write()
        elif kind != "rebuild":
            self.write(name)


def build(root, generator):
    """Build the committed configuration. MkDocs runs in this process, which is much quicker."""
    if generator is Sphinx:
        run(sys.executable, "-m", *Sphinx(root).command(strict=True, clean=True), cwd=root)
    else:
        from mkdocs.commands.build import build
        from mkdocs.config import load_config

        build(load_config(str(root / "mkdocs.yml"), strict=True))
    return Output(root / "site")


@pytest.mark.parametrize(
    ("generator", "seed"),
    [*((MkDocs, seed) for seed in range(6)), pytest.param(Sphinx, 6, marks=pytest.mark.sphinx)],
)
def test_a_date_moves_forward_exactly_when_the_page_changes(tmp_path, generator, seed):
    project, live = generator(tmp_path / "project").start(), tmp_path / "live"
    project.options |= {"previous": str(live), "require_lastmod": True}
    author, shown, times, files = Author(project, seed), {}, {}, {}
    earlier = {}
    for number, kind in enumerate(["rebuild", *author.chance.sample(STEPS * 2, 12)]):
        author.step(kind)
        clone = project.clone(*author.chance.choice([["--depth=1"], []]) if number else [])
        site = build(clone.root, generator)
        new_times = site.times()
        assert new_times.keys() == author.shown().keys()
        for link, content in author.shown().items():
            if shown.get(link) == content:
                assert new_times[link] == times[link], (number, kind, link)
            elif link not in shown and earlier.get(link) == (content, new_times[link]):
                continue  # It has come back as it was. test_moves.py covers for how long it may.
            else:
                assert new_times[link] > max(times.values(), default=""), (number, kind, link)
        if number and kind == "rebuild":
            assert site.snapshot() == files
        shown, times, files = author.shown(), new_times, site.snapshot()
        earlier |= {link: (shown[link], times[link]) for link in shown}
        shutil.rmtree(live, ignore_errors=True)
        site.folder.rename(live)
        shutil.rmtree(clone.root)
