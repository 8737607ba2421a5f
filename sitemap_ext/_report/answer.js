
// Say of one page whether it is listed, why it has its date, and what to do about either.

const paragraph = (label, ...children) => make("p", {}, make("b", {}, `${label} `), ...children);
const toPaste = (text, lines) => lines.length > 0 && make("p", {}, text, ...lines.map(line => make("code", {}, line)));

function whyLeftOut(page) {
  const {explanation, fix} = context.omitted[page.reason];
  const target = page.reason === "redirect" && page.detail.startsWith(report.site_url) && locate(page.detail);
  const fate = target && `That page is ${target.page.listed ? "listed" : "not listed either"}. `;
  return [
    paragraph("Why:", explanation, page.detail && ` (${decode(page.detail)})`, ". ", fate,
      target && !target.page.listed && make("button", {onclick: () => explain(target)}, "See why.")),
    paragraph("Fix:", fix),
  ];
}

function whyUndated(page) {
  const {explanation, fix} = context.undated[page.no_date_key];
  return [paragraph("Why:", explanation, page.date_file && ` (${page.date_file})`, "."), paragraph("Fix:", fix)];
}

function whyThisDate(page) {
  const {advice} = context;
  const commit = commitText(page);
  const origin = [
    DATE_SOURCES[page.date_from] ?? "From git",
    commit ? `${page.date_commit_role === "changed" && page.date_file || "The page"} was ${commit}` : page.date_file,
  ].filter(Boolean);
  const counted = page.causes.filter(cause => cause.counted);
  const selectors = page.changed_files.length ? [] : counted.map(cause => cause.selector).filter(Boolean);
  const fixes = [
    toPaste(advice.undo, page.undo_commits),
    page.date_from === "git" && toPaste(advice.git, [page.date_commit]),
    toPaste(advice.ignore, [...new Set(selectors)]),
    make("p", {}, page.date_from === "page" ? advice.page : advice.set),
  ];
  return [paragraph("Why:", origin.join(". "), "."), ...whatChanged(page), make("h3", {}, "If the date is wrong"), ...fixes];
}

function whatChanged({causes, changed_files}) {
  const heldBack = new Set(causes.map(cause => cause.held_back).filter(Boolean));
  return [
    changed_files.length > 0 && paragraph("Changed files:", changed_files.join(", ")),
    causes.length > 0 && make("ul", {}, ...causes.map(cause => make("li", {}, causeText(cause)))),
    ...[...heldBack].map(key => paragraph("Held back:", context.advice[key])),
  ];
}

/** Return the elements that answer a reader's questions about one page. */
function answerFor({page, name, change, cells}) {
  const {href} = cells.page;
  const state = page.lastmod ? `Listed, and dated ${page.lastmod}.` : page.listed ? "Listed, with no date." : "Not in the sitemap.";
  const news = {
    added: "This deploy added it.",
    changed: "This deploy changed its date.",
    removed: "This deploy removed it.",
  }[change] ?? (page.change && "This deploy did not change its date.");
  return [
    make("h2", {}, href ? make("a", {href}, name) : name, page.source && make("small", {}, page.source)),
    make("p", {className: page.lastmod ? "good" : "warn"}, [state, news].filter(Boolean).join(" ")),
    ...page.reason ? whyLeftOut(page)
      : page.no_date_key ? [...whyUndated(page), ...whatChanged(page)]
      : page.lastmod ? whyThisDate(page)
      : [paragraph("Why:", "the build no longer makes this page."), paragraph("Fix:", context.advice.removed)],
    ...page.notes.map(note => paragraph("Ignored:", note)),
  ].filter(Boolean);
}
