"""The editor finds real tags, and writes text as text."""

import codecs

import pytest
from selectolax.lexbor import LexborHTMLParser

from sitemap_ext._html.crawler_tags import EditablePage
from sitemap_ext._html.edit import Editor, Splice, splice
from tests.support.project import html

AWKWARD = "https://example.com/a&copy;b\"><i>'/?x=1&amp;y"


@pytest.mark.parametrize("tag", ["", '<link rel="canonical" href="old.html">'])
def test_the_url_in_a_canonical_tag_is_escaped(tag):
    tree = LexborHTMLParser(EditablePage(html(tag).encode()).edited(AWKWARD))
    assert [link.attrs["href"] for link in tree.css("head > link")] == [AWKWARD]
    assert not tree.css("i")


@pytest.mark.parametrize(("mark", "encoding"), [(b"", "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_restyling_changes_only_the_url_and_leaves_no_mark(mark, encoding):
    page = html("<!-- <link rel=canonical href=a.html> --><link href=@ rel=canonical>")
    stored = mark + page.replace("@", "/a&amp;b.html").encode(encoding)
    restyled = EditablePage(stored).restyled(lambda url: url.replace("&b.html", "&b"))
    assert restyled == mark + page.replace("@", '"/a&amp;b"').encode(encoding)
    assert EditablePage(stored).restyled(str) == stored


@pytest.mark.parametrize(
    "decoy",
    [
        "<!-- <div role=main></div> <script></script> -->",
        "<script>let a = '<div role=\"main\"></div>'</script>",
        "<textarea><div role=main></div></textarea>",
        "<p>a --> b, role=main</p><div role=domain></div>",
    ],
)
def test_only_real_tags_are_found(decoy):
    content = f"<DIV>{decoy}</DIV><!-- </div> --><script>'</div>'</script>"
    editor = Editor(html(body=f"{decoy}<div ROLE='main'>{content}</div><div></div>").encode())
    (tag,) = editor.select("[role=main]")
    assert editor.data[tag.end : editor.end_tag(tag)[0]].decode() == content


def test_a_change_inside_a_replaced_range_is_dropped():
    changes = [Splice(2, 3, b"?"), Splice(1, 2, b"?"), Splice(1, 4, b"X"), Splice(1, 1, b"<")]
    assert splice(b"abcdef", [*changes, Splice(4, 4, b">"), Splice(1, 1, b"[")]) == b"a<[X>ef"
