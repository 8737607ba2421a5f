"""Keep only the hreflang links that lead to an indexable page which links back."""

from collections.abc import Callable, Iterator, Sequence

from sitemap_ext._commands.index.parts import PartSitemap
from sitemap_ext._messages import Message, notice
from sitemap_ext._protocol.urls import page_key, resolve
from sitemap_ext._site.built import BuiltSite
from sitemap_ext._site.indexable import why_not_indexable
from sitemap_ext._writer.joined import CopiedEntry
from sitemap_ext._writer.render.xml import Element


def repair_hreflang(
    site: BuiltSite, parts: Sequence[PartSitemap], current_url: Callable[[str], str | None]
) -> Iterator[Message]:
    """Point each link at the URL that the index lists, and remove the links that cannot work.

    `current_url` returns the current page for the URL of a page in any version.
    """
    parts = [part for part in parts if not part.is_news]
    if not any(_links(entry) for part in parts for entry in part.entries):
        return
    listed = {entry.loc: entry for part in parts for entry in part.entries}
    by_key = {page_key(url): url for url in listed}

    def target_of(link: Element) -> str:
        url = resolve("", link.attributes.get("href", "")) or ""
        return url if url in listed else by_key.get(page_key(url)) or current_url(url) or url

    targets = {url: list(map(target_of, _links(entry))) for url, entry in listed.items()}

    def works(url: str, target: str) -> bool:
        if target in listed:
            return url in targets[target] or url == target
        # Nothing is known here about a page on another site.
        return not target.startswith(site.site_url) or _html_links_back(site, target, url)

    dropped = []

    def repaired(entry: CopiedEntry) -> CopiedEntry:
        links, kept = _links(entry), []
        for link, target in zip(links, targets[entry.loc], strict=True):
            if not works(entry.loc, target):
                dropped.append(f"{entry.loc} -> {target}")
            elif target.startswith(site.site_url):
                kept.append(link._replace(attributes={**link.attributes, "href": target}))
            else:
                kept.append(link)
        if kept == links:
            return entry
        if all(link.attributes.get("href") == entry.loc for link in kept):
            kept = []
        first = entry.children.index(links[0])
        others = [child for child in entry.children if child not in links]
        return entry._replace(children=[*others[:first], *kept, *others[first:]])

    for part in parts:
        part.keep(list(map(repaired, part.entries)))
    if dropped:
        text = (
            "Dropped hreflang links to translations that do not exist, cannot be indexed or do "
            "not link back:"
        )
        yield notice("hreflang-dropped", text, dropped)


def _links(entry: CopiedEntry) -> list[Element]:
    return [e for e in entry.children if e.name == "xhtml:link" and "hreflang" in e.attributes]


def _html_links_back(site: BuiltSite, target: str, url: str) -> bool:
    """Tell whether a page that no sitemap lists is indexable, and names `url` in its own HTML."""
    file = site.file_behind(target)
    if file is None or why_not_indexable(site, target, page := site.page(file), included=True):
        return False
    return any(resolve(page.base, href) == url for _, href in page.alternates)
