"""A Sphinx page is as new as the newest thing that it is made from."""

import shutil

from tests.support.git import commit
from tests.support.project import write

OLD, NEW = "2020-01-01", "2021-01-01"
SOURCE_ON_PATH = "import sys, os; sys.path.insert(0, os.path.abspath('../src'))"


def package(sphinx):
    """One module that is edited later, and one that is not."""
    sphinx.file("src/pkg/__init__.py", "'A package.'\n")
    sphinx.file("src/pkg/stable.py", "'Stable.'\ndef rest():\n    'Rests.'\n")
    sphinx.file("src/pkg/edited.py", "'Edited.'\n")
    sphinx.commit(OLD)
    sphinx.file("src/pkg/edited.py", "'Edited.'\ndef run():\n    'Runs.'\n")
    sphinx.commit(NEW)


def test_includes_and_images(sphinx):
    sphinx.page("include", ".. include:: ../part.txt")
    sphinx.page("literal", ".. literalinclude:: ../example.py")
    sphinx.page("image", ".. image:: picture.svg")
    sphinx.commit(OLD)
    for name in ("part.txt", "example.py", "docs/picture.svg"):
        sphinx.file(name, '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>\n')
    sphinx.commit(NEW)
    assert sphinx.steady_days() == {"": OLD, "include/": NEW, "literal/": NEW, "image/": NEW}
    sphinx.options["lastmod_ignore"] = ["*.svg", "/part.txt"]
    assert sphinx.steady_days() == {"": OLD, "include/": OLD, "literal/": NEW, "image/": OLD}


def test_an_include_in_a_shallow_clone_is_exact_if_it_is_the_newer(sphinx):
    sphinx.page("a", ".. include:: ../part.txt")
    sphinx.commit("2019-01-01")
    sphinx.commit(OLD)
    sphinx.file("part.txt", "text\n")
    sphinx.commit(NEW)
    assert sphinx.clone("--depth=2").build().days() == {"": None, "a/": NEW}


def test_an_include_from_outside_the_repository_adds_nothing(sphinx, tmp_path):
    outside = write(tmp_path / "someone/part.txt", "text\n")
    commit(outside.parent, NEW)
    sphinx.page("a", ".. include:: <isonum.txt>\n\n.. include:: ../../someone/part.txt")
    sphinx.commit(OLD)
    assert sphinx.steady_days() == {"": OLD, "a/": OLD}
    assert "sitemap-ext: [" not in sphinx.log


def test_myst(sphinx):
    sphinx.extensions = ["myst_parser"]
    page = "---\norphan: true\n{}\n---\n# Page\n\n{}\n"
    sphinx.file("docs/a.md", page.format("", "```{include} ../part.md\n```"))
    sphinx.file("docs/b.md", page.format("sitemap: false", ""))
    sphinx.file("docs/c.md", page.format("sitemap:\n  lastmod: '2019-01-01'", ""))
    sphinx.file("docs/d.md", page.format("sitemap:\n  depends_on: [../part.md]", ""))
    sphinx.file("docs/e.md", page.format("lastmod: 2018-01-01", ""))
    sphinx.commit(OLD)
    sphinx.file("part.md", "Part.\n")
    sphinx.commit(NEW)
    expected = {"": OLD, "a/": NEW, "c/": "2019-01-01", "d/": NEW, "e/": "2018-01-01"}
    assert sphinx.steady_days() == expected


def test_autodoc_and_autosummary(sphinx):
    sphinx.extensions = ["sphinx.ext.autodoc", "sphinx.ext.autosummary"]
    sphinx.code = SOURCE_ON_PATH
    sphinx.page("api", ".. autofunction:: pkg.edited.run")
    sphinx.page("index", ".. autosummary::\n   :toctree: stubs\n\n   pkg.stable\n   pkg.edited")
    package(sphinx)
    sphinx.page("uncommitted", ".. autofunction:: pkg.stable.rest")
    days = sphinx.steady_days()
    assert (days["api/"], days["uncommitted/"]) == (NEW, None)
    assert (days["stubs/pkg.stable/"], days["stubs/pkg.edited/"]) == (OLD, NEW)


def test_an_installed_copy_of_a_tracked_module(sphinx):
    sphinx.extensions = ["sphinx.ext.autodoc"]
    sphinx.page("api", ".. automodule:: pkg.edited\n   :members:")
    package(sphinx)
    installed = sphinx.root / ".venv/lib/site-packages"
    shutil.copytree(sphinx.root / "src", installed)
    env = {"PYTHONPATH": str(installed)}
    assert sphinx.steady_days(env=env)["api/"] == NEW
    write(installed / "pkg/edited.py", "'Another release.'\n")
    assert sphinx.steady_days(env=env)["api/"] == OLD


def test_autoapi(sphinx):
    sphinx.extensions = ["autoapi.extension"]
    sphinx.settings["autoapi_dirs"] = ["../src"]
    sphinx.page("index", ".. toctree::")
    package(sphinx)
    for sphinx.settings["autoapi_keep_files"] in (False, True):
        days = sphinx.steady_days(strict=False)
        assert (days["autoapi/pkg/stable/"], days["autoapi/pkg/edited/"]) == (OLD, NEW)
    assert "sitemap-ext: [" not in sphinx.log


def test_sphinx_gallery(sphinx):
    sphinx.extensions = ["sphinx_gallery.gen_gallery"]
    conf = {"examples_dirs": "../examples", "gallery_dirs": "gallery", "image_scrapers": ()}
    sphinx.settings["sphinx_gallery_conf"] = conf | {"reset_modules": (), "plot_gallery": "False"}
    script = '"""\nAn example\n==========\n\nText.\n"""\nprint(1)\n'
    sphinx.file("examples/GALLERY_HEADER.rst", "Gallery\n=======\n")
    sphinx.file("examples/old.py", script)
    sphinx.commit(OLD)
    sphinx.file("examples/new.py", script)
    sphinx.commit(NEW)
    expected = {"": OLD, "gallery/": NEW, "gallery/old/": OLD, "gallery/new/": NEW}
    assert sphinx.steady_days(strict=False) == expected


def test_a_catalogue_dates_the_pages_that_it_translates(sphinx):
    sphinx.settings |= {"language": "de", "locale_dirs": ["locales"]}
    sphinx.pages("guide/a", "guide/b", "other")
    sphinx.commit(OLD)
    catalogue = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
    sphinx.file("docs/locales/de/LC_MESSAGES/guide.po", catalogue)
    sphinx.file("docs/locales/fr/LC_MESSAGES/other.po", catalogue)
    sphinx.commit(NEW)
    assert sphinx.steady_days() == {"": OLD, "guide/a/": NEW, "guide/b/": NEW, "other/": OLD}


def test_an_extension_whose_internals_changed_costs_only_its_refinement(sphinx):
    sphinx.code = """
        def setup(app):
            from sphinx.extension import Extension
            for name in ("autoapi.extension", "sphinx_gallery.gen_gallery"):
                app.extensions[name] = Extension(name, None)
    """
    sphinx.commit(OLD)
    assert sphinx.build().days() == {"": OLD}
