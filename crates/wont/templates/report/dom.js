// Builds elements. Stored text reaches the page only as text nodes.

import { addressOf, findNote, number } from "./data.js";

const PAGE_SIZE = 40;
const MARKDOWN_ELEMENTS = new Set("p h2 h3 h4 ul li blockquote pre code em strong del br hr table thead tr th td".split(" "));

/** @param {Child} child @returns {(Node | string)[]} */
export function flatten(child) {
  if (Array.isArray(child)) {
    return child.flatMap(flatten);
  }
  return child ? [child] : [];
}

/** @param {string} name A tag, then any classes: `p.quiet`. @param {...Child} children */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of flatten(children)) {
    element.append(child);
  }
  return element;
}

/** @template {Element} E @param {E} element @param {Record<string, string>} attributes */
export function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  return element;
}

/** @param {string} href @param {Child} content @param {string} [name] */
export function link(href, content, name = "a") {
  return withAttributes(el(name, content), { href });
}

/** A link to a note, or only the words where there is no such note. @param {string} name @param {Child} [content] */
export function noteLink(name, content = name) {
  const note = findNote(name);
  return note ? link(addressOf("note", note.address), content) : withAttributes(el("span.missing", content), { title: "There is no such note" });
}

/** Puts a separator between the parts that are there. @param {Child[]} parts @param {string} [separator] @returns {Child} */
export function joined(parts, separator = " · ") {
  return parts.filter(Boolean).map((part, place) => (place > 0 ? [separator, part] : part));
}

/** A line of text, with its `code`, **bold** and *emphasis* in their own type. @param {string} text @returns {Child} */
export function prose(text) {
  /** @param {string} part */
  const marked = (part) => (part.startsWith("**") ? el("strong", part.slice(2, -2)) : el(part.startsWith("`") ? "code" : "em", part.slice(1, -1)));
  // Emphasis must stand apart, since a glob such as `src/*/test*` has stars too.
  return text.split(/(`[^`\n]+`|\*\*\w[^*\n]*\*\*|(?<!\S)\*\p{L}[\p{L}\d '-]*(?<! )\*(?=[.,;:!?]?(?:\s|$)))/u).map((part, place) => (place % 2 ? marked(part) : part));
}

/** @param {Markdown} node @returns {Child} */
export function markdown(node) {
  if (typeof node === "string") {
    return node;
  }
  const [name, nodes, value] = node;
  const content = nodes.map(markdown);
  switch (name) {
    case "note":
      return noteLink(value, content);
    case "a":
      return withAttributes(link(value, nodes.length > 0 ? content : value), { rel: "noreferrer", title: value });
    case "target":
      return [content, el("span.quiet", ` (${value})`)];
    case "ol":
      return withAttributes(el("ol", content), { start: value });
    default:
      return el(MARKDOWN_ELEMENTS.has(name) ? name : "span", content);
  }
}

/** @param {string} title @param {...Child} content */
export function card(title, ...content) {
  return el("section.card", title && el("h2", title), content);
}

/** @param {string} text */
export function empty(text) {
  return el("p.empty", prose(text));
}

/** Keeps something of this visit for when Back returns to it. @param {Record<string, unknown>} state */
export function remember(state) {
  history.replaceState({ ...history.state, ...state }, "");
}

/**
 * A list that grows by a page at a time.
 * @template T @param {T[]} items @param {(item: T) => Child} row @param {string} [key] Tells two lists of one view apart.
 */
export function pagedList(items, row, key = "shown") {
  const list = el("ul.rows");
  const more = withAttributes(el("button"), { type: "button" });
  /** @param {number} length */
  const growTo = (length) => {
    for (const item of items.slice(list.children.length, length)) {
      list.append(el("li", row(item)));
    }
    more.hidden = list.children.length >= items.length;
    more.textContent = `Show more (${number(items.length - list.children.length)} left)`;
  };
  more.addEventListener("click", () => {
    const length = list.children.length;
    growTo(length + PAGE_SIZE);
    remember({ [key]: list.children.length });
    list.children[length].querySelector("a")?.focus();
  });
  growTo(history.state?.[key] ?? PAGE_SIZE);
  return [list, more];
}
