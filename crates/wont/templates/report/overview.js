// What Wont did, at what cost, and what needs the user.

import { callList, callsChart, outcomeKey } from "./calls.js";
import { count, listAddress, longDay, number, report, time } from "./data.js";
import { card, el, empty, joined, link, pagedList, prose } from "./dom.js";
import { NO_RULES, ruleRow } from "./rules.js";
import { costChart, healthChart } from "./sessions.js";

const RULES_SHOWN = 5;

/** @param {string} href @param {number} value @param {string} name @param {string} note */
function headline(href, value, name, note) {
  return link(href, [el("b", number(value)), el("span.what", name), el("span.quiet", note)], "a.card.headline");
}

function headlines() {
  const { mistakes_stopped, false_claims_caught, files_rescued, tokens, median_tokens } = report.totals;
  /** @param {number} value */
  const s = (value) => (value === 1 ? "" : "s");
  return el(
    "div.headlines",
    headline(listAddress("calls", { win: "mistake" }), mistakes_stopped, `mistake${s(mistakes_stopped)} stopped`, "by your rules and the guards"),
    headline(listAddress("calls", { win: "false_claim" }), false_claims_caught, `false claim${s(false_claims_caught)} caught`, "such as “the tests pass”"),
    headline("#/rescues", files_rescued, `file${s(files_rescued)} rescued`, `in the last ${report.days_of_copies} days`),
    headline("#/cost", tokens, `token${s(tokens)} added`, median_tokens === null ? "to your agent's context" : `a median of ${number(median_tokens)} a session`),
  );
}

function needsYou() {
  const { items, more } = report.review;
  const needs = report.needs_you.map((need) => ({ text: need.text, lines: need.fix ? [`To fix it, ${need.fix}.`] : [] }));
  const questions = items.map((item) => ({ text: item.question, lines: item.evidence }));
  if (needs.length + questions.length === 0) {
    return el("p.calm", "Nothing needs you.");
  }
  const rows = pagedList([...needs, ...questions], ({ text, lines }) => [el("p", prose(text)), lines.map((line) => el("p.quiet", prose(line)))]);
  const rest = more > 0 ? `, and has ${number(more)} more` : "";
  return el("section.card.needs", el("h2", "Needs you"), rows, questions.length > 0 && el("p.quiet", prose(`\`wont review\` takes your answer to each question${rest}.`)));
}

function healthCard() {
  const { mood, trend, score, sessions, sessions_needed } = report.health;
  const lately = mood
    ? [`Lately ${mood}${trend ? ` and ${trend}` : ""}: `, link("#/sessions", `${score} out of 100 over ${count(sessions.length, "session")}`), "."]
    : `A verdict takes ${sessions_needed} finished sessions that changed files.`;
  return card("Health of the sessions", el("p.quiet", lately, " A session is scored by its tests, commits, docs and corrections."), healthChart());
}

/** @returns {View} */
export function overviewView() {
  const { sessions, notes, rules } = report.totals;
  const first = report.sessions.at(-1);
  const activity = callsChart();
  const top = el("ul.rows", report.rules.slice(0, RULES_SHOWN).map((rule) => el("li", ruleRow(rule))));
  return {
    title: `What Wont did in ${report.project}`,
    lead: joined([
      [link("#/sessions", count(sessions, "session")), first && ` since ${longDay(first.day)}`],
      link("#/notes", count(notes, "active note")),
      link("#/rules", count(rules, "rule")),
      `as of ${time(report.made_at)}`,
    ]),
    content: [
      headlines(),
      needsYou(),
      activity && card("Calls that went against a rule", el("p.quiet", "One that went against two rules counts twice here."), outcomeKey(), activity),
      card("Rules that did most", report.rules.length > 0 ? top : empty(NO_RULES), report.rules.length > RULES_SHOWN && el("p", link("#/rules", "All rules"))),
      el("div.pair", card("Cost", el("p.quiet", "The tokens that Wont put into your agent's context: briefings, notes and refusals."), costChart() || empty("None yet.")), healthCard()),
    ],
  };
}

/** @param {Loss} loss */
function lossRow({ path, lost_at, rescued_at, can_be_rescued }) {
  const state = rescued_at ? ["stopped", "rescued"] : ["let_through", can_be_rescued ? "lost, with a copy" : "lost, with no copy"];
  return [
    el("p", el("span.outcome", el(`i.swatch.${state[0]}`), state[1]), " ", el("code.call", path)),
    el("p.quiet", joined([lost_at && `lost ${time(lost_at)}`, rescued_at && `put back ${time(rescued_at)}`, can_be_rescued && prose("`wont rescue` puts it back")])),
  ];
}

/** @returns {View} */
export function rescuesView() {
  const { losses, totals } = report;
  const total = `${count(totals.files_rescued, "file")} rescued, and ${number(totals.losses - totals.files_rescued)} still lost.`;
  const bound = totals.losses > losses.length && ` The latest ${number(losses.length)} are listed.`;
  return {
    title: "Work rescued",
    lead: `Wont keeps copies of unsaved files for ${report.days_of_copies} days, so this list goes back as far. The copies themselves are never in this page.`,
    content: [
      card("Files", losses.length > 0 ? [el("p.quiet.total", total, bound), pagedList(losses, lossRow)] : empty("No unsaved work was lost.")),
      card("Calls that destroyed unsaved work, at any time", callList(new URLSearchParams({ rule: "rescue" }), "None.")),
    ],
  };
}
