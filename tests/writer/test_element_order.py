"""The order of elements is fixed by the published schemas, which may not be at hand."""

from lxml import etree

from sitemap_ext import Alternate, Entry, News, Video, write_sitemaps
from tests.support.output import URL

VIDEO_ORDER = """
    thumbnail_loc title description content_loc player_loc duration expiration_date rating
    view_count publication_date tag tag family_friendly restriction requires_subscription uploader
    platform live
"""


def names(path):
    """The elements inside the first entry, in document order."""
    entry = etree.parse(path).getroot()[0]
    return [etree.QName(each).localname for each in entry.iterdescendants()]


def test_every_element_is_in_the_order_of_the_schemas(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1709600000")
    video = Video(
        live=False,
        platform="deny tv",
        uploader="Docs",
        requires_subscription=False,
        restriction="allow US",
        family_friendly=True,
        tags=("a", "b"),
        publication_date="2024-03-04",
        view_count=1,
        rating=4.5,
        expiration_date="2030-01-01",
        duration=60,
        player_loc=f"{URL}player",
        content_loc=f"{URL}a.mp4",
        description="About it",
        title="A video",
        thumbnail_loc=f"{URL}a.png",
    )
    languages = [Alternate("en", URL), Alternate("de", f"{URL}de/")]
    news = News("An article", "2024-03-04")
    entry = Entry(URL, "2024-03-04", "daily", 0.5, languages, [f"{URL}b.png"], [video], news)
    publication = {"name": "Docs", "language": "en"}
    write_sitemaps([entry], tmp_path, URL, mobile="mobile", baidu=True, news=publication)

    basic = "loc lastmod changefreq priority"
    expected = {
        "sitemap.xml": f"{basic} link link image loc video {VIDEO_ORDER} mobile",
        "sitemap-news.xml": "loc lastmod news publication name language publication_date title",
        "sitemap-baidu.xml": f"{basic} mobile",
        "sitemap-index.xml": "loc lastmod",
    }
    for name, order in expected.items():
        assert names(tmp_path / name) == order.split(), name
