"""Unusual HTML is judged correctly, and never stops a build or forges a log line."""

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from sitemap_ext import Options, Page, generate
from sitemap_ext.host import Build
from tests.support.output import URL, Output, parse
from tests.support.project import cli, html, write


def reasons(folder, files, **options):
    for name, content in files.items():
        write(folder / name, content)
    pages = [Page(name, rendered=False) for name in files]
    build = Build(folder, Options(site_url=URL, lastmod=(), **options))
    return {page.path: page.reason for page in build.finish(pages, list_unlinked=True).pages}


def test_a_page_that_only_redirects_with_a_script_is_a_stub(tmp_path):
    script = '<script>location.replace("/")</script>'
    stubs = {
        "replace.html": f"<title>Old</title>{script}",
        "href.html": html("<script>window.location.href = '/new/'</script>", "Redirecting…"),
        # Material's redirect template, after Zensical has minified it.
        "minified.html": (
            '<title>T</title><noscript> &lt;meta http-equiv="refresh" content="0;url=x/"> '
            '</noscript><script>location.replace(["x/",location.search].join(""))</script>'
        ),
    }
    pages = {
        "text.html": html(script, "<h1>Install</h1><p>Run the installer.</p>"),
        "condition.html": html('<script>if (old) location.replace("/")</script>'),
        "app.html": html(f'{script}<script src="app.js"></script>'),
        "example.html": html(body='<pre>location.replace("/") redirects</pre>'),
    }
    expected = dict.fromkeys(stubs, "redirect") | dict.fromkeys(pages)
    assert reasons(tmp_path, stubs | pages) == expected


def test_the_frames_of_a_listed_frameset_are_listed(tmp_path):
    files = {
        "index.html": '<title>API</title><frameset><frame src="body.html"></frameset>',
        "old.html": '<title>Old</title><frameset><frame src="other.html"></frameset>',
        "body.html": "<p>Text.</p>",
        "other.html": "<p>Text.</p>",
    }
    found = reasons(tmp_path, files, exclude=("old.html",))
    assert found == {
        "index.html": None,
        "body.html": None,
        "old.html": "excluded",
        "other.html": "untitled",
    }


def test_negated_patterns_give_gits_result(tmp_path):
    files = {name: html() for name in ("index.html", "guide/a/index.html")}
    assert set(reasons(tmp_path, files, exclude=("*", "!guide/")).values()) == {"excluded"}
    found = reasons(tmp_path, files, exclude=("/*", "!guide/"))
    assert found == {"index.html": "excluded", "guide/a/index.html": None}


def test_one_canonical_for_most_pages_is_a_warning(mkdocs):
    mkdocs.pages("a", "b")
    mkdocs.in_every_head(f'<link rel="canonical" href="{URL}">')
    assert f"[shared-canonical] 2 pages name {URL}" in mkdocs.fail()


def test_copies_of_one_page_are_no_warning(tmp_path):
    for name in ("index", "a", "b"):
        write(tmp_path / f"{name}.html", html(f'<link rel="canonical" href="{URL}">'))
    assert "shared-canonical" not in cli("build", tmp_path, "--site-url", URL)


def test_a_line_break_in_front_matter_cannot_forge_a_log_line(project):
    project.page("a", sitemap={"depends_on": ["a\nERROR - b\rERROR - c"]})
    assert r"a\nERROR - b\rERROR - c" in project.fail()


def test_a_malformed_key_is_not_printed(mkdocs, tmp_path):
    mkdocs.options["indexnow_key"] = "my_secret_key!"
    flags = ("--site-url", URL, "--indexnow-key", "my_secret_key!")
    for log in (mkdocs.fail(), cli("build", tmp_path, *flags, status=2)):
        assert "[bad-option]" in log
        assert "my_secret_key" not in log


TEMPLATES = [
    '<meta name="description" content="{}">',
    '<meta http-equiv="refresh" content="0; url={}">',
    '<meta charset="{}">',
    '<base href="{}">',
    '<link rel="canonical" href="{}">',
    '<link rel="alternate" hreflang="{}" href="{}">',
    '<link rel="alternate" hreflang="en" href="a.html"><link rel=alternate hreflang=de href={}>',
    '<html lang="{}">',
    "<title>{}</title>",
    "<h1>{}</h1>",
    '<a href="{}">link</a>',
    '<img src="{}" width="{}" alt="{}">',
    '<img srcset="{}" style="width: {}px">',
    '<video src="https://example.org/v.mp4" poster="{}" title="{}" aria-description="{}"></video>',
    '<iframe src="https://www.youtube.com/embed/a{}" title="{}" aria-description="{}"></iframe>',
    '<frameset><frame src="{}"></frameset>',
    '<script id="__config">{}</script>',
    '<script>location.replace("{}")</script>',
]
AWKWARD = [
    *("/http://[", "/a//[", "_images/a1.png", "_images/%00", "sitemap-ext-date-5f0c7a"),
    *(
        "",
        " ",
        "None",
        "none",
        "false",
        "\0",
        "&#1;",
        "&#xD800;",
        "%00",
        "%ff",
        "%",
        "..",
        "//",
        "?",
        "#",
    ),
    *(
        "http://[",
        "https://a:b@c/",
        "https://é..x/",
        "https://x:99999/",
        "mailto:a",
        "a.html",
        "/de/",
    ),
    *(
        "x" * 5000,
        "9" * 5000,
        "[" * 5000,
        "utf-16",
        "x-default",
        "en-x-",
        "und",
        "i-klingon",
        "zh-yue",
    ),
    *("https://cdn.example.org/p.png", "de-" + "a" * 300 + "/", '{"features": 1}'),
]
VALUE = st.sampled_from(AWKWARD) | st.text(max_size=8)
MARKUP = st.builds(str.format, st.sampled_from(TEMPLATES), VALUE, VALUE, VALUE)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@example(['<iframe src="https://youtube.com/embed/a" title="None" aria-description="none">'])
@given(st.lists(MARKUP, max_size=6))
def test_nothing_in_a_pages_html_stops_a_build(tmp_path, markup):
    write(tmp_path / "index.html", html())
    write(tmp_path / "a.html", "".join(markup).encode())
    news = {"name": "N", "language": "en"}
    features = {"images": True, "videos": True, "page_dates": True, "previous": ["."]}
    options = Options(site_url=URL, news=news, split_by="language", **features)
    pages = [Page("index.html"), Page("a.html", meta={"date": "2024-03-04"})]
    assert generate(pages, tmp_path, options, root=tmp_path).listed >= 1
    for name in Output(tmp_path).index():
        assert len(parse(tmp_path / name))


def test_the_products_own_files_are_never_listed(tmp_path):
    for name in ("index.html", "notes.txt"):
        write(tmp_path / name, html())
    flags = "--indexnow-key abcdefgh12 --include * --formats xml,txt --gzip --stylesheet"
    for _ in range(2):
        cli("build", tmp_path, "--site-url", URL, "--previous", tmp_path, *flags.split())
        assert Output(tmp_path).links() == ["", "notes.txt"]
