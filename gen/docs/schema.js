// The page is complete without this script, which adds search, copying and a theme switch.
//
// The address holds all the state: ?q= is the search, and the fragment is the place. Whatever
// changes the address calls show, so Back, a reload and a link from elsewhere all give one view.

/**
 * An event, type, counter or relation, as a search sees it.
 * @typedef {object} Entry
 * @property {HTMLElement} article
 * @property {HTMLAnchorElement} link in the contents
 * @property {Text[]} nodes the text that is searched, with that of its category
 * @property {string} text of the nodes, in lower case
 * @property {Alias[]} aliases
 *
 * A name that the page does not show, such as SetGCID or shop.Request.path.
 * @typedef {object} Alias
 * @property {string} name in lower case, after a dot
 * @property {Element} shownAs
 *
 * A word of a search.
 * @typedef {object} Term
 * @property {string} word in lower case
 * @property {(alias: Alias) => boolean} fits
 */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T[]}
 */
function all(selector, type, within = document) {
  return [...within.querySelectorAll(selector)].flatMap(element => element instanceof type ? [element] : []);
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function one(selector, type) {
  const element = document.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page lacks ${selector}`);
}

const input = one("header input", HTMLInputElement);
const contents = one("nav", HTMLElement);
const status = one("[role=status]", HTMLElement);
const title = document.title;
const links = all("a", HTMLAnchorElement, contents);
const articles = all("article", HTMLElement);
const branches = all("details", HTMLDetailsElement, contents).map(details => ({details, startsOpen: details.open}));

// Searching

/** @param {Node} node @returns {Text[]} */
function searchedNodes(node) {
  if (node instanceof Text) return [node];
  if (node instanceof Element && node.classList.contains("unsearched")) return [];
  return [...node.childNodes].flatMap(searchedNodes);
}

/** @param {HTMLElement} article @param {number} index @returns {Entry} */
function readEntry(article, index) {
  const nodes = [article.parentElement?.firstElementChild, article].flatMap(part => part ? searchedNodes(part) : []);
  const aliases = all("[data-aliases]", HTMLElement, article).flatMap(element => {
    const shownAs = element.querySelector("code") ?? element;
    return (element.dataset.aliases ?? "").toLowerCase().split(" ").map(name => ({name: "." + name, shownAs}));
  });
  return {article, link: links[index], nodes, text: nodes.map(node => node.data).join(" ").toLowerCase(), aliases};
}

/** @type {Entry[] | undefined} */
let index;
const entries = () => index ??= articles.map(readEntry);

/** What stands in quotes is one word. @param {string} query */
function words(query) {
  return [...query.toLowerCase().matchAll(/["“]([^"”]+)["”]?|[^\s"“”]+/g)].map(match => match[1] ?? match[0]);
}

/**
 * A word fits an alias that it ends, from a dot on. A part of an alias will do only if the page
 * shows the word nowhere, or "set" would find every event.
 * @param {string} query
 * @returns {Term[]}
 */
function parse(query) {
  return words(query).map(word => {
    const isShown = entries().some(entry => entry.text.includes(word));
    return {word, fits: ({name}) => isShown ? name.endsWith("." + word) : name.includes(word)};
  });
}

/** @param {Entry} entry @param {Term[]} terms */
function matches(entry, terms) {
  return terms.every(({word, fits}) => entry.text.includes(word) || entry.aliases.some(fits));
}

/**
 * A highlight leaves the document as it is, so nothing needs laying out again.
 * @param {Entry[]} found
 * @param {Term[]} terms
 */
function mark(found, terms) {
  const highlight = new Highlight();
  /** @type {(node: Node, startOffset: number, endOffset: number) => void} */
  const add = (node, startOffset, endOffset) => highlight.add(new StaticRange({startContainer: node, startOffset, endContainer: node, endOffset}));
  for (const {word, fits} of terms) {
    if (/^[a-z]$/.test(word)) continue; // thousands of marks would tell nothing
    const pattern = new RegExp(RegExp.escape(word), "giu");
    for (const {nodes, text, aliases} of found) {
      if (text.includes(word)) {
        for (const node of nodes) for (const match of node.data.matchAll(pattern)) add(node, match.index, match.index + match[0].length);
      } else {
        for (const {shownAs} of aliases.filter(fits)) add(shownAs, 0, shownAs.childNodes.length);
      }
    }
  }
  CSS.highlights.set("match", highlight);
}

/** The search that the page shows. */
let shownQuery = "";

/** @param {string} query */
function filter(query) {
  if (query === shownQuery) return;
  shownQuery = query;
  const terms = parse(query);
  const searching = terms.length > 0;
  for (const entry of entries()) entry.article.hidden = entry.link.hidden = !matches(entry, terms);
  for (const heading of all("h2", HTMLElement)) heading.hidden = !heading.parentElement?.querySelector("article:not([hidden])");
  for (const {details, startsOpen} of branches) {
    details.hidden = !details.querySelector("a:not([hidden])");
    details.open = searching || startsOpen;
  }
  const found = entries().filter(entry => !entry.article.hidden);
  one(".overview", HTMLElement).hidden = searching;
  status.textContent = searching ? `${found.length || "Nothing"} found for “${query.trim()}”.` : "";
  document.title = searching ? `${query.trim()} · ${title}` : title;
  mark(found, terms);
}

/** Returns the link to the entry that the search names, else to the first whose name has most of its words. */
function bestLink() {
  const found = entries().filter(entry => !entry.article.hidden);
  const word = shownQuery.trim().toLowerCase();
  const named = found.find(entry => entry.aliases.some(({name, shownAs}) => shownAs.matches(".name") && name.endsWith("." + word)));
  const score = (/** @type {Entry} */ entry) => words(shownQuery).filter(part => entry.article.id.toLowerCase().includes(part)).length;
  return (named ?? found.toSorted((a, b) => score(b) - score(a)).at(0))?.link;
}

// The address

/** @param {string} query @param {string} hash */
function address(query, hash) {
  const url = new URL(location.href);
  if (query) url.searchParams.set("q", query);
  else url.searchParams.delete("q");
  url.hash = hash;
  return url;
}

/** Returns the entry or row that the fragment names, also by an earlier name. */
function target() {
  // Unlike decodeURIComponent, this does not throw at a stray %.
  const id = new URLSearchParams("id=" + location.hash.slice(1)).get("id") ?? "";
  return document.getElementById(id)?.closest("article, tr");
}

/** @param {Element | null | undefined} place */
function point(place) {
  document.querySelector(".target")?.classList.remove("target");
  contents.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!place) return;
  place.classList.add("target");
  const link = links[articles.findIndex(article => article.contains(place))];
  link.ariaCurrent = "location";
  for (const {details} of branches) details.open ||= details.contains(link);
  link.scrollIntoView({block: "nearest"});
}

function show() {
  const query = new URLSearchParams(location.search).get("q") ?? "";
  if (input.value !== query) input.value = query;
  filter(query);
  const place = target();
  if (place?.closest("[hidden]")) { // a link leads out of the results, which Back returns to
    history.replaceState(null, "", address("", location.hash));
    show();
    place.scrollIntoView();
  }
  point(place);
}

/** Whether the newest step of the history is the search that is being typed. */
let typing = false;

input.addEventListener("input", () => {
  history[typing ? "replaceState" : "pushState"](null, "", address(input.value, ""));
  typing = true;
  show();
  scrollTo(0, 0);
});
input.addEventListener("focus", () => setTimeout(entries)); // ready before the first letter
input.addEventListener("blur", () => { typing = false; });
input.addEventListener("keydown", event => {
  if (event.key === "Enter" && !event.isComposing && shownQuery) bestLink()?.click();
  if (event.key === "Escape" && typing) {
    event.preventDefault(); // the browser would empty the box, which is a search of its own
    input.blur();
    history.back();
  }
});
addEventListener("popstate", () => {
  typing = false;
  show();
});
addEventListener("keydown", event => {
  if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  input.focus();
  input.select();
});
contents.addEventListener("click", event => {
  if (event.target instanceof HTMLAnchorElement) contents.togglePopover(false);
});

// Buttons

/** @param {HTMLPreElement} snippet */
function addCopyButton(snippet) {
  const button = Object.assign(document.createElement("button"), {textContent: "Copy", ariaLive: "polite"});
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(snippet.textContent + "\n");
      button.textContent = "Copied";
    } catch { // a page from plain HTTP has no clipboard
      getSelection()?.selectAllChildren(snippet);
      button.textContent = "Selected";
    }
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  });
  snippet.before(button);
}

const theme = one(".theme", HTMLButtonElement);
theme.addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

all(".snippet pre", HTMLPreElement).forEach(addCopyButton);
input.hidden = theme.hidden = false;
document.documentElement.classList.add("scripted");
show();
