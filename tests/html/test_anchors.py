"""Which ids in a page count as anchors."""

import pytest

from sitemap_ext._html.anchors import PageAnchors


@pytest.mark.parametrize(
    ("markup", "anchors"),
    [
        ('<h1 id="a">A</h1><p><a id="old"></a><a name="older"></a></p>', "a old older"),
        ('<section id="a"><span id="label"></span><h2>A</h2></section>', "a label"),
        ('<div class="section" id="a"><h2>A</h2></div><div id="widget"></div>', "a"),
        ('<dl><dt id="pkg.f"><span id="_CPPv2f"></span>f</dt><dt id="term-x">', "pkg.f term-x"),
        ('<figure id="plot"></figure><div class="admonition note" id="tip"></div>', "plot tip"),
        ('<h2 id="a">A</h2><h2 id="a_1">A</h2><h2 id="a_2">a_2</h2><h2 id="_1">字</h2>', "a a_2"),
        ('<section id="id3"><h2>A</h2><p id="index-0"></p></section>', ""),
        ('<a id="__codelineno-0-1"></a><table id="T_a1b2"></table><input id="tab">', ""),
        ('<nav><h2 id="a">A</h2></nav><div class="cell_output"><h2 id="b">B</h2></div>', ""),
        ('<article class="md-post md-post--excerpt"><h2 id="post">Post</h2></article>', ""),
    ],
)
def test_only_ids_that_an_author_chose_count(markup, anchors):
    page = PageAnchors(f'<h2 id="menu">Menu</h2><main id="top">{markup}</main>'.encode())
    assert page.anchors == anchors.split()
    assert {"menu", "top"} <= page.targets


def test_a_list_of_articles_has_the_anchors_of_them_all():
    articles = "".join(f'<article><h2 id="{name}">A</h2></article>' for name in "ab")
    assert PageAnchors(articles.encode()).anchors == ["a", "b"]
