"""Images, videos and news."""

from datetime import UTC, datetime

import pytest

from sitemap_ext import Alternate, Entry, News, Video, write_sitemaps
from tests.support.output import URL, Output, parse, texts
from tests.support.project import cli, html, write

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
IMAGES = """
<img src="../shot.svg#only-dark"><img src="/shot.svg"><img src="https://cdn.example.org/a b.png">
<img src="data:image/gif;base64,AA" data-src="/lazy.svg"><img src="data:image/gif;base64,AA">
<img src="/missing.png"><img src="/company-logo.svg"><img class="twemoji" src="/small.svg">
<img src="/small.svg" width="16"><img src="https://img.shields.io/pypi/v/x"><img src="/silicon.svg">
"""
AWKWARD = "a < b & ]]> 🎉"
NOW = {"SOURCE_DATE_EPOCH": str(int(datetime(2024, 6, 10, 12, tzinfo=UTC).timestamp()))}


def check_images(project):
    for name in ("shot", "lazy", "company-logo", "small", "silicon", "brand"):
        project.static(f"{name}.svg", SVG)
    project.page("a", html=IMAGES)
    project.options["images"] = True
    found = {k: texts(e, "image:image/image:loc") for k, e in project.build().entries().items()}
    external = "https://cdn.example.org/a%20b.png"
    assert found == {
        "": [],
        "a/": [f"{URL}shot.svg", external, f"{URL}lazy.svg", f"{URL}silicon.svg"],
    }


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs", "material"])
def test_images_in_mkdocs_themes(mkdocs, theme):
    mkdocs.settings["theme"] = {"name": theme, "logo": "brand.svg"}
    check_images(mkdocs)


@pytest.mark.parametrize("theme", ["alabaster", "furo", "sphinx_rtd_theme", "pydata_sphinx_theme"])
def test_images_in_sphinx_themes(sphinx, theme):
    sphinx.settings |= {"html_theme": theme, "html_logo": "_extra/brand.svg"}
    check_images(sphinx)


def test_a_page_keeps_its_first_thousand_images(project):
    project.page("a", html="".join(f'<img src="https://example.org/{n}">' for n in range(1001)))
    project.options["images"] = True
    assert len(texts(project.build().entries()["a/"], "image:image")) == 1000


def test_nothing_is_written_unless_asked_for(project):
    project.page("a", html=IMAGES + '<video src="v.mp4" poster="p.png" title="T"></video>')
    assert (project.build() / "sitemap.xml").read_text().count("xmlns") == 1


def videos(entry):
    found = entry.findall("{*}video")
    return [{child.tag.partition("}")[2]: child.text for child in video} for video in found]


def test_videos(project):
    markup = f"""
        <figure><video poster="p.png" title="{"long " * 30}"><source src="v.mp4"></video>
        <figcaption>a &lt; b &amp; ]]&gt; 🎉&#1;</figcaption></figure>
        <iframe src="https://www.youtube.com/embed/abc_DEF-123?si=1" title="YouTube video player">
        </iframe><iframe src="https://player.vimeo.com/video/1?h=2" title="Talk"></iframe>
        <iframe src="https://player.vimeo.com/video/2"></iframe>
        <iframe src="https://example.org/map"></iframe>
    """
    declared = {"player_loc": "https://player.vimeo.com/video/1", "thumbnail_loc": "/t.png"}
    markup = markup.replace("        ", "")
    project.page(
        "a", html=markup, sitemap={"videos": [declared | {"duration": 60}]}, description="D"
    )
    project.page("bare", html='<video src="v.mp4" poster="p.png"></video>')
    project.page("gone", html='<video src="v.mp4" poster="p.png" aria-description="D"></video>')
    for name in ("a/p.png", "a/v.mp4"):
        project.static(name, "")
    project.options["videos"] = True
    entries = project.build().entries()
    assert videos(entries["a/"]) == [
        declared
        | {"thumbnail_loc": f"{URL}t.png", "title": "Talk", "description": "D", "duration": "60"},
        {
            "thumbnail_loc": f"{URL}a/p.png",
            "title": ("long " * 20).strip() + "…",
            "description": AWKWARD,
            "content_loc": f"{URL}a/v.mp4",
        },
        {
            "thumbnail_loc": "https://i.ytimg.com/vi/abc_DEF-123/hqdefault.jpg",
            "title": "a",
            "description": "D",
            "player_loc": "https://www.youtube.com/embed/abc_DEF-123?si=1",
        },
    ]
    assert videos(entries["bare/"]) == videos(entries["gone/"]) == []
    assert f"the site has no file for {URL}gone/v.mp4 and {URL}gone/p.png" in project.log
    assert project.log.count("[incomplete-video]") == 1
    assert "video/2 has no thumbnail_loc" in project.log
    assert "bare/v.mp4 has no description" in project.log


def test_a_declared_video_that_lacks_a_field_is_the_authors_to_fix(project):
    project.page(
        "a", sitemap={"videos": [{"title": "T", "description": "D", "thumbnail_loc": "t"}]}
    )
    assert "has no content_loc or player_loc" in project.fail()


def test_news(project):
    project.options["news"] = {"name": "Blog & more", "language": "zh_CN", "match": "blog/"}
    project.page("blog/today", date="2024-06-10", title=AWKWARD)
    project.page("blog/edge", date="2024-06-08T14:00:00+02:00")
    project.page("blog/stale", date="2024-06-08T11:59:59Z")
    project.page("blog/scheduled", date="2024-06-12")
    project.page("blog/undated")
    project.page("elsewhere", date="2024-06-10")
    site = project.build(env=NOW)
    root = parse(site / "sitemap-news.xml")
    assert texts(root, "*/s:loc") == [f"{URL}blog/edge/", f"{URL}blog/today/"]
    assert texts(root, "//news:publication_date") == ["2024-06-08T12:00:00Z", "2024-06-10"]
    assert texts(root, "//news:title") == ["blog/edge", AWKWARD]
    assert texts(root[0], ".//news:publication/*") == ["Blog & more", "zh-cn"]
    assert list(site.index()) == ["sitemap.xml", "sitemap-news.xml"]
    assert list(project.rebuild().index()) == ["sitemap.xml"]
    assert not (site / "sitemap-news.xml").exists()


def test_news_from_materials_blog(mkdocs):
    mkdocs.material()
    mkdocs.plugins = ["blog"]
    mkdocs.options["news"] = {"name": "Blog", "language": "en", "match": "blog/posts/"}
    mkdocs.page("blog/index")
    mkdocs.file("docs/blog/posts/a.md", "---\ndate:\n  created: 2024-06-09\n---\n# Hello\n")
    for build in (mkdocs.build, mkdocs.rebuild):
        root = parse(build(env=NOW) / "sitemap-news.xml")
        assert texts(root, "//news:title|//news:publication_date") == [
            "2024-06-09T00:00:00Z",
            "Hello",
        ]


def test_a_thousand_articles_a_file(tmp_path):
    entries = (Entry(f"{URL}{n}", news=News("T", datetime(2024, 6, 10))) for n in range(1001))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(*next(iter(NOW.items())))
        write_sitemaps(entries, tmp_path, URL, news={"name": "N", "language": "en"})
    assert [len(parse(tmp_path / name)) for name in Output(tmp_path).index()] == [1001, 1000, 1]


@pytest.mark.parametrize("indent", [0, 2])
def test_a_sitemap_that_uses_everything(tmp_path, monkeypatch, indent):
    monkeypatch.setenv(*next(iter(NOW.items())))
    title = f"{AWKWARD}\x00\x0b\ud800\uffff"
    video = Video(
        **{name: f"{URL}{name}" for name in ("thumbnail_loc", "content_loc", "player_loc")},
        **dict.fromkeys(("title", "description", "uploader"), title),
        **dict.fromkeys(("family_friendly", "requires_subscription", "live"), False),
        duration=28_800,
        rating=4.5,
        view_count=7,
        tags=("a", "b"),
        expiration_date="2030-01-01",
        publication_date=datetime(2024, 1, 1),
        restriction="Allow us CA",
        platform="deny tv",
    )
    links = [Alternate("pt_BR", URL), Alternate("x-default", URL)]
    entry = Entry(
        URL, "2024-01-01", "daily", 0.5, links, [f"{URL}i"], [video], News(title, "2024-06-10")
    )
    options = {"news": {"name": title, "language": "en"}, "mobile": "mobile", "baidu": True}
    write_sitemaps([entry], tmp_path, URL, indent=indent, stylesheet=True, **options)
    roots = {path.name: parse(path) for path in tmp_path.glob("*.xml")}
    assert len(roots) == 4
    assert len(texts(roots["sitemap.xml"], "//video:video/*")) == 18
    assert texts(roots["sitemap.xml"], "//video:title|//video:restriction") == [AWKWARD, "US CA"]
    assert texts(roots["sitemap-news.xml"], "//news:title") == [AWKWARD]
    assert "no problems" in cli("check", tmp_path / "sitemap-index.xml", "--site-url", URL)


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs"])
def test_the_description_that_a_theme_invents_does_not_count(mkdocs, theme):
    mkdocs.settings["theme"] = theme
    mkdocs.page("index", html='<video src="a.mp4" poster="a.png"></video>')
    mkdocs.options["videos"] = True
    assert videos(mkdocs.build().entries()[""]) == []
    assert "a.mp4 has no description" in mkdocs.log


def test_noindex_for_news_keeps_a_page_in_the_main_sitemap_only(mkdocs):
    mkdocs.page("post", date="2024-06-10")
    mkdocs.page("quiet", date="2024-06-10", html='<meta name="Googlebot-News" content="noindex">')
    mkdocs.options["news"] = {"name": "N", "language": "en"}
    site = mkdocs.build(env=NOW)
    assert texts(parse(site / "sitemap-news.xml"), "*/s:loc") == [f"{URL}post/"]
    assert site.links() == ["", "post/", "quiet/"]


def test_media_that_robots_txt_disallows_is_left_out(tmp_path):
    for name in ("v.mp4", "p.png", "private/v.mp4", "private/p.png"):
        write(tmp_path / name, b"")
    write(tmp_path / "robots.txt", "User-agent: *\nDisallow: /private/\n")
    tags = '<video src="{}v.mp4" poster="{}p.png" title="T" aria-description="D"></video>'
    body = tags.format("private/", "") + '<img src="private/p.png"><img src="p.png">'
    write(tmp_path / "index.html", html(body=body))
    write(tmp_path / "poster.html", html(body=tags.format("", "private/")))
    write(tmp_path / "public.html", html(body=tags.format("", "")))
    log = cli("build", tmp_path, "--site-url", URL, "--videos", "--images")
    entries = Output(tmp_path).entries()
    assert [link for link, entry in entries.items() if videos(entry)] == ["public.html"]
    assert texts(entries[""], "image:image/image:loc") == [f"{URL}p.png"]
    assert f"index.html: robots.txt disallows {URL}private/v.mp4." in log
    assert f"poster.html: robots.txt disallows {URL}private/p.png." in log
