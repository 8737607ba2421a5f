"""What changes a page's fingerprint, and what does not."""

from datetime import UTC, datetime

import pytest

from sitemap_ext._dates.visible import read_visible
from tests.support.deploys import Deploys
from tests.support.output import URL
from tests.support.project import html, write

OLD, NEW = "2020-01-01", "2021-01-01"
TASK = '<ul><li><input type="checkbox" disabled {}> Task</li></ul>'
VIEW = '<main><div class="md-content__inner"><article>A</article><article>{}</article></div></main>'
SOURCE_LINK = (
    '<a href="https://example.org/blob/{}/m.py"><span class="viewcode-link">[source]</span></a>'
)

SEEN = {
    "text": ("<p>One</p>", "<p>Two</p>"),
    "link": ('<a href="a">Go</a>', '<a href="b">Go</a>'),
    "fragment": ('<a href="a#one">Go</a>', '<a href="a#two">Go</a>'),
    "anchor": ('<a href="#one">Go</a>', '<a href="#two">Go</a>'),
    "new-link": ("Go", '<a href="a">Go</a>'),
    "query": ('<a href="a?q=1">Go</a>', '<a href="a?q=2">Go</a>'),
    "youtube": tuple(f'<a href="https://example.org/watch?v={v}">Go</a>' for v in "ab"),
    "mail": ('<a href="mailto:a@example.com">Go</a>', '<a href="mailto:b@example.com">Go</a>'),
    "image": ('<img src="a.png">', '<img src="b.png">'),
    "alt": ('<img src="a.png" alt="A">', '<img src="a.png" alt="B">'),
    "linked-image": tuple(f'<a href="{to}"><img src="a.png"></a>' for to in "ab"),
    "video": ('<video><source src="a.mp4"></video>', '<video><source src="b.mp4"></video>'),
    "frame": ('<iframe src="a"></iframe>', '<iframe src="b"></iframe>'),
    "indent": ("<pre>if a:\n  b\nc</pre>", "<pre>if a:\n  b\n  c</pre>"),
    "tick": (TASK.format(""), TASK.format("checked")),
    "formula": tuple(f'<script type="math/tex">{x}</script>' for x in "xy"),
    "quotation": tuple(f"<blockquote><footer>{who}</footer></blockquote>" for who in "AB"),
    "second-post": (VIEW.format("B"), VIEW.format("C")),
    "set": ("{'a', 'b'}", "{'a', 'c'}"),
}
UNSEEN = {
    "markup": ('<p id="a" class="x">One two</p>', "<div><em>One</em>\n\n  two<!-- c --></div>"),
    "entities": ("a &amp; b é", "a &#38; b &eacute;"),
    "navigation": tuple(
        f"<nav>{x}</nav><main>Text<nav>{x}</nav></main><footer>{x}</footer>" for x in "AB"
    ),
    "script": ("<script>1</script><style>a{}</style>", "<script>2</script>"),
    "highlighting": (
        "<pre>a = 1</pre>",
        '<pre><span class="linenos">7</span><b>a</b> = 1 \n</pre>',
    ),
    "permalink": ("<h1>T</h1>", '<h1><a href="#t">T</a><a class="headerlink" href="#t">¶</a></h1>'),
    "url-style": ('<a href="a/index.html">Go</a>', '<a href="./a/">Go</a>'),
    "absolute": ('<a href="a/">Go</a>' * 2, f'<a href="{URL}a/">Go</a><a href="/a/">Go</a>'),
    "cache-buster": tuple(
        f'<img src="a.png?v={v}"><a href="https://example.org/a.zip?{v * 8}">Go</a>' for v in "12"
    ),
    "lightbox": ('<img src="a.png">', '<a href="a.png"><img src="a.png"></a>'),
    "footnote": ('<a href="#id3">1</a>', '<a href="#id7">1</a>'),
    "download": tuple(f'<a href="_downloads/{x * 32}/plot.py">Go</a>' for x in "ab"),
    "edit-link": tuple(f'<a class="md-content__button" href="/{x}">Edit</a>' for x in "ab"),
    "source-link": (SOURCE_LINK.format("a"), SOURCE_LINK.format("b")),
    "date-footer": tuple(f'<aside class="md-source-file">{x}</aside>' for x in "ab"),
    "running-time": tuple(f'<p class="sphx-glr-timing">{x} seconds</p>' for x in "12"),
    "todo": tuple(f'<p class="todo-source">in /{x}/a.rst</p>' for x in "ab"),
    "memory-address": tuple(f"<pre>&lt;Thing at 0x7f00000000{x}&gt;</pre>" for x in "ab"),
    "set-order": ("f(x={'a', 'b'})", "f(x={'b', 'a'})"),
    "emoji": tuple(
        f'<img alt="🎉" src="https://cdn.jsdelivr.net/twemoji@{v}/1.svg">' for v in "12"
    ),
}


@pytest.fixture
def site(tmp_path):
    return Deploys(tmp_path / "project")


def test_a_date_moves_for_what_readers_see_and_for_nothing_else(site):
    for step, day in enumerate((OLD, NEW)):
        for name, versions in (SEEN | UNSEEN).items():
            site.page(name, versions[step], source=day)
        days = site.deploy(day)
    assert days == dict.fromkeys(SEEN, NEW) | dict.fromkeys(UNSEEN, OLD)


def test_without_main_content_the_body_counts_without_its_navigation(site):
    body = "<title>{0}</title><header>{0}</header><div role=navigation>{0}</div><p>{1}</p>"
    for text, day in (("a", OLD), ("b", NEW)):
        site.page("same", "")
        site.pages["same"] = body.format(text, "Text"), site.pages["same"][1]
        site.pages["other"] = body.format("a", text), site.pages["same"][1]
        days = site.deploy(day)
    assert days == {"same": OLD, "other": NEW}


def test_the_bytes_of_images_data_and_pdfs_count(site):
    site.options["include"] = ("*.pdf",)
    site.page("photo", '<img src="photo.png">')
    site.page("plot", '<img src="plot.png">')
    site.page("table", "Loading", meta={"sitemap": {"depends_on": "data.csv"}})
    site.page("windows", "Loading", meta={"sitemap": {"depends_on": "same.csv"}})
    for content, day, ending in (("1", OLD, "\n"), ("2", NEW, "\r\n")):
        for name in ("photo.png", "data.csv", "manual.pdf"):
            site.copied[name] = write(site.root / "docs" / name, content)
        site.copied["same.pdf"] = write(site.root / "docs/same.pdf", "PDF")
        write(site.root / "docs/same.csv", f"a{ending}".encode())
        write(site.out / "plot.png", content)
        days = site.deploy(day)
    assert {name for name, day in days.items() if day == NEW} == {"photo", "table", "manual.pdf"}


def test_dates_cross_to_another_domain_and_version_directory(site):
    for url, day in (("https://old.example.com/1.0/", OLD), (f"{URL}docs/2.0/", NEW)):
        site.url = url
        site.page("generated", f'<a href="{url}a/">Go</a><img src="/{url.split("/", 3)[3]}a.png">')
        site.page("typed", '<a href="https://old.example.com/1.0/a/">Go</a>')
        site.page("typed-ahead", f'<a href="{URL}docs/2.0/a/">Go</a>')
        site.page("outside", '<a href="../other/">Go</a>')
        assert set(site.deploy(day).values()) == {OLD}
    assert set(site.deploy("2022-01-01").values()) == {OLD}


def test_the_directory_of_the_build_does_not_count(site, tmp_path):
    site.page("a", f"<pre>Reading {site.root}/data.csv</pre>")
    site.deploy(OLD)
    site.root = site.root.rename(tmp_path / "moved")
    site.page("a", f"<pre>Reading {site.root}/data.csv</pre>")
    assert site.deploy(NEW) == {"a": OLD}


def test_the_day_and_the_commit_of_the_build_do_not_count(site, monkeypatch):
    site.page("changelog", "Released on 2020-01-01.")
    for day in (OLD, NEW, "2022-03-04"):
        now = datetime.fromisoformat(f"{day}T13:00").replace(tzinfo=UTC)
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(now.timestamp())))
        site.page("today", f"Built on {now:%b %d, %Y}, or {now:%Y-%m-%d %H:%M:%S}.")
        site.page("commit", "")
        site.page("edited", f"Built on {day} from text {day[3]}.")
        site.page("commit", f"Built from {site.commit(day)[:7]}.")
        assert site.deploy() == {"changelog": OLD, "today": OLD, "commit": OLD, "edited": day}


def test_content_ignore(site):
    site.options["content_ignore"] = (".counter, .counter b", "body > main > #ad")
    for text, day in (("1", OLD), ("2", NEW)):
        site.page("a", f'Text <p class="counter"><b>{text}</b></p><p id="ad">{text}</p>')
        site.page("b", f'Text <p class="other">{text}</p>')
        days = site.deploy(day)
    assert days == {"a": OLD, "b": NEW}


@pytest.mark.parametrize(
    "before",
    [
        "<nav>Menu</nav>",
        '<!-- <div class="md-content__inner">Old</div> -->',
        """<script>x = '<div class="md-content__inner">Old</div>'</script>""",
        "<p>The class md-content__inner is Material's.</p>",
        '<div class="bd-article-container">',
    ],
)
@pytest.mark.parametrize("main", ['role="main"', "role=main", "ROLE='main'"])
def test_the_main_content_is_found_whatever_comes_before_it(before, main):
    page = html('<meta charset="iso-8859-1">', f"{before}<div {main}><p>Café</div><p>After</p>")
    assert read_visible(page.encode("latin-1")).text == "Café"
