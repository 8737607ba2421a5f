"""The one pass over history, held against `git log` on random histories."""

import random
from datetime import UTC, datetime

import pytest

from sitemap_ext import Options
from sitemap_ext._dates.git.history import History
from sitemap_ext._model import Undated
from tests.support.git import git, oracle

PATHS = ["a.md", "docs/b.md", "docs/c d.md", "docs/:e*.md", "docs/x/y/z/é.md", "src/f.py"]


def random_history(folder, seed):
    """Branches that edit, delete, restore and merge each other, with clocks that disagree."""
    chance, trees, stream = random.Random(seed), {"main": (None, {})}, []
    for mark in range(1, 41):
        branch = "main" if mark in (1, 40) else chance.choice(["main", "one", "two"])
        parent, tree = trees.get(branch, trees["main"])
        tree, parents = dict(tree), [f"from :{parent}"] if parent else []
        other, other_tree = trees[chance.choice(sorted(trees))]
        if other != parent and chance.random() < 0.4:
            parents.append(f"merge :{other}")
            tree |= {path: text for path, text in other_tree.items() if chance.random() < 0.6}
        for path in chance.sample(PATHS, 4 if mark == 1 else chance.choice([0, 0, 1])):
            tree[path] = f"{PATHS.index(path)}{chance.choice('xyz')}"
            if mark > 1 and chance.random() < 0.15:
                del tree[path]
        trees[branch] = mark, tree
        time = 1_500_000_000 + mark * 1000 + chance.randrange(-3000, 3000)
        stream += [f"commit refs/heads/{branch}", f"mark :{mark}"]
        stream += [f"committer T <t@example.com> {time} +0530", "data 0", *parents, "deleteall"]
        stream += [f"M 644 inline {path}\ndata 2\n{text}" for path, text in tree.items()]
    git(folder, "init", "-q", "-b", "main")
    git(folder, "fast-import", "--quiet", stdin="\n".join(stream) + "\n")
    git(folder, "reset", "-q", "--hard")
    return list(trees["main"][1])


def day_and_time(found):
    return datetime.fromtimestamp(found.time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@pytest.mark.parametrize("seed", range(25))
def test_full_and_shallow_clones_agree_with_git_log(tmp_path, seed):
    full, shallow = tmp_path / "full", tmp_path / "shallow"
    full.mkdir()
    paths = random_history(full, seed)
    expected = {path: oracle(full, f":(literal){path}") for path in paths}
    history = History(str(full), Options())
    history.read(paths)
    assert {path: day_and_time(history.of(path)) for path in paths} == expected

    git(tmp_path, "clone", "-q", f"--depth={seed % 8 + 1}", full.as_uri(), shallow)
    history = History(str(shallow), Options())
    history.read(paths)
    for path in paths:
        found = history.of(path)
        assert found.problem is Undated.SHALLOW or day_and_time(found) == expected[path]
