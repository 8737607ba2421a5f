"use strict";
const $ = selector => document.querySelector(selector);
const report = JSON.parse($("#report").textContent);
const reasons = JSON.parse($("#reasons").textContent);
const ROWS_AT_ONCE = 500;

const number = value => value.toLocaleString("en");
const pagesText = total => `${number(total)} ${total === 1 ? "page" : "pages"}`;
const capital = text => text[0].toUpperCase() + text.slice(1);
const fold = text => text.normalize("NFC").toLowerCase();

/** Create an element. Strings are added as text, so nothing in a page's name can become markup. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

// Rows: each page as the texts that the table shows. The filter searches these same texts.

/** Each range starts at the end of the one before it. The numbers are days. */
const AGES = [
  {key: "age-week", label: "Under 1 week", below: 7},
  {key: "age-month", label: "1 week to 1 month", below: 30},
  {key: "age-6-months", label: "1 to 6 months", below: 183},
  {key: "age-year", label: "6 to 12 months", below: 365},
  {key: "age-2-years", label: "1 to 2 years", below: 730},
  {key: "age-older", label: "Over 2 years", below: Infinity},
];
const CHANGES = {
  added: {label: "Added", tone: "good"},
  changed: {label: "Re-dated", tone: "good"},
  removed: {label: "Removed", tone: "bad"},
};
const DATE_SOURCES = {
  page: "Front matter",
  mtime: "File time",
  sitemap: "Kept from the replaced sitemap",
  previous: "Carried over from the last deploy",
  deploy: "Set by this deploy",
};

// Ages count from the moment of reading, so that the file's bytes do not depend on the clock.
const now = Date.now();
const ageKey = lastmod => AGES.find(age => (now - Date.parse(lastmod)) / 864e5 < age.below).key;

function decode(text) {
  try { return decodeURIComponent(text); } catch { return text; }
}

function statusCell(page, change) {
  const reason = page.reason && `Left out: ${reasons.omitted[page.reason].label}`;
  const [first, second] = [CHANGES[change]?.label, page.listed && !change ? "Listed" : reason].filter(Boolean);
  const tone = CHANGES[change]?.tone ?? (reason ? "warn" : "");
  return {tone, lines: [first, second, page.detail && decode(page.detail), ...page.notes]};
}

function originCell(page) {
  if (page.no_date_key) return {lines: [capital(reasons.undated[page.no_date_key].label), page.date_file]};
  const commit = page.date_commit && `commit ${page.date_commit.slice(0, 10)}`;
  return {lines: [DATE_SOURCES[page.date_from], page.date_file, commit]};
}

function toRow(page, isRemoved) {
  const change = isRemoved ? "removed" : page.change in CHANGES ? page.change : null;
  const isInside = page.url.startsWith(report.site_url);
  const name = decode(isInside ? `/${page.url.slice(report.site_url.length)}` : page.url);
  const date = page.lastmod ? page.lastmod.slice(0, 10) : page.listed && "No date";
  const cells = {
    page: {lines: [name, page.source], href: isInside && page.reason !== "unbuilt" && page.url},
    status: statusCell(page, change),
    date: {lines: [date], tone: page.lastmod ? "" : "warn", title: page.lastmod},
    from: originCell(page),
  };
  for (const cell of Object.values(cells)) cell.lines = cell.lines.filter(Boolean);
  return {
    page, change, cells,
    age: page.lastmod && ageKey(page.lastmod),
    text: fold(Object.values(cells).flatMap(cell => cell.lines).join("\n")),
  };
}

// A removed page that is still built has a row already, which says why it is now left out.
const removed = new Set(report.removed);
const known = new Set(report.pages.map(page => page.url));
const gone = [...removed].filter(url => !known.has(url)).map(url => ({url, notes: []}));
const rows = [...report.pages, ...gone].map(page => toRow(page, removed.has(page.url) && !page.listed));
const isCompared = report.removed !== null;

// Views: the groups of rows that the buttons and the menu choose from, by their key in the URL.

const views = new Map();
function addView(key, label, test) {
  views.set(key, {label, test, total: rows.filter(test).length});
}

addView("all", "All pages", () => true);
if (isCompared) {
  addView("deploy", "All changes", row => row.change);
  for (const [key, {label}] of Object.entries(CHANGES)) addView(key, label, row => row.change === key);
}
addView("listed", "Listed", row => row.page.listed);
addView("dated", "Dated", row => row.page.lastmod);
addView("undated", "No date", row => row.page.listed && !row.page.lastmod);
addView("omitted", "Left out", row => row.page.reason);
for (const age of AGES) addView(age.key, age.label, row => row.age === age.key);

/** Add a view for each reason that some page has. Return those reasons, the most frequent first. */
function addReasonViews(kind, field) {
  const used = [...new Set(report.pages.map(page => page[field]).filter(Boolean))].map(name => {
    const key = `${kind}-${name}`, reason = reasons[kind][name];
    addView(key, `${views.get(kind).label}: ${reason.label}`, row => row.page[field] === name);
    return {key, kind, ...reason, total: views.get(key).total};
  });
  return used.sort((a, b) => b.total - a.total);
}
const usedReasons = [...addReasonViews("undated", "no_date_key"), ...addReasonViews("omitted", "reason")];

// State: it is stored in the URL's fragment, so that it survives a link and can be shared.

const COLUMNS = {
  page: {label: "Page", key: row => row.cells.page.lines[0]},
  status: {label: "Status", key: row => row.cells.status.lines[0]},
  date: {label: "Last change", key: row => row.page.lastmod ?? ""},
  from: {label: "Date from", key: row => row.cells.from.lines[0] ?? ""},
};
const DEFAULTS = {
  show: views.get("deploy")?.total ? "deploy" : "all",
  filter: "",
  sort: "page",
  order: "ascending",
  rows: ROWS_AT_ONCE,
};
let state;

function readState() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  state = {
    show: views.has(given.show) ? given.show : DEFAULTS.show,
    filter: given.filter ?? DEFAULTS.filter,
    sort: Object.hasOwn(COLUMNS, given.sort) ? given.sort : DEFAULTS.sort,
    order: given.order === "descending" ? given.order : DEFAULTS.order,
    rows: Math.max(parseInt(given.rows) || 0, DEFAULTS.rows),
  };
  draw();
}

function update(changes) {
  state = {...state, rows: DEFAULTS.rows, ...changes};
  draw();
  const chosen = Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]);
  history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
}

// Drawing

/** Return a test for the rows that show every typed word. A pasted URL or commit matches too. */
function matcher(typed) {
  const tests = typed.split(/\s+/).filter(Boolean).map(word => {
    const term = fold(word), decoded = fold(decode(word));
    const isUrl = term.includes("://"), mayBeCommit = term.length > 10;
    return ({text, page}) => text.includes(term) || text.includes(decoded)
      || (isUrl && fold(decode(page.url)).startsWith(decoded))
      || (mayBeCommit && page.date_commit?.startsWith(term));
  });
  return row => tests.every(test => test(row));
}

/** Compare two rows by the chosen column. Empty cells come last in both directions. */
function compare(first, second) {
  const [a, b] = [first, second].map(COLUMNS[state.sort].key);
  return !a - !b || (state.order === "ascending" ? 1 : -1) * ((a > b) - (a < b));
}

function rowElement(row) {
  return make("tr", {}, ...Object.entries(row.cells).map(([column, {lines, href, tone, title}]) => {
    const [first, ...rest] = lines;
    const cell = make("td", {className: tone ?? "", title: title ?? ""},
      href ? make("a", {href}, first) : first, ...rest.map(line => make("small", {}, line)));
    cell.dataset.label = COLUMNS[column].label;
    return cell;
  }));
}

function draw() {
  const found = rows.filter(matcher(state.filter));
  const shown = found.filter(views.get(state.show).test).sort(compare);
  if ($("#search").value !== state.filter) $("#search").value = state.filter;
  $("#show").value = state.show;
  $("tbody").replaceChildren(...shown.slice(0, state.rows).map(rowElement));
  $("#count").textContent = `${number(shown.length)} of ${number(rows.length)}`;
  $("#empty").hidden = shown.length > 0;
  $("#more").hidden = shown.length <= state.rows;
  $("#widen").hidden = shown.length === found.length;
  $("#widen").textContent = `${state.filter.trim() ? "Search" : "Show"} all pages (${number(found.length)})`;
  for (const heading of document.querySelectorAll("th")) {
    heading.ariaSort = heading.dataset.column === state.sort ? state.order : "none";
  }
  for (const button of document.querySelectorAll("button[aria-pressed]")) {
    button.ariaPressed = button.value === state.show;
  }
}

/** Make a button that shows a view's pages in the table. Pressing it again shows all pages. */
function viewButton(key, ...children) {
  function onclick() {
    update({show: state.show === key ? "all" : key, filter: ""});
    if ($("#pages").getBoundingClientRect().top > innerHeight - 150) $("#pages").scrollIntoView();
  }
  return make("button", {value: key, ariaPressed: "false", onclick}, ...children);
}

function figure(key) {
  const {label, total} = views.get(key);
  return viewButton(key, make("b", {}, number(total)), label);
}

function drawOverview() {
  $("#site").textContent = report.site_url;
  $("#totals").append(...["listed", "dated", "undated", "omitted"].map(figure));
  if (isCompared) {
    const unchanged = report.pages.filter(page => page.change === "unchanged").length;
    $("#deploy").hidden = false;
    $("#changes").append(...[...Object.keys(CHANGES), "deploy"].map(figure));
    $("#unchanged").textContent = `${pagesText(unchanged)} did not change.`;
  }
  const bars = [...AGES.map(age => age.key), "undated"];
  const longest = Math.max(1, ...bars.map(key => views.get(key).total));
  $("#chart").append(...bars.map(key => {
    const {label, total} = views.get(key);
    const bar = make("i", {style: `width: ${total ? Math.max(1, 100 * total / longest) : 0}%`});
    return viewButton(key, make("span", {}, label), bar, make("span", {}, number(total)));
  }));
}

function drawAdvice() {
  $("#advice").hidden = usedReasons.length === 0;
  $("#advice ul").append(...usedReasons.map(({key, kind, label, plural, total, explanation, fix}) =>
    make("li", {},
      viewButton(key, `${views.get(kind).label}: ${number(total)} ${total === 1 ? label : plural}`),
      make("p", {}, make("b", {}, "Why: "), `${explanation}.`),
      make("p", {}, make("b", {}, "Fix: "), fix))));
  for (const {level, code, text} of report.messages) {
    $(level === "notice" ? "#notices" : "#warnings").append(
      make("p", {className: "card"}, make("b", {}, `${capital(level)} [${code}] `), text));
  }
}

function drawControls() {
  $("#show").append(...[...views].map(([value, {label}]) => make("option", {value}, label)));
  for (const [sort, {label}] of Object.entries(COLUMNS)) {
    const reverses = () => state.sort === sort && state.order === "ascending";
    const onclick = () => update({sort, order: reverses() ? "descending" : "ascending"});
    const heading = make("th", {scope: "col"}, make("button", {onclick}, label));
    heading.dataset.column = sort;
    $("thead tr").append(heading);
  }
  $("#search").oninput = () => update({filter: $("#search").value});
  $("#show").onchange = () => update({show: $("#show").value});
  $("#skip").onclick = () => $("#search").focus();
  $("#widen").onclick = () => {
    update({show: "all"});
    $("#search").focus();
  };
  $("#more").onclick = () => {
    const firstNew = state.rows;
    update({rows: state.rows + ROWS_AT_ONCE});
    // The keyboard goes on from the first new row.
    Object.assign($("tbody").rows[firstNew], {tabIndex: -1}).focus();
  };
}

drawOverview();
drawAdvice();
drawControls();
addEventListener("hashchange", readState);
readState();
