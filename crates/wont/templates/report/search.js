// A search box over a list. The words are kept in the address, so Back returns to them.

import { count, listAddress, number } from "./data.js";
import { el, flatten, pagedList, withAttributes } from "./dom.js";

const SNIPPET_BEFORE = 50;
const SNIPPET_LENGTH = 180;

/** Folds width, case and the accents of Latin and Greek. In other scripts a mark makes another letter. @param {string} text */
function fold(text) {
  const bare = text.normalize("NFKD").replace(/([\p{sc=Latin}\p{sc=Greek}])\p{M}+/gu, "$1");
  return bare.toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize("NFC");
}

/** The words around a hit that the row does not show. @param {string[]} fields @param {string} word */
function snippet(fields, word) {
  const line = fields.flatMap((field) => field.split("\n")).find((it) => fold(it).includes(word)) ?? "";
  // Folding may change a text's length, so the place is found in the line as it was written.
  let start = 0;
  while (start + SNIPPET_LENGTH < line.length && !fold(line.slice(start, start + SNIPPET_BEFORE * 2 + word.length)).includes(word)) {
    start += SNIPPET_BEFORE;
  }
  const end = start + SNIPPET_LENGTH;
  return line && el("p.snippet", start > 0 && "…", line.slice(start, end), end < line.length && "…");
}

/**
 * @template T
 * @param {object} options
 * @param {string} options.list The list's name in its address.
 * @param {string} options.noun
 * @param {string} options.hint
 * @param {URLSearchParams} options.filter
 * @param {T[]} options.items
 * @param {(item: T) => string[]} options.fields A name, then the row's own text, then all the rest. Earlier hits rank higher.
 * @param {(item: T) => Child} options.row
 */
export function searchable({ list, noun, hint, filter, items, fields, row }) {
  const input = document.createElement("input");
  withAttributes(input, { type: "search", placeholder: `${hint} (press /)`, "aria-label": hint, autocomplete: "off" });
  const status = withAttributes(el("p.quiet"), { role: "status" });
  const results = el("div");
  /** @type {{item: T, folded: string[]}[] | undefined} */
  let index;

  const show = () => {
    const words = fold(input.value).split(/\s+/).filter(Boolean);
    /** @type {{item: T, rank: number, hidden?: string}[]} */
    let hits = items.map((item) => ({ item, rank: 0 }));
    if (words.length > 0) {
      index ??= items.map((item) => ({ item, folded: fields(item).map(fold) }));
      hits = [];
      for (const { item, folded } of index) {
        const places = words.map((word) => folded.findIndex((field) => field.includes(word)));
        if (!places.includes(-1)) {
          const rank = folded[0] === words.join(" ") ? -1 : Math.max(...places);
          hits.push({ item, rank, hidden: words.find((_, place) => places[place] > 1) });
        }
      }
      hits.sort((a, b) => a.rank - b.rank);
    }
    status.textContent = words.length > 0 ? `${number(hits.length)} of ${count(items.length, noun)}` : count(items.length, noun);
    const rows = pagedList(hits, ({ item, hidden }) => [row(item), hidden && snippet(fields(item).slice(2), hidden)]);
    results.replaceChildren(...flatten(rows));
  };
  input.value = filter.get("q") ?? "";
  input.addEventListener("input", () => {
    history.replaceState(null, "", listAddress(list, { ...Object.fromEntries(filter), q: input.value }));
    show();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) {
      event.preventDefault();
      results.querySelector("a")?.focus();
    }
  });
  show();
  return [input, status, results];
}
