"""Every size limit that the sitemap protocol or a search engine sets."""

from datetime import timedelta

#: Entries and uncompressed bytes in one sitemap or one index.
MAX_URLS = 50_000
MAX_BYTES = 52_428_800

#: Characters in a URL, after percent-encoding.
MIN_URL_LENGTH = 12
MAX_URL_LENGTH = 2047

#: Images in one entry.
MAX_IMAGES = 1000

MAX_VIDEO_SECONDS = 28_800
MAX_VIDEO_TAGS = 32
#: Characters in each text field of a video.
MAX_VIDEO_TEXT = {"title": 100, "description": 2048, "uploader": 255}

NEWS_MAX_URLS = 1000
NEWS_MAX_AGE = timedelta(days=2)

BAIDU_MAX_BYTES = 10_485_759
BAIDU_MAX_URL_LENGTH = 256

#: Google reads no more of a robots.txt than this.
ROBOTS_MAX_BYTES = 500 * 1024

INDEXNOW_KEY_FORM = r"^[A-Za-z0-9-]{8,128}$"
