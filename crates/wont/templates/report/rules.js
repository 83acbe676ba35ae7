// The rules, and what came of each.

import { callList, callsChart, OUTCOMES, outcomeLink } from "./calls.js";
import { addressOf, count, findNote, longDay, number, report, rulesByAddress } from "./data.js";
import { card, el, empty, joined, link, noteLink, prose } from "./dom.js";
import { searchable } from "./search.js";

export const NO_RULES = "No rules yet. `wont audit` finds them in your instruction files, and the agent saves one when you correct it.";
const ACTIONS = { tell: "tells", remind: "reminds", ask: "asks you", deny: "blocks" };
const STATES = { muted: "muted, so not enforced", quiet: "quiet, since it kept being ignored", off: "not in force", deleted: "deleted" };

/** @param {Rule} rule */
function ruleTag(rule) {
  return rule.state === "on" ? el(`span.tag.${rule.action}`, ACTIONS[rule.action]) : el("span.tag.off", STATES[rule.state]);
}

/** @param {Rule} rule */
function ruleFacts(rule) {
  const { told, tokens } = rule.record;
  return [
    rule.scope === "builtin" ? "built in" : rule.since_day && `since ${longDay(rule.since_day)}`,
    rule.scope === "global" && "global, counted for this project only",
    rule.exceptions.length > 0 && `muted for ${rule.exceptions.join(", ")}`,
    told > 0 && link(addressOf("rule", rule.address), `about ${count(tokens, "token")}`, "a.plain"),
  ];
}

/** @param {Rule} rule */
function ruleFigures(rule) {
  const outcomes = /** @type {Outcome[]} */ (Object.keys(OUTCOMES));
  const links = outcomes.flatMap((outcome) => {
    const counted = rule.counts[outcome];
    const text = counted && `${number(counted.calls)} ${OUTCOMES[outcome][0]}, in ${count(counted.sessions, "session")}`;
    return text ? [outcomeLink(outcome, { rule: rule.address }, text)] : [];
  });
  if (links.length > 0) {
    return el("p.outcomes", links);
  }
  if (!rule.can_be_broken) {
    return el("p.quiet", "This is advice, which no call can break.");
  }
  if (!rule.replay) {
    return el("p.quiet", "It has stopped nothing.");
  }
  return el("p.quiet", rule.replay.chances > 0 ? "It has come up, and was never broken." : "It has not come up yet.");
}

/** @param {Rule} rule */
export function ruleRow(rule) {
  const about = el(
    "div",
    el("p", link(addressOf("rule", rule.address), prose(rule.text || rule.id), "a.title"), " ", ruleTag(rule)),
    el("p.quiet", joined([el("code", rule.id), ...ruleFacts(rule)])),
    ruleFigures(rule),
  );
  return el("div.rule", about, rule.can_be_broken && callsChart(rule));
}

/** @param {string} _ @param {URLSearchParams} filter @returns {View} */
export function rulesView(_, filter) {
  /** @param {Rule} rule */
  const fields = (rule) => [rule.id, rule.text, findNote(rule.address)?.front_matter ?? ""];
  const list = searchable({ list: "rules", noun: "rule", hint: "Search the rules", filter, items: report.rules, fields, row: ruleRow });
  return {
    title: "Rules",
    lead: `Your ${count(report.totals.rules, "active rule")}, and any other rule that has triggered here. Those that stopped most come first.`,
    content: card("", report.rules.length > 0 ? list : empty(NO_RULES)),
  };
}

/** @param {string} address @returns {View | undefined} */
export function ruleView(address) {
  const rule = rulesByAddress.get(address);
  if (!rule) {
    return undefined;
  }
  const note = findNote(address);
  const replay = rule.replay && `\`wont replay ${address}\` finds it broken ${count(rule.replay.broken, "time")} in stored history, counting calls that were stopped.`;
  return {
    title: rule.id,
    lead: [el("p", prose(rule.text), " ", ruleTag(rule)), rule.in_words && el("p", prose(rule.in_words)), el("p.quiet", joined([...ruleFacts(rule), note && noteLink(address, "the whole note")]))],
    content: [
      card("What came of it", ruleFigures(rule), callsChart(rule), replay && el("p.quiet", prose(replay))),
      card("Its calls", callList(new URLSearchParams({ rule: address }), "None so far.")),
    ],
  };
}
