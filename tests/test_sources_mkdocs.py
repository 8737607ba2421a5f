"""An MkDocs page is as new as the newest thing that it is made from."""

import pytest

OLD, NEW = "2020-01-01", "2021-01-01"


def snippets(mkdocs, **settings):
    mkdocs.settings["markdown_extensions"] = [{"pymdownx.snippets": settings}]


def test_snippets_nested_but_not_auto_appended(mkdocs):
    snippets(mkdocs, auto_append=["parts/all.md"])
    mkdocs.page("a", '--8<-- "parts/outer.md"')
    mkdocs.file("parts/outer.md", '--8<-- "parts/inner.md"\n')
    mkdocs.file("parts/all.md", '--8<-- "parts/links.md"\n')
    mkdocs.commit(OLD)
    mkdocs.file("parts/inner.md", "Inner.\n")
    mkdocs.commit(NEW)
    mkdocs.file("parts/all.md", 'More.\n\n--8<-- "parts/links.md"\n')
    mkdocs.file("parts/links.md", "Links.\n")
    mkdocs.commit("2022-01-01")
    assert mkdocs.steady_days() == {"": OLD, "a/": NEW}
    mkdocs.options["lastmod_ignore"] = "/parts/inner.md"
    assert mkdocs.steady_days() == {"": OLD, "a/": OLD}


def test_dirty_notices_that_an_include_gained_an_include(mkdocs):
    snippets(mkdocs)
    mkdocs.page("a", '--8<-- "outer.md"')
    mkdocs.file("outer.md", "Outer.\n")
    mkdocs.commit(OLD)
    mkdocs.build()
    mkdocs.file("outer.md", '--8<-- "inner.md"\n')
    mkdocs.commit("2020-06-01")
    mkdocs.file("inner.md", "Inner.\n")
    mkdocs.commit(NEW)
    assert mkdocs.rebuild().days()["a/"] == NEW


def test_an_untracked_include_adds_nothing_and_a_modified_one_undates(mkdocs):
    snippets(mkdocs)
    mkdocs.page("a", '--8<-- "untracked.md"')
    mkdocs.page("b", '--8<-- "tracked.md"')
    mkdocs.file("tracked.md", "One.\n")
    mkdocs.commit(OLD)
    mkdocs.file("untracked.md", "New.\n")
    mkdocs.file("tracked.md", "Two.\n")
    assert mkdocs.steady_days() == {"": OLD, "a/": OLD, "b/": None}


def test_include_markdown(mkdocs):
    mkdocs.plugins = ["include-markdown"]
    mkdocs.page("a", '{% include-markdown "../part.md" %}')
    mkdocs.page("b", '{% include "../part.md" %}')
    mkdocs.page("c")
    mkdocs.commit(OLD)
    mkdocs.file("part.md", "Part.\n")
    mkdocs.commit(NEW)
    assert mkdocs.steady_days() == {"": OLD, "a/": NEW, "b/": NEW, "c/": OLD}


def test_mkdocstrings_follows_aliases_to_their_module(mkdocs):
    mkdocs.plugins = [{"mkdocstrings": {"handlers": {"python": {"paths": ["src"]}}}}]
    mkdocs.file("src/pkg/__init__.py", "from pkg._impl import run\n__all__ = ['run']\n")
    mkdocs.file("src/pkg/stable.py", "'Stable.'\ndef rest():\n    'Rests.'\n")
    mkdocs.file("src/single.py", "'One.'\n")
    mkdocs.page("run", "::: pkg.run")
    mkdocs.page("stable", "::: pkg.stable")
    mkdocs.page("single", "::: single")
    mkdocs.commit(OLD)
    mkdocs.file("src/pkg/_impl.py", "def run():\n    'Runs.'\n")
    mkdocs.file("src/single.py", "'Two.'\n")
    mkdocs.commit(NEW)
    assert mkdocs.steady_days() == {"": OLD, "run/": NEW, "single/": NEW, "stable/": OLD}


def test_gen_files(mkdocs):
    mkdocs.plugins = [{"gen-files": {"scripts": ["gen.py"]}}]
    script = """
        import mkdocs_gen_files as gen
        for name, mode in (("mapped.md", "w"), ("unmapped.md", "w"), ("index.md", "a")):
            with gen.open(name, mode) as file:
                file.write("Generated.")
        gen.set_edit_path("mapped.md", "../data.csv")
    """
    mkdocs.file("gen.py", script)
    mkdocs.commit(OLD)
    mkdocs.file("data.csv", "a,b\n")
    mkdocs.commit(NEW)
    mkdocs.options |= {"require_lastmod": True, "lastmod": ["git", "mtime"]}
    assert mkdocs.steady_days() == {"": OLD, "mapped/": NEW, "unmapped/": None}
    assert "sitemap-ext: [" not in mkdocs.log


def test_monorepo(mkdocs):
    mkdocs.plugins = ["monorepo"]
    mkdocs.settings["nav"] = ["index.md", {"Tool": "!include ./tool/mkdocs.yml"}]
    mkdocs.file("tool/mkdocs.yml", "site_name: tool\nnav: [index.md]\n")
    mkdocs.commit(OLD)
    mkdocs.file("tool/docs/index.md", "# Tool\n")
    mkdocs.file("tool/docs/demo.html", "<title>Demo</title>")
    mkdocs.commit(NEW)
    assert mkdocs.steady_days() == {"": OLD, "tool/": NEW, "tool/demo.html": NEW}


def test_blog_views_are_as_new_as_their_posts(mkdocs):
    mkdocs.material()
    mkdocs.plugins = ["blog"]
    mkdocs.page("blog/index")
    post = "---\ndate: {}\ncategories: [{}]\n{}---\n# {}\n"
    mkdocs.file("docs/blog/posts/a.md", post.format("2018-01-02", "Old", "", "A"))
    mkdocs.commit(OLD)
    mkdocs.file("docs/blog/posts/b.md", post.format("2019-01-02", "New", "", "B"))
    mkdocs.commit(NEW)
    mkdocs.file("docs/blog/posts/c.md", post.format("2019-01-03", "New", "draft: true\n", "C"))
    mkdocs.commit("2022-01-01")
    assert mkdocs.steady_days() == {
        "": OLD,
        "blog/": NEW,
        "blog/2018/01/02/a/": OLD,
        "blog/2019/01/02/b/": NEW,
        "blog/archive/2018/": OLD,
        "blog/archive/2019/": NEW,
        "blog/category/new/": NEW,
        "blog/category/old/": OLD,
    }


@pytest.mark.parametrize("plugin", ["include-markdown", "mkdocstrings", "monorepo", "literate-nav"])
def test_a_plugin_whose_internals_changed_costs_only_its_refinement(mkdocs, plugin):
    hook = f"""
        from types import SimpleNamespace
        def on_config(config):
            dict.__setitem__(config.plugins, "{plugin}", SimpleNamespace())
    """
    mkdocs.file("hook.py", hook)
    mkdocs.settings["hooks"] = ["hook.py"]
    mkdocs.page("a", html='<div class="doc doc-object" id="a.b"></div>')
    mkdocs.commit(OLD)
    assert mkdocs.build().days() == {"": OLD, "a/": OLD}


def test_a_pages_own_template_dates_it_and_is_no_page_itself(mkdocs):
    mkdocs.settings["theme"] = {"name": "mkdocs", "custom_dir": "docs/overrides"}
    mkdocs.page("landing", template="landing.html")
    mkdocs.commit(OLD)
    mkdocs.file("docs/overrides/landing.html", "<title>{{ page.title }}</title>Welcome")
    mkdocs.commit(NEW)
    assert mkdocs.steady_days() == {"": OLD, "landing/": NEW}
