"""A run changes how often Python collects garbage, and only while it lasts."""

import gc

import pytest

from sitemap_ext import Options, Page, SitemapError, generate
from tests.support.output import URL
from tests.support.project import html, write


@pytest.fixture(autouse=True)
def restore_threshold():
    before = gc.get_threshold()
    yield
    gc.set_threshold(*before)


@pytest.mark.parametrize(("own", "during"), [(700, 100_000), (0, 0), (500_000, 500_000)])
def test_the_programs_own_threshold_returns_even_after_an_error(tmp_path, own, during):
    seen = []

    def pages():
        seen.append(gc.get_threshold()[0])
        yield Page("a.html", "a.html", source=tmp_path / "a.html")

    write(tmp_path / "a.html", html())
    gc.set_threshold(own)
    before = gc.get_threshold()
    generate(pages(), tmp_path, Options(site_url=URL))
    assert gc.get_threshold() == before
    with pytest.raises(SitemapError, match="require_lastmod"):
        generate(pages(), tmp_path, Options(site_url=URL, require_lastmod=True))
    assert gc.get_threshold() == before
    assert seen == [during, during]
