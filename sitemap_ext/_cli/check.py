"""The `check` command."""

import sys

import click

from sitemap_ext._cli.common import format_flag, site_url_flag, timeout_flag
from sitemap_ext._options import parse_options


@click.command()
@click.argument("target", metavar="DIR|FILE|URL")
@site_url_flag
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Pages that need no entry.")
@format_flag("text", "json", "github")
@timeout_flag
def check(
    target: str, site_url: str | None, exclude: tuple[str, ...], form: str, timeout: float
) -> None:
    """Audit a built folder, one sitemap file, or a live site.

    Without --site-url, the site's URL is taken from the sitemap. Warnings alone give status 0.

    \b
    Example:
      sitemap-ext check site --format github
    """
    from sitemap_ext._deploy.check import check, findings
    from sitemap_ext._deploy.read.sources import open_source

    options = parse_options({"site_url": site_url, "exclude": exclude})
    audit = check(open_source(target, options.site_url, timeout), options.exclude)
    formats = {"text": findings.as_text, "json": findings.as_json, "github": findings.as_github}
    click.echo(formats[form](audit))
    sys.exit(1 if audit.errors else 0)
