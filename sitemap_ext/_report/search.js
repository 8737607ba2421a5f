
// Find the pages that a reader means by what they typed or pasted.

/** Return a path in a form that is the same for each way of writing a page's URL or file. */
const pathKey = path => fold(decode(path)).replace(/(?:^|\/)index(?:\.html?)?$|\.html?$/, "").replace(/^\/+|\/+$/g, "");

const byPath = new Map();
for (const row of rows) {
  for (const path of [row.name, row.page.path, row.page.source].filter(Boolean)) {
    // Of two files with one URL, the listed one comes first.
    if (!byPath.has(pathKey(path)) || row.page.listed) byPath.set(pathKey(path), row);
  }
}

/** Return the one page that a URL or a path names, from wherever it was copied. */
function locate(typed) {
  const bare = typed.trim().replace(/^["'`<]|["'`>]$/g, "").replaceAll("\\", "/").replace(/:\d+(?::\d+)?$/, "");
  if (!/[/.]/.test(bare)) return undefined;
  const text = fold(bare).replace(/^\w+:\/\//, "");
  const path = text.replace(/[?#].*/, "");
  const site = fold(report.site_url).replace(/^\w+:\/\//, "");
  const sitePath = site.slice(site.indexOf("/"));
  const below = start => `${path}/`.startsWith(start) && byPath.get(pathKey(path.slice(start.length)));
  if (`${path}/`.startsWith(site)) return below(site) || undefined;
  const exact = below(sitePath) || byPath.get(pathKey(text)) || (path && byPath.get(pathKey(path)));
  if (exact) return exact;

  // A path from the repository, or the URL of a preview or of another version, has more before it.
  const parts = path.split("/");
  const roots = context.directories.map(fold);
  const isUrl = /^https?:/i.test(bare), isSource = /\.(?!html?$)\w+$/.test(parts.at(-1)) && parts.length > 1;
  for (let start = 1; start <= parts.length; start++) {
    const rest = pathKey(parts.slice(start).join("/"));
    const mayStartHere = roots.includes(parts[start - 1]) || (isUrl && !isSource && (rest || start === 1));
    if (mayStartHere && byPath.has(rest)) return byPath.get(rest);
  }
  return undefined;
}

/** Return the page that the text names, if any, and all the rows that match it. */
function search(typed) {
  const named = locate(typed);
  const isDirectory = /^\/(?:\S*\/)?$/.test(typed.trim());
  const tests = typed.split(/\s+/).filter(Boolean).map(word => {
    const term = fold(word), decoded = fold(decode(word));
    if (isDirectory) return row => fold(row.name).startsWith(decoded);
    const isUrl = term.includes("://"), mayBeCommit = term.length > 10;
    return ({text, page}) => text.includes(term) || text.includes(decoded)
      || (isUrl && fold(decode(page.url)).startsWith(decoded))
      || (mayBeCommit && page.date_commit?.startsWith(term));
  });
  const matches = row => tests.every(test => test(row));
  const found = rows.filter(row => row === named || ((!named || isDirectory) && matches(row)));
  return {named: named ?? (tests.length && found.length === 1 ? found[0] : undefined), found};
}
