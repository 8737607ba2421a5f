"""`index` keeps the files of other tools, and every URL that they list."""

import gzip
import shutil

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lxml import etree

from tests.support.output import NS, URL, Output, texts
from tests.support.project import cli, html, write
from tests.support.sitemaps import index, urlset
from tests.support.versions import files, join, stamps

CDN = "https://cdn.example.com/s.xml"


@pytest.fixture
def site(tmp_path):
    write(tmp_path / "a/sitemap.xml", urlset("a/"))
    return Output(tmp_path)


def join_twice(site, status=0):
    """Return what the first run printed, once a second one has been seen to write nothing."""
    log = join(site.folder, status=status)
    before = stamps(site.folder)
    join(site.folder, status=None)
    assert stamps(site.folder) == before
    return log


@pytest.mark.parametrize(
    ("name", "content", "link"),
    [
        ("sitemap.xml", urlset("sitemapindex.html").encode(), "sitemapindex.html"),
        ("sitemap.xml", (urlset("") + "<!-- <sitemapindex> -->").encode(), ""),
        ("sitemap.xml.gz", gzip.compress(urlset("").encode(), mtime=0), ""),
        ("sitemap_index.xml", urlset("").encode(), ""),
    ],
    ids=["word in a URL", "word in a comment", "only gzipped", "other name"],
)
def test_a_root_sitemap_with_entries_is_kept_and_named(site, name, content, link):
    write(site / name, content)
    join_twice(site)
    assert (site / name).read_bytes() == content
    assert list(site.index()) == [name, "a/sitemap.xml"]
    assert site.links() == sorted([link, "a/"])


@pytest.mark.parametrize("name", ["sitemap.xml", "sitemap-index.xml"])
def test_the_children_of_a_hand_written_index_are_carried_over(site, name):
    by_hand = index(f"{URL}pages.xml", f"{URL}maps/blog.xml", CDN)
    write(site / name, by_hand)
    write(site / "pages.xml", urlset(""))
    write(site / "maps/blog.xml", urlset("blog/post"))
    log = join_twice(site, status=1)
    assert "[foreign-sitemap]" in log and f"{CDN}, named in {name}" in log
    assert site.links() == ["", "a/", "blog/post"]
    if name == "sitemap.xml":
        assert "[index-kept]" in log and (site / name).read_text() == by_hand
    else:
        assert "[file-replaced]" in log and "saved as sitemap-saved-1.xml" in log
        assert (site / "sitemap-saved-1.xml").read_text() == by_hand
    write(site / "robots.txt", f"Sitemap: {CDN}\n")
    join(site.folder)


def test_a_sitemap_with_the_name_of_our_joined_file_is_not_replaced(site):
    write(site / "robots.txt", f"Sitemap: {URL}sitemap-joined.xml\n")
    theirs = write(site / "sitemap-joined.xml", urlset("a/", "x")).read_text()
    write(site / "a/sitemap.xml", urlset("a/", "a/y"))
    join_twice(site)
    assert (site / "sitemap-joined.xml").read_text() == theirs
    assert site.links() == ["a/", "a/y", "x"]


def test_an_unused_file_with_that_name_is_replaced_with_a_notice(site):
    write(site / "sitemap.xml", urlset("a/"))
    write(site / "a/sitemap.xml", urlset("a/", "a/y"))
    write(site / "sitemap-joined.xml", urlset("x"))
    write(site / "sitemap-joined-notes.xml", "<notes/>")
    assert "[file-replaced]" in join_twice(site)
    assert (site / "sitemap-joined-notes.xml").exists()


@pytest.mark.parametrize("still_needed", [True, False])
def test_a_file_that_was_put_in_place_of_our_joined_file_is_not_lost_silently(site, still_needed):
    write(site / "sitemap.xml", urlset("a/"))
    write(site / "a/sitemap.xml", urlset("a/", "a/y"))
    join(site.folder)
    theirs = write(site / "sitemap-joined.xml", urlset("x")).read_text()
    if not still_needed:
        write(site / "a/sitemap.xml", urlset("a/y"))
    assert ("[file-replaced]" in join_twice(site)) == still_needed
    assert ((site / "sitemap-joined.xml").read_text() == theirs) != still_needed
    assert site.links() == ["a/", "a/y"]


def test_a_split_build_for_another_host_is_out_of_scope(site):
    for name in ("index", "x"):
        write(site / f"b/{name}.html", html())
    cli("build", site / "b", "--site-url", "https://old.example.com/b/", "--max-urls", 1)
    log = join(site.folder, status=1)
    assert "[out-of-scope]" in log and "sitemap-2.xml: 1 entry" in log
    assert site.links() == ["a/"]


def test_a_symlinked_root_sitemap_is_never_written_through(site, tmp_path_factory):
    outside = write(tmp_path_factory.mktemp("outside") / "s.xml", index(CDN))
    (site / "sitemap.xml").symlink_to(outside)
    (site / "a/loop").symlink_to("..")
    (site / "a/knot").symlink_to("knot")
    join_twice(site)
    assert (site / "sitemap.xml").is_symlink() and outside.read_text() == index(CDN)
    assert site.links() == ["a/"]


NAMES = [
    *("sitemap.xml", "sitemap.xml.gz", "sitemap-index.xml", "sitemap_index.xml", "pages.xml"),
    *("sitemap-joined.xml", "maps/blog.xml", "a/sitemap.xml", "a/more.xml", "a/b/sitemap.xml"),
]
LINKS = ["", "sitemapindex.html", "x", "maps/m", "a/", "a/x", "a/b/", "a/b/x"]


def some(choices):
    return st.lists(st.sampled_from(choices), unique=True, max_size=4)


def reachable(root):
    """Return each URL that a crawler finds in a sitemap whose directory it lies under."""
    robots = (root / "robots.txt").read_text().split()[1::2]
    usual = ["sitemap-index.xml", "sitemap.xml"]
    usual += [] if (root / "sitemap.xml").exists() else ["sitemap.xml.gz"]
    waiting, seen, found = [*robots, *(URL + name for name in usual)], set(), set()
    while waiting:
        url = waiting.pop()
        path = root / url.removeprefix(URL)
        if url not in seen and url.startswith(URL) and path.is_file():
            seen.add(url)
            data = path.read_bytes()
            tree = etree.fromstring(gzip.decompress(data) if path.suffix == ".gz" else data)
            waiting += texts(tree, "s:sitemap/s:loc")
            scope = url.rpartition("/")[0] + "/"
            found |= {loc for loc in texts(tree, "s:url/s:loc") if loc.startswith(scope)}
            assert tree.nsmap[None] == NS["s"]
    return found


@settings(max_examples=150, phases=[Phase.generate])
@given(
    sitemaps=st.dictionaries(
        st.sampled_from(NAMES),
        some(LINKS).map(lambda links: urlset(*links))
        | some([CDN, *(URL + name for name in NAMES)]).map(lambda urls: index(*urls)),
        min_size=2,
    ),
    advertised=some(NAMES),
)
def test_every_url_that_was_reachable_stays_reachable(tmp_path_factory, sitemaps, advertised):
    root = tmp_path_factory.mktemp("site")
    for name, text in sitemaps.items():
        write(root / name, gzip.compress(text.encode()) if name.endswith(".gz") else text)
    write(root / "robots.txt", "".join(f"Sitemap: {URL}{name}\n" for name in advertised))
    urls, before = reachable(root), files(root)
    log = join(root, status=None)
    after = files(root)
    assert all(url in log for url in urls - reachable(root)), log
    for name in set(before) - {"robots.txt"}:
        assert after[name] == before[name] or name in log.partition("[file-replaced]")[2], log
    if "sitemap-index.xml names" in log:
        assert not {"sitemap-index.xml"} & set(Output(root).index())
        Output(root).entries()
        join(root, status=None)
    assert files(root) == after, log
    shutil.rmtree(root)
