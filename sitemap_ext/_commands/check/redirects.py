"""Check that a directory's redirect pages and redirect rules lead to a page."""

from collections.abc import Iterator

from sitemap_ext._commands.check.findings import Findings
from sitemap_ext._protocol.urls import folder_of, resolve
from sitemap_ext._site.base import UNKNOWN_SITE
from sitemap_ext._site.built import BuiltSite
from sitemap_ext._site.files import walk_files
from sitemap_ext._site.indexable import follow
from sitemap_ext._site.redirects import RedirectRule


def why_dead(site: BuiltSite, target: str) -> str | None:
    """Say how a redirect to a URL fails, in words that follow "redirects to". None if it works."""
    # Without the site's URL, nobody can tell where a link from the host's root leads.
    if site.site_url == UNKNOWN_SITE:
        return None
    end = follow(site, target)
    if end.kind == "loop":
        return f"{target}, and from there in a loop"
    # A page that was removed on purpose takes its older URLs with it.
    if end.kind != "missing" or end.status == 410:
        return None
    via = f"{target} and then to " if end.redirected else ""
    return f"{via}{end.url}, which has no file"


def check_rules(site: BuiltSite, findings: Findings) -> None:
    """Name the rules that do not count, and those that lead nowhere or in a loop."""
    for place, cause in site.rules.ignored:
        where = f"{place.unit} {place.number}: " if place.unit and not place.line else ""
        findings.add("bad-redirect-rule", str(place.file), place.line, where + cause)
    sources = {folder_of(rule.source) for rule in site.rules.rules if not rule.is_pattern}
    for rule in _working_redirects(site):
        target = resolve(rule.source, rule.target) or rule.target
        if "*" not in target:
            reason = why_dead(site, target)
        else:
            reason = _why_pattern_is_dead(site, target, sources)
        if reason:
            text = f"{rule.source} redirects to {reason}"
            findings.add("dead-redirect", str(rule.place.file), rule.place.line, text)


def _working_redirects(site: BuiltSite) -> Iterator[RedirectRule]:
    """Yield the rules that no file and no earlier rule hides, with `*` for each wildcard."""
    for rule in site.rules.rules:
        applied = site.rules.match(rule.source, has_file=bool(site.file_behind(rule.source)))
        if applied and applied.place == rule.place and applied.is_redirect:
            yield applied


def _why_pattern_is_dead(site: BuiltSite, target: str, sources: set[str]) -> str | None:
    """Judge a target with wildcards by the directory that it leads into.

    `sources` has the directories in which some URL has a rule of its own.
    """
    directory = folder_of(target.partition("*")[0])
    path = site.path_of(directory)
    if path is not None and site.real_path(path) is not None:
        if file := next(walk_files(site.directory / path), None):
            loops = follow(site, site.url_of(path + file.path)).kind == "loop"
            return f"{target}, and from there in a loop" if loops else None
    end = follow(site, target)
    # It may have been sent on to another directory, which that rule's own check covers.
    if directory in sources or (end.kind == "missing" and end.redirected):
        return None
    return why_dead(site, target)
