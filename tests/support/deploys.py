"""A site of hand-written pages that is deployed again and again through `generate`."""

import json
import shutil

from sitemap_ext import Options, Page, generate
from tests.support.git import commit
from tests.support.output import URL, Output
from tests.support.project import html, write


class Deploys:
    """Each page has a source in `docs`, and HTML that the test sets apart from the source."""

    def __init__(self, root):
        self.root, self.out = root, root.with_name("site")
        self.url = URL
        self.options = {"previous": (str(self.out),)}
        self.pages = {}
        self.copied = {}
        self.report = None

    def page(self, name, main, source=None, **fields):
        """Set a page's main content. Its source changes only if `source` is given."""
        path = self.root / "docs" / f"{name}.md"
        if source is not None or not path.exists():
            write(path, source or name)
        body = main if "<main" in main else f"<main>{main}</main>"
        self.pages[name] = html(body=body), {"source": path, **fields}

    def commit(self, day):
        return commit(self.root, day)

    def deploy(self, day=None):
        """Commit if a day is given, build, and return each page's day."""
        if day:
            self.commit(day)
        pages = []
        for name, (markup, fields) in self.pages.items():
            write(self.out / f"{name}.html", markup.encode())
            pages.append(Page(f"{name}.html", name, **fields))
        for path, source in self.copied.items():
            write(self.out / path, b"")
            shutil.copy(source, self.out / path)
            pages.append(Page(path, source=source, rendered=False))
        options = Options(site_url=self.url, **self.options)
        self.report = generate(pages, self.out, options, root=self.root, docs=self.root / "docs")
        return self.output.days()

    @property
    def output(self):
        stem = self.options.get("filename", "sitemap").removesuffix(".xml")
        return Output(self.out, self.url, f"{stem}-index.xml")

    @property
    def codes(self):
        return [each.code for each in self.report.messages if each.code != "robots-subpath"]

    @property
    def manifest(self):
        return json.loads((self.out / "sitemap-manifest.json").read_bytes())

    def store_manifest(self, **changes):
        write(self.out / "sitemap-manifest.json", json.dumps(self.manifest | changes))
