"""The `diff` command."""

import json
from pathlib import Path

import click

from sitemap_ext._cli.common import (
    format_flag,
    timeout_flag,
)
from sitemap_ext._files import write_file


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write all three kinds of address here, one a line, for `submit`.",
)
@format_flag("text", "json")
@timeout_flag
def diff(old: str, new: str, output: Path | None, form: str, timeout: float) -> None:
    """List the addresses added, changed and removed.

    Each side is a folder, a sitemap file or a live address. A live OLD that answers 404 is a first
    deploy.

    \b
    Example:
      sitemap-ext diff https://example.com/ site --output changed.txt
    """
    from sitemap_ext._deploy.diff import compare
    from sitemap_ext._deploy.read.sources import open_source

    result = compare(open_source(old, None, timeout), open_source(new, None, timeout))
    if output:
        urls = (*result.added, *result.changed, *result.removed)
        write_file(output, "".join(f"{url}\n" for url in urls).encode())
    click.echo(json.dumps(result._asdict(), indent=2) if form == "json" else result.as_text())
