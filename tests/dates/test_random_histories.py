"""Over any series of deploys, each page has the date that a simple model of its history gives."""

import random
from dataclasses import dataclass, field

import pytest

from tests.support.deploys import Deploys
from tests.support.git import noon

STEPS = [
    *("edit", "restyle", "rewrap", "value", "banner", "selectors", "move", "hide", "undo"),
    *("undo", "restore", "upgrade", "theme"),
]


@dataclass
class Modelled:
    name: str
    identity: int
    text: int = 0
    style: int = 0
    wrap: int = 0
    value: int = 0
    #: The day and the commit of each change that readers saw, the newest last.
    changes: list = field(default_factory=list)


class Author:
    """Changes a site at random, and knows what each date must be without reading any HTML."""

    def __init__(self, site, seed):
        self.site, self.chance = site, random.Random(seed)
        self.pages = [Modelled(f"p{number}", number) for number in range(12)]
        self.banner = self.theme = self.day = 0
        self.ignored, self.hidden = [], None

    def render(self, page):
        """Pages 0 to 2 print something new in each build. A selector may hide a part of others."""
        noise = self.day if page.identity < 3 else ""
        seed = self.day if self.site.options.get("content_ignore") else "none"
        return (
            f'<h1 class="theme-{self.theme}">Page {page.identity}</h1>'
            f'<p>Text {page.text} <span class="style-{page.style}">of {page.identity}</span></p>'
            f'<p>Value {page.value} of {page.identity}</p><p class="seed">{seed}</p>'
            f'<div class="cell_output"><pre>Took {noise}</pre></div>'
            + f"<p>Banner {self.banner}</p>"
            * (self.banner % 3 > 0)
        )

    def step(self, kind):
        """Make one change, and return the pages on which readers will see it."""
        page = self.chance.choice([each for each in self.pages[3:] if each is not self.hidden])
        self.hidden = None
        if kind in ("edit", "banner", "selectors", "upgrade"):
            page.text += 1
            self.banner += kind == "banner"
            if kind == "selectors":
                has_some = self.site.options.get("content_ignore")
                self.site.options["content_ignore"] = () if has_some else (".seed",)
            if kind == "upgrade":
                self.upgrade()
        elif kind == "restyle":
            page.style += 1
        elif kind == "value":
            page.value += 1
        else:
            self.change_nothing(kind, page)
            return []
        return [page]

    def change_nothing(self, kind, page):
        if kind == "rewrap":
            page.wrap += 1
        elif kind == "theme":
            self.theme += 1
        elif kind == "move":
            self.site.remove(page.name)
            page.name += "x"
        elif kind == "hide":
            self.hidden = page
        elif kind == "restore":
            self.ignored = self.ignored[1:]
        elif changed := [each for each in self.pages if each.changes[1:]]:
            self.ignored.append(self.chance.choice(changed).changes[-1][1])

    def upgrade(self):
        """Format 1 has only each page's date."""
        self.site.store_format_1()
        for page in self.pages:
            page.changes = [(self.expected(page), None)]

    def expected(self, page):
        first, *later = page.changes
        return [first, *(each for each in later if each[1] not in self.ignored)][-1][0]

    def deploy(self, seen):
        self.day += 1
        day = f"2020-01-{self.day:02}"
        for page in self.pages:
            source = f"{page.identity} {page.text} {page.style} {page.wrap}"
            self.site.page(page.name, self.render(page), source=source)
        self.site.ignore(*self.ignored)
        self.site.options["exclude"] = (self.hidden.name,) if self.hidden else ()
        commit = self.site.commit(day)
        for page in seen:
            page.changes.append((noon(day), commit))
        self.site.deploy(shallow=self.day > 1 and self.chance.random() < 0.3)
        return self.site.output.times()


@pytest.mark.parametrize("seed", range(6))
def test_each_page_has_the_date_of_its_last_change_that_is_not_ignored(tmp_path, seed):
    site = Deploys(tmp_path / "project")
    site.options["git_fetch_history"] = True
    author = Author(site, seed)
    times, steps = author.deploy(author.pages), []
    for kind in author.chance.sample(STEPS * 2, 20):
        # A page that is away while something changes on every page cannot show where that was.
        if author.hidden and kind in ("banner", "selectors", "upgrade"):
            kind = "rewrap"
        steps.append(kind)
        before, times = times, author.deploy(author.step(kind))
        listed = [page for page in author.pages if page is not author.hidden]
        assert times == {page.name: author.expected(page) for page in listed}, steps
        for name in times.keys() & before.keys():
            is_changed = site.reported[name].change == "changed"
            assert is_changed == (times[name] != before[name]), steps
