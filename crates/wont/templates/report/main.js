// Shows the view that the address names, and returns to the same place on Back.

import { callsView } from "./calls.js";
import { report } from "./data.js";
import { el, flatten, link, remember, withAttributes } from "./dom.js";
import { mapView } from "./map.js";
import { decisionsView, notesView, noteView } from "./notes.js";
import { overviewView, rescuesView } from "./overview.js";
import { rulesView, ruleView } from "./rules.js";
import { costView, sessionsView, sessionView, tasksView } from "./sessions.js";

/** Each view, with the part of the report that it belongs to. @type {Map<string, [string, (name: string, filter: URLSearchParams) => View | undefined]>} */
const VIEWS = new Map([
  ["", ["", overviewView]],
  ["calls", ["", callsView]],
  ["rescues", ["", rescuesView]],
  ["cost", ["", costView]],
  ["rules", ["rules", rulesView]],
  ["rule", ["rules", ruleView]],
  ["tasks", ["tasks", tasksView]],
  ["sessions", ["sessions", sessionsView]],
  ["session", ["sessions", sessionView]],
  ["notes", ["notes", notesView]],
  ["note", ["notes", noteView]],
  ["decisions", ["decisions", decisionsView]],
  ["map", ["map", mapView]],
]);
const main = /** @type {HTMLElement} */ (document.getElementById("view"));

/** @param {string} name */
function decoded(name) {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** @param {boolean} takesFocus */
function showView(takesFocus) {
  const [, kind, name, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const [part, build] = VIEWS.get(kind) ?? [];
  const missing = { title: "Not in this report", content: el("p", "It may have been deleted or renamed. ", link("#/", "Go to the overview")) };
  /** @type {View} */
  const view = build?.(decoded(name), new URLSearchParams(query)) ?? missing;
  const heading = withAttributes(el("h1", view.title), { tabindex: "-1" });
  main.replaceChildren(el("div.heading", heading, el("div.lead", view.lead)), ...flatten(view.content));
  document.title = `${kind ? `${view.title} · ` : ""}${report.project} · Wont`;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.setAttribute("aria-current", tab.getAttribute("href") === `#/${part}` ? "page" : "false");
  }
  const details = main.querySelectorAll("details");
  for (const place of history.state?.opened ?? []) {
    details[place]?.toggleAttribute("open", true);
  }
  if (takesFocus) {
    (main.querySelectorAll("a")[history.state?.link] ?? heading).focus({ preventScroll: true });
  }
  scrollTo(0, history.state?.scroll ?? 0);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", () => showView(true));
document.addEventListener("click", (event) => {
  const clicked = event.target instanceof Element && event.target.closest("a");
  if (clicked) {
    const opened = [...main.querySelectorAll("details")].flatMap((it, place) => (it.open ? [place] : []));
    remember({ scroll: scrollY, opened, link: [...main.querySelectorAll("a")].indexOf(clicked) });
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) {
    return;
  }
  event.preventDefault();
  if (!main.querySelector("input")) {
    remember({ scroll: scrollY });
    history.pushState(null, "", "#/notes");
    showView(false);
  }
  main.querySelector("input")?.focus();
});
showView(false);
