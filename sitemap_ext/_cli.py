"""The `sitemap-ext` command. Exit 0: fine; 1: problems found; 2: could not run."""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from sitemap_ext._flags import option_flags, options_from_flags
from sitemap_ext._messages import Message, SitemapError, count
from sitemap_ext._options import parse_options
from sitemap_ext._pages.folder import folder_pages, has_own_sitemap, is_dirhtml
from sitemap_ext._pipeline import find_site_url, generate
from sitemap_ext._progress import track
from sitemap_ext._text import printable
from sitemap_ext._urls import link_to
from sitemap_ext._writer.files import write_file
from sitemap_ext._writer.index import index_name

if TYPE_CHECKING:
    from sitemap_ext._deploy.submit.engine import Engine, Outcome

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

_site_url_flag = click.option("--site-url", metavar="URL", help="Where the site is published.")
_timeout_flag = click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    default=30,
    metavar="SECONDS",
    help="How long a server may stay silent. Default: 30.",
)


def _format_flag(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    kind = click.Choice(names, case_sensitive=False)
    return click.option("--format", "form", type=kind, default=names[0], help="Default: text.")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SitemapError as error:
            click.echo(error.line, err=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            text = f"Could not read {error.filename}: {error.strerror}."
            click.echo(SitemapError(text, "read-failed").line, err=True)
        raise click.exceptions.Exit(2)


def _needed_site_url(given: str | None) -> str:
    if url := find_site_url({"--site-url": given}):
        return url
    raise SitemapError("Give --site-url, the address of the published site.", "no-site-url")


def _finish(messages: Iterable[Message], summary: str) -> None:
    messages = list(messages)
    for message in messages:
        click.echo(message, err=True)
    click.echo(printable(summary))
    sys.exit(1 if any(message.level == "warning" for message in messages) else 0)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sitemap-ext")
def main() -> None:
    """Build, check, join, compare and submit sitemaps.

    \b
    Examples:
      sitemap-ext build site --site-url https://example.com/ --source docs
      sitemap-ext check site
      sitemap-ext index public --site-url https://example.com/
      sitemap-ext diff https://example.com/ site --output changed.txt
      sitemap-ext submit indexnow changed.txt --site-url https://example.com/

    The exit status is 0 if all is well, 1 if problems were found, and 2 if the command could not
    run.
    """


@main.command()
@click.argument("directory", metavar="DIR", type=_FOLDER)
@click.option("--source", metavar="DOCS", type=_FOLDER, help="The sources, for git dates.")
@option_flags
def build(directory: Path, source: Path | None, **flags: object) -> None:
    """Write sitemaps for a folder of rendered HTML.

    \b
    Example:
      sitemap-ext build site --site-url https://example.com/ --source docs --gzip
    """
    options = options_from_flags(flags)
    options = replace(options, site_url=_needed_site_url(options.site_url))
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
    _finish(report.messages, report.summary)


@main.command()
@click.argument("target", metavar="DIR|FILE|URL")
@_site_url_flag
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Pages that need no entry.")
@_format_flag("text", "json", "github")
@_timeout_flag
def check(
    target: str, site_url: str | None, exclude: tuple[str, ...], form: str, timeout: float
) -> None:
    """Audit a built folder, one sitemap file, or a live site.

    Without --site-url, the site's URL is taken from the sitemap. Warnings alone give status 0.

    \b
    Example:
      sitemap-ext check site --format github
    """
    from sitemap_ext._deploy import findings
    from sitemap_ext._deploy.check import check
    from sitemap_ext._deploy.sources import open_source

    options = parse_options({"site_url": site_url, "exclude": exclude})
    audit = check(open_source(target, options.site_url, timeout), options.exclude)
    formats = {"text": findings.as_text, "json": findings.as_json, "github": findings.as_github}
    click.echo(formats[form](audit))
    sys.exit(1 if audit.errors else 0)


@main.command()
@click.argument("root", type=_FOLDER)
@_site_url_flag
@click.option("--versions", metavar="default|all|NAME,...", help="Which of mike's versions.")
@click.option("--robots", metavar="auto|true|false", help="Add the Sitemap line to robots.txt.")
def index(root: Path, site_url: str | None, versions: str | None, robots: str | None) -> None:
    """Write one flat index and robots.txt for an assembled site.

    It takes mike's default version, and the sitemaps in all other subfolders.

    \b
    Example:
      sitemap-ext index public --site-url https://example.com/ --versions 2.0,1.0
    """
    from sitemap_ext._deploy.join import join

    mode = parse_options({"robots": robots}).robots
    summary, messages = join(root, _needed_site_url(site_url), versions, mode)
    _finish(messages, summary)


@main.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write all three kinds of address here, one a line, for `submit`.",
)
@_format_flag("text", "json")
@_timeout_flag
def diff(old: str, new: str, output: Path | None, form: str, timeout: float) -> None:
    """List the addresses added, changed and removed.

    Each side is a folder, a sitemap file or a live address. A live OLD that answers 404 is a first
    deploy.

    \b
    Example:
      sitemap-ext diff https://example.com/ site --output changed.txt
    """
    from sitemap_ext._deploy.diff import compare
    from sitemap_ext._deploy.sources import open_source

    result = compare(open_source(old, None, timeout), open_source(new, None, timeout))
    if output:
        urls = (*result.added, *result.changed, *result.removed)
        write_file(output, "".join(f"{url}\n" for url in urls).encode())
    click.echo(json.dumps(result._asdict(), indent=2) if form == "json" else result.as_text())


@main.group()
def submit() -> None:
    """Tell a search engine what changed. Run it after the deploy.

    \b
    Examples:
      INDEXNOW_KEY=... sitemap-ext submit indexnow changed.txt --site-url https://example.com/
      BAIDU_TOKEN=... sitemap-ext submit baidu changed.txt --site-url https://example.com/
      GOOGLE_ACCESS_TOKEN=... sitemap-ext submit google --site-url https://example.com/
    """


def _submit_flags(command: Callable[..., None]) -> Callable[..., None]:
    endpoint = click.option("--endpoint", metavar="URL", help="In place of the service's own.")
    dry_run = click.option("--dry-run", is_flag=True, help="List what would be sent.")
    return _site_url_flag(endpoint(dry_run(_timeout_flag(command))))


def _send(engine: "Engine", urls: list[str], outcome: "Outcome", dry_run: bool) -> None:
    if dry_run:
        lines = [f"would send {url}" for url in urls]
        click.echo("\n".join([*lines, *outcome.refusals()]))
        total = count(len(urls), "address", "addresses")
        click.echo(f"sitemap-ext: dry run: {total} would go to {engine.endpoint}")
    else:
        if urls:
            engine.send(urls, outcome)
        click.echo(printable(outcome.as_text(engine.name)))
    sys.exit(1 if outcome.refused else 0)


def _send_list(engine: "Engine", file: IO[bytes], dry_run: bool) -> None:
    from sitemap_ext._deploy.submit import read_addresses
    from sitemap_ext._deploy.submit.engine import Outcome

    outcome = Outcome()
    _send(engine, read_addresses(file, file.name, engine.site_url, outcome), outcome, dry_run)


@submit.command()
@click.argument("file", type=click.File("rb"))
@_submit_flags
def indexnow(
    file: IO[bytes], site_url: str | None, endpoint: str | None, dry_run: bool, timeout: float
) -> None:
    """Send addresses to Bing, Yandex, Naver, Seznam and Yep.

    FILE has one address a line, or is a sitemap. The key comes from INDEXNOW_KEY.

    \b
    Example:
      sitemap-ext submit indexnow changed.txt --site-url https://example.com/
    """
    from sitemap_ext._deploy.submit.indexnow import IndexNow

    _send_list(IndexNow(_needed_site_url(site_url), endpoint, timeout), file, dry_run)


@submit.command()
@click.argument("file", type=click.File("rb"))
@_submit_flags
def baidu(
    file: IO[bytes], site_url: str | None, endpoint: str | None, dry_run: bool, timeout: float
) -> None:
    """Send addresses to Baidu, as far as the day's quota goes.

    FILE has one address a line, or is a sitemap. The token comes from BAIDU_TOKEN, and Baidu's
    endpoint takes it unencrypted.

    \b
    Example:
      sitemap-ext submit baidu changed.txt --site-url https://example.com/
    """
    from sitemap_ext._deploy.submit.baidu import Baidu

    _send_list(Baidu(_needed_site_url(site_url), endpoint, timeout), file, dry_run)


@submit.command()
@click.option("--property", "name", metavar="NAME", help="Search Console's, if not the site URL.")
@click.option("--filename", metavar="NAME", help="The build's filename option, if it was set.")
@_submit_flags
def google(
    name: str | None,
    filename: str | None,
    site_url: str | None,
    endpoint: str | None,
    dry_run: bool,
    timeout: float,
) -> None:
    """Send the index's address to Google Search Console.

    The token comes from GOOGLE_ACCESS_TOKEN.

    \b
    Example:
      sitemap-ext submit google --site-url https://example.com/ --property sc-domain:example.com
    """
    from sitemap_ext._deploy.submit.engine import Outcome
    from sitemap_ext._deploy.submit.google import Google

    engine = Google(_needed_site_url(site_url), endpoint, timeout)
    engine.site_property = name
    index = index_name(parse_options({"filename": filename}).filename)
    _send(engine, [engine.site_url + link_to(index)], Outcome(), dry_run)
