// Every topic in a row of its own, with an arc to each topic that its notes link to or are linked from.

import { count, findNote, listAddress, report } from "./data.js";
import { card, el, empty, joined, link, withAttributes } from "./dom.js";
import { NO_NOTES } from "./notes.js";

/** The topics, the largest first, each with its size and its neighbours. */
function topicsWithLinks() {
  /** @type {Map<string, {name: string, notes: number, neighbours: Set<string>}>} */
  const topics = new Map();
  for (const { topic: name } of report.notes) {
    topics.set(name, { name, notes: (topics.get(name)?.notes ?? 0) + 1, neighbours: topics.get(name)?.neighbours ?? new Set() });
  }
  for (const note of report.notes) {
    for (const other of note.links.flatMap((name) => findNote(name)?.topic ?? []).filter((topic) => topic !== note.topic)) {
      topics.get(note.topic)?.neighbours.add(other);
      topics.get(other)?.neighbours.add(note.topic);
    }
  }
  return [...topics.values()].sort((a, b) => b.notes - a.notes || a.name.localeCompare(b.name));
}

/** @param {string} tag @param {Record<string, string>} attributes */
const svg = (tag, attributes) => withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

/** @returns {View} */
export function mapView() {
  const topics = topicsWithLinks();
  const places = new Map(topics.map((topic, place) => [topic.name, place]));
  // Every row is as high as the others, so a row's place gives the end of its arcs.
  const drawing = svg("svg", { viewBox: `0 0 100 ${topics.length}`, preserveAspectRatio: "none", "aria-hidden": "true" });
  const arcs = topics.flatMap((topic, from) =>
    [...topic.neighbours].flatMap((name) => {
      const to = places.get(name) ?? from;
      const bend = 100 - 130 * Math.sqrt((to - from) / topics.length);
      return to > from ? [{ from, to, path: svg("path", { d: `M100 ${from + 0.5}C${bend} ${from + 0.5} ${bend} ${to + 0.5} 100 ${to + 0.5}` }) }] : [];
    }),
  );
  for (const { path } of arcs) {
    drawing.append(path);
  }

  /** @param {string} name */
  const topicAddress = (name) => listAddress("notes", { topic: name });
  const detail = el("p.quiet.neighbours", arcs.length > 0 && "Point at a topic, or tab to it, to see its links.");
  const rows = topics.map((topic, place) => {
    const size = withAttributes(el("i.size"), { style: `width:${(100 * topic.notes) / topics[0].notes}%` });
    const row = withAttributes(link(topicAddress(topic.name), [el("span.name", topic.name), el("span.track", size), el("span.quiet", count(topic.notes, "note"))], "a.topic"), { title: topic.name });
    const highlight = () => {
      for (const { from, to, path } of arcs) {
        path.classList.toggle("lit", from === place || to === place);
      }
      rows.forEach((other, at) => {
        other.classList.toggle("lit", topic.neighbours.has(topics[at].name));
      });
      const neighbours = [...topic.neighbours].map((name) => link(topicAddress(name), name));
      detail.replaceChildren(el("span", el("b", topic.name), neighbours.length > 0 ? [" is linked with ", joined(neighbours, ", ")] : " is linked with no other topic."));
    };
    row.addEventListener("pointerenter", highlight);
    row.addEventListener("focus", highlight);
    return el("li", row);
  });
  return {
    title: "Map",
    lead: `${count(topics.length, "topic")}, the largest first. Each folder of notes is a topic, and an arc joins two whose notes link.`,
    content: card("", topics.length > 0 ? [el("div.map", arcs.length > 0 && el("div.arcs", drawing), el("ul", rows)), detail] : empty(NO_NOTES)),
  };
}
