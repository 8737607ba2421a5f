"""The plugin and `build` read front matter alike."""

import pytest
from mkdocs.utils.meta import get_data

from sitemap_ext._pages.front_matter import read_settings, split_markdown
from tests.support.output import Output
from tests.support.project import cli

OLD = "2020-01-01"
#: For each page, how its source starts, and its date. False means that it is left out.
PAGES = {
    "unfenced": ("sitemap: false\n\n", False),
    "unfenced-more": ("Title: One\n    two\nLastMod: 2019-02-03\n\n", "2019-02-03"),
    "unfenced-null": ("lastmod: ~\n\n", OLD),
    "null": ("---\nlastmod: ~\nsitemap: NULL\n---\n", OLD),
    "merged": ("---\na: &a {lastmod: 2019-02-03}\nsitemap:\n  <<: *a\n---\n", "2019-02-03"),
    "exclude": ("---\nsitemap: {exclude: true}\n---\n", False),
    "exclude-typed": ("---\nsitemap:\n  Exclude: 'yes'\n---\n", False),
    "exclude-off": ("---\nsitemap: {exclude: false}\n---\n", OLD),
    "impossible-date": ("---\nsitemap: false\nupdated: 2019-02-30\n---\n", False),
    "unknown-tag": ("---\nsitemap: false\nkey: !ENV KEY\n---\n", False),
    "not-first": ("Words.\nsitemap: false\n\n", OLD),
}


def test_the_plugin_and_the_command_agree(mkdocs):
    for name, (start, _) in PAGES.items():
        mkdocs.file(f"docs/{name}.md", f"{start}# Title\n".replace("\n", "\r\n").encode())
    mkdocs.commit(OLD)
    expected = {"": OLD} | {f"{name}/": day for name, (_, day) in PAGES.items() if day}
    assert mkdocs.build().days() == expected
    cli("build", cwd=mkdocs.root)
    assert Output(mkdocs.out).days() == expected


@pytest.mark.parametrize(
    "text",
    [
        "a: 1\nb:2\n\tthree\n   A: again\n\nText",
        "a: 1\nText\n",
        "    a: indented\n",
        "https://example.com/ is a site\n",
        "---\na: [1, 2.0, no, 2019-02-03, 2019-02-03 10:00:00]\n...\nText",
        "---\n- a list\n---\nText",
        "---\na: [\n---\nText",
        "---\nb: 1\n",
    ],
)
def test_the_values_are_those_of_mkdocs(text):
    assert split_markdown(text)[0] == get_data(text)[1]


def test_exclude_as_a_sphinx_field_and_with_a_wrong_value():
    assert read_settings({"sitemap-exclude": "true"}).opted_out
    wrong = read_settings({"sitemap": {"exclude": ["a.md"]}})
    assert wrong.problems == ("exclude: ['a.md'] is not accepted; use true or false.",)
