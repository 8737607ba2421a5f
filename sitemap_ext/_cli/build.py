"""The `build` command."""

from pathlib import Path

import click
from msgspec.structs import replace

from sitemap_ext._api import generate
from sitemap_ext._cli.common import FOLDER, finish, needed_site_url
from sitemap_ext._cli.flags import option_flags, options_from_flags
from sitemap_ext._generators.output import has_own_sitemap, is_dirhtml
from sitemap_ext._messages import SitemapError
from sitemap_ext._pages.folder import folder_pages
from sitemap_ext._progress import track


@click.command()
@click.argument("directory", metavar="DIR", type=FOLDER)
@click.option("--source", metavar="DOCS", type=FOLDER, help="The sources, for git dates.")
@option_flags
def build(directory: Path, source: Path | None, **flags: object) -> None:
    """Write sitemaps for a folder of rendered HTML.

    \b
    Example:
      sitemap-ext build site --site-url https://example.com/ --source docs --gzip
    """
    options = options_from_flags(flags)
    options = replace(options, site_url=needed_site_url(options.site_url))
    if options.report:
        options = replace(options, report=str(Path(options.report).absolute()))
    if source is None and "git" in options.lastmod and options.require_lastmod:
        raise SitemapError("--require-lastmod needs --source, the docs folder.", "lastmod-required")
    if source is None and "mtime" in options.lastmod:
        source, options = directory, replace(options, lastmod=("mtime",))
    if options.url_style == "host" and is_dirhtml(directory):
        # Up to Sphinx 8.0, its canonical tags name an index.html that the site never links to.
        options = replace(options, url_style="directory")
    report = generate(
        track(list(folder_pages(directory, source)), "Reading pages"),
        directory,
        options,
        root=source or directory,
        has_own_sitemap=has_own_sitemap(directory),
    )
    finish(report.messages, report.summary)
