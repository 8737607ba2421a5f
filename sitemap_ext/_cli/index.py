"""The `index` command."""

from pathlib import Path

import click

from sitemap_ext._cli.common import FOLDER, finish, needed_site_url, site_url_flag
from sitemap_ext._options import parse_options


@click.command()
@click.argument("root", type=FOLDER)
@site_url_flag
@click.option("--versions", metavar="default|all|NAME,...", help="Which of mike's versions.")
@click.option("--robots", metavar="auto|true|false", help="Add the Sitemap line to robots.txt.")
def index(root: Path, site_url: str | None, versions: str | None, robots: str | None) -> None:
    """Write one flat index and robots.txt for an assembled site.

    It takes mike's default version, and the sitemaps in all other subfolders.

    \b
    Example:
      sitemap-ext index public --site-url https://example.com/ --versions 2.0,1.0
    """
    from sitemap_ext._deploy.assembled.join import join

    mode = parse_options({"robots": robots}).robots
    summary, messages = join(root, needed_site_url(site_url), versions, mode)
    finish(messages, summary)
