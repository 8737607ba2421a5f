"""One contender of the writer benchmarks: `write_entries.py WRITER NUMBER FOLDER`."""

import gzip
import sys
from datetime import UTC, datetime, timedelta
from itertools import islice

URL = "https://example.com/"

writer, number, folder = sys.argv[1], int(sys.argv[2]), sys.argv[3]
start = datetime(2020, 1, 1, tzinfo=UTC)
dates = [(start + timedelta(hours=7 * n)).isoformat() for n in range(5000)]
rows = ((f"docs/part-{n // 100}/page-{n}/", dates[n * 7919 % 5000]) for n in range(number))

if writer == "sitemap-ext":
    from sitemap_ext import Entry, write_sitemaps

    entries = (Entry(URL + path, date) for path, date in rows)
    assert write_sitemaps(entries, folder, URL, gzip=True).dated == number
elif writer == "xml-sitemap-writer":
    from xml_sitemap_writer import XMLSitemap

    with XMLSitemap(folder, URL) as sitemap:
        for path, date in rows:
            sitemap.add_url(path, lastmod=date)
else:
    for part in range(0, number, 50_000):
        text = "".join(
            f"<url><loc>{URL}{path}</loc><lastmod>{date}</lastmod></url>\n"
            for path, date in islice(rows, 50_000)
        )
        with gzip.open(f"{folder}/{part}.xml.gz", "wb", 4) as file:
            file.write(text.encode())
