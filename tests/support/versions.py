"""Small versioned sites that are written directly, for tests that need many pages or runs."""

import os

from lxml import html as lxml_html

from tests.support.output import URL
from tests.support.project import cli, html, write
from tests.support.sitemaps import dated, urlset

NOINDEX = '<meta name="robots" content="noindex">'


def join(root, *flags, status=0):
    return cli("index", root, "--site-url", URL, *flags, status=status)


def canonical(link):
    return f'<link rel="canonical" href="{link if "://" in link else URL + link}">'


def stub(target):
    return html(f'<meta http-equiv="refresh" content="0; url={target}">')


def file_of(link):
    return f"{link}index.html" if link.endswith("/") or not link else link


def version(root, folder, *links, base=None, day="2024-01-01"):
    """Write a home page, a page for each link and a sitemap, as if built for the URL `base`."""
    base = f"{folder}/" if base is None else base
    for link in ("", *links):
        write(root / folder / file_of(link), html(canonical(base + link), f"Built on {day}"))
    entries = (dated(base + link, day) for link in ("", *links))
    write(root / folder / "sitemap.xml", urlset(*entries))


def tags(path):
    """Return a page's canonicals below the site's URL, then "noindex" if the page has it."""
    tree = lxml_html.document_fromstring(path.read_bytes())
    found = [href.removeprefix(URL) for href in tree.xpath("//link[@rel='canonical']/@href")]
    return found + ["noindex"] * len(tree.xpath("//meta[@name='robots'][@content='noindex']"))


def files(root, pattern="*"):
    """Return the bytes of every regular file, without following symlinks."""
    paths = (root / folder / name for folder, _, names in os.walk(root) for name in names)
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.match(pattern) and path.is_file() and not path.is_symlink()
    }


def stamps(root):
    """Return what changes when any file or directory is written."""
    return {path: (s.st_ino, s.st_mtime_ns) for path in root.rglob("*") if (s := path.lstat())} | {
        root: root.stat().st_mtime_ns
    }
