// The notes: a search over all of them, each one whole, and the decisions in order.

import { addressOf, findNote, listAddress, longDay, report, rulesByAddress } from "./data.js";
import { card, el, empty, joined, link, markdown, noteLink, pagedList, prose } from "./dom.js";
import { searchable } from "./search.js";

export const NO_NOTES = 'No notes yet. Correct your agent and it saves one, or run `wont remember "…"`. `wont import` brings in those of other tools.';
const INLINE = new Set(["em", "strong", "del", "code", "a", "note", "target", "span"]);
const LONGEST_SUMMARY = 280;

/** The words of a note as they are read, a block to a line, with what its links lead to. @param {Markdown} node @returns {string} */
function plainText(node) {
  if (typeof node === "string") {
    return node;
  }
  const [name, content, value] = node;
  const text = content.map(plainText).join("");
  if (!INLINE.has(name)) {
    return `\n${text}\n`;
  }
  return value && value !== text ? `${text} (${value})` : text;
}

/** What a row shows of a note. @param {Note} note */
function summaryOf(note) {
  const text = note.text.length > LONGEST_SUMMARY ? `${[...note.text].slice(0, LONGEST_SUMMARY).join("")}…` : note.text;
  return text.replace(/\[\[(?:[^\]|]*\|)?([^\]]*)\]\]/g, "$1").replace(/!?\[([^\]]*)\]\([^)\s]*\)/g, "$1");
}

/** @param {Note} note */
const titleLink = (note) => link(addressOf("note", note.address), prose(summaryOf(note)), "a.title");

/** @param {Note} note */
function noteFacts(note) {
  const topic = link(listAddress("notes", { topic: note.topic }), note.topic);
  return [note.kind, note.status !== "active" && el("span.tag.off", note.status), note.scope, topic, longDay(note.date)];
}

/** @param {Note} note */
function successorLine(note) {
  if (!note.superseded_by) {
    return undefined;
  }
  const successor = findNote(note.superseded_by);
  return el("p.successor", "Superseded by ", noteLink(note.superseded_by), successor && [": ", prose(summaryOf(successor))]);
}

/** @param {Note} note */
function noteRow(note) {
  return [el("p", titleLink(note)), el("p.quiet", joined([el("code", note.id), ...noteFacts(note)])), successorLine(note)];
}

/** @param {string} _ @param {URLSearchParams} filter @returns {View} */
export function notesView(_, filter) {
  const topic = filter.get("topic");
  const items = report.notes.filter((note) => topic === null || note.topic === topic);
  /** @param {Note} note */
  const fields = (note) => [
    note.id,
    `${summaryOf(note)}\n${note.kind} ${note.status} ${note.scope} ${note.topic}`,
    note.body.map(plainText).join(""),
    note.front_matter,
  ];
  const list = searchable({ list: "notes", noun: "note", hint: "Search every word of every note", filter, items, fields, row: noteRow });
  return {
    title: topic === null ? "Notes" : `Notes on ${topic}`,
    lead: topic !== null && link("#/notes", "All topics"),
    content: card("", items.length > 0 ? list : empty(topic === null ? NO_NOTES : "No note has this topic.")),
  };
}

/** @param {string} address @returns {View | undefined} */
export function noteView(address) {
  const note = findNote(address);
  if (!note) {
    return undefined;
  }
  const linking = report.notes.filter((other) => other.links.includes(note.address));
  const linked = note.links.flatMap((name) => findNote(name) ?? []);
  const record = rulesByAddress.has(note.address) && link(addressOf("rule", note.address), "what came of this rule");
  return {
    title: note.id,
    lead: [el("p", joined([...noteFacts(note), record])), successorLine(note)],
    content: [
      card("", el("article", note.body.map(markdown)), note.front_matter && el("pre.keys", note.front_matter)),
      linked.length > 0 && card("It links to", pagedList(linked, noteRow, "linked")),
      linking.length > 0 && card("Linked from", pagedList(linking, noteRow, "linking")),
    ],
  };
}

/** @returns {View} */
export function decisionsView() {
  const decisions = report.notes.filter((note) => note.kind === "decision" && note.status !== "draft");
  decisions.sort((a, b) => b.date.localeCompare(a.date));
  /** @param {Note} note */
  const row = (note) =>
    el(
      `div.decision.${note.status}`,
      el("p.quiet", joined([longDay(note.date), note.status !== "active" && el("span.tag.off", note.status)])),
      el("p", titleLink(note)),
      note.rejected?.map((alternative) => el("p.detail", "Rejected: ", prose(alternative))),
      successorLine(note),
    );
  const nothing = "None yet. `/wont:init` records the first ones, with their reasons.";
  return { title: "Decisions", lead: "The latest first.", content: el("section.card.timeline", decisions.length > 0 ? pagedList(decisions, row) : empty(nothing)) };
}
