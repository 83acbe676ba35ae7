// The search over notes. Stored text reaches the page only through `textContent`.

/** @typedef {{id: string, kind: string, status: string, scope: string, topic: string, text: string, rest: string, links: string[]}} Note */

const PAGE_SIZE = 30;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const search = /** @type {HTMLInputElement} */ (byId("search"));
/** @type {Note[]} */
const notes = JSON.parse(byId("data").textContent ?? "[]");
/** @type {string[] | undefined} */
let folded;
let shown = PAGE_SIZE;

/** @param {string} text */
function fold(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/** @param {string} tag @param {string} text @param {string} [className] */
function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Sets a note's `code` and **bold** in their own type. @param {Element} paragraph */
function typeset(paragraph) {
  const parts = (paragraph.textContent ?? "").split(/(`[^`\n]+`|\*\*\w[^*\n]*\*\*)/);
  /** @param {string} part */
  const marked = (part) =>
    part.startsWith("`") ? element("code", part.slice(1, -1)) : element("strong", part.slice(2, -2));
  paragraph.replaceChildren(...parts.map((part, place) => (place % 2 ? marked(part) : part)));
  return paragraph;
}

/** @param {Note} note */
function row(note) {
  const item = element("li", "");
  const status = note.status === "active" ? [] : [note.status];
  const about = element("p", [note.id, note.kind, ...status, note.scope, note.topic].join(" · "), "quiet");
  for (const id of note.links) {
    const link = element("a", `→ ${id}`);
    link.setAttribute("href", "#notes");
    link.addEventListener("click", () => find(id));
    about.append(" ", link);
  }
  item.append(typeset(element("p", note.text)), about);
  if (note.rest) {
    const details = element("details", "", "quiet");
    details.append(element("summary", "The whole note"), element("p", note.rest));
    item.append(details);
  }
  return item;
}

function render() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  if (words.length > 0) {
    folded ??= notes.map((note) => fold(`${note.id} ${note.kind} ${note.scope} topic:${note.topic} ${note.text} ${note.rest}`));
  }
  const matches = notes.filter((_, index) => words.every((word) => folded?.[index].includes(word)));
  byId("found").textContent = `${matches.length} of ${notes.length} notes`;
  byId("results").replaceChildren(...matches.slice(0, shown).map(row));
  byId("more").hidden = matches.length <= shown;
}

/** @param {string} query */
function find(query) {
  search.value = query;
  shown = PAGE_SIZE;
  render();
}

search.addEventListener("input", () => {
  shown = PAGE_SIZE;
  render();
});
byId("more").addEventListener("click", () => {
  shown += PAGE_SIZE;
  render();
});
for (const topic of document.querySelectorAll("[data-topic]")) {
  topic.addEventListener("click", () => find(`topic:${topic.getAttribute("data-topic")}`));
}
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== search) {
    event.preventDefault();
    search.focus();
  }
});
document.querySelectorAll(".prose").forEach(typeset);
find(new URLSearchParams(location.search).get("q") ?? "");
