// The calls behind the figures.

import { chart } from "./chart.js";
import { addressOf, count, isWithin, listAddress, number, periodOf, report, rulesByAddress, sessionsById, time } from "./data.js";
import { card, el, empty, joined, link, pagedList, prose } from "./dom.js";

/** Each outcome in short, and what it means. @type {Record<Outcome, [string, string]>} */
export const OUTCOMES = {
  before: ["before the rule", "These came before there was such a rule, or before Wont was there to hold it."],
  stopped: ["stopped", "Wont blocked the call, you did not approve it, or the agent was sent back to work."],
  repeated: ["stopped, then repeated", "Wont stopped it once, and the agent did the same again."],
  let_through: ["let through", "The rule triggered and the call went ahead: the rule only tells, or the agent had been reminded already."],
  missed: ["not caught", "It ran and the rule did not trigger. Wont was not running, the rule was muted or narrower then, or it could see more than was recorded."],
  not_run: ["did not run", "Something other than this rule kept it from running."],
  approved: ["approved by you", "The rule asked, and you said yes. That breaks nothing."],
  destroyed: ["destroyed unsaved work", "No rule foresaw it. Wont told you and the agent at once."],
  unknown: ["could not be checked", "Too little was recorded to tell whether it broke the rule, such as what a file held then."],
};
/** @type {Outcome[]} */
const CHARTED = ["before", "stopped", "repeated", "let_through", "missed"];

/** @type {Record<string, [string, string]>} */
const WINS = {
  mistake: ["Mistakes stopped", "Calls and replies that went against a rule and did not get through. Each try counts, unless the agent then repeated it and got through."],
  false_claim: ["False claims caught", "The agent said that something passed or was done, and Wont sent it back because the record said otherwise."],
};

/** @param {Counted} call @param {URLSearchParams} filter */
function isWanted(call, filter) {
  /** @param {"rule" | "win" | "session"} key */
  const has = (key) => !filter.has(key) || filter.get(key) === call[key];
  const outcomes = filter.get("outcome")?.split(",");
  // Advice is broken by nothing, so it shows only when it is asked for.
  const counts = filter.has("rule") || filter.has("session") || rulesByAddress.get(call.rule)?.can_be_broken;
  return counts && has("rule") && has("win") && has("session") && (outcomes?.includes(call.outcome) ?? true) && isWithin(call.day, filter);
}

/** The listed calls that pass a filter, and the counts of the others. @param {Record<string, string>} filter @returns {Counted[]} */
function countedWhere(filter) {
  const query = new URLSearchParams(filter);
  return [...report.calls, ...report.unlisted_calls].filter((call) => isWanted(call, query));
}

/** @param {Counted[]} counted */
const totalOf = (counted) => counted.reduce((sum, call) => sum + (call.count ?? 1), 0);

/** A figure as a link to its calls. @param {Outcome} outcome @param {Record<string, string>} filter @param {string} text */
export function outcomeLink(outcome, filter, text) {
  return link(listAddress("calls", { ...filter, outcome }), [el(`i.swatch.${outcome}`), text], "a.outcome");
}

/** The totals of the charted outcomes, as a key to the chart. */
export function outcomeKey() {
  const counted = countedWhere({});
  const links = CHARTED.map((outcome) => {
    const total = totalOf(counted.filter((call) => call.outcome === outcome));
    return total > 0 && outcomeLink(outcome, {}, `${number(total)} ${OUTCOMES[outcome][0]}`);
  });
  return el("p.outcomes", links);
}

/** Nothing, where there is no call to chart. @param {Rule} [rule] */
export function callsChart(rule) {
  const filter = { ...(rule && { rule: rule.address }), outcome: CHARTED.join(",") };
  const points = countedWhere(filter).map((call) => ({ day: call.day, series: call.outcome, value: call.count ?? 1 }));
  return (
    points.length > 0 &&
    chart({
      title: "Calls that went against a rule, by day",
      points,
      series: Object.fromEntries(CHARTED.map((outcome) => [outcome, OUTCOMES[outcome][0]])),
      href: (from, to) => listAddress("calls", { ...filter, from, to }),
      since: rule?.scope === "builtin" ? null : rule?.since_day,
    })
  );
}

/** @param {Call} call */
function callRow(call) {
  const rule = rulesByAddress.get(call.rule);
  const title = sessionsById.get(call.session)?.title || `session ${call.session.slice(0, 8)}`;
  return [
    el("p", el("span.outcome", el(`i.swatch.${call.outcome}`), OUTCOMES[call.outcome][0]), " ", call.text ? el("code.call", call.text) : el("span.quiet", "The words of this call were not kept.")),
    call.detail && el("p.detail", prose(call.detail)),
    el(
      "p.quiet",
      joined([time(call.at), link(addressOf("rule", call.rule), rule?.id ?? call.rule), link(addressOf("session", call.session), title), call.show && el("code", `wont show ${call.show}`)]),
    ),
  ];
}

/** @param {URLSearchParams} filter @param {string} nothing What to say where there is none. */
export function callList(filter, nothing) {
  const calls = report.calls.filter((call) => isWanted(call, filter));
  const unlisted = totalOf(report.unlisted_calls.filter((call) => isWanted(call, filter)));
  const isInDoubt = filter.has("session") && report.unlisted_calls.length > 0;
  const bound = `To keep this page small it lists ${number(report.calls.length)} calls in all, the latest of each rule.`;
  return [
    calls.length + unlisted === 0 ? empty(nothing) : el("p.quiet.total", count(calls.length + unlisted, "call")),
    pagedList(calls, callRow, "calls"),
    unlisted > 0 && el("p.quiet", `${number(unlisted)} more are counted, and not listed. ${bound}`),
    isInDoubt && el("p.quiet", `Some may be missing here. ${bound}`),
  ];
}

/** Those that `wont audit` finds in sessions that Wont was not part of. */
function earlierClaims() {
  const earlier = rulesByAddress.get("false-claim")?.counts.before;
  return earlier && el("p", outcomeLink("before", { rule: "false-claim" }, `${number(earlier.calls)} more from before Wont was installed`));
}

/** @param {string} _ @param {URLSearchParams} filter @returns {View} */
export function callsView(_, filter) {
  const rule = rulesByAddress.get(filter.get("rule") ?? "");
  const outcome = Object.entries(OUTCOMES).find(([name]) => name === filter.get("outcome"))?.[1];
  const win = Object.entries(WINS).find(([name]) => name === filter.get("win"))?.[1];
  const title = win?.[0] ?? (outcome ? `Calls: ${outcome[0]}` : "Calls that went against a rule");
  return {
    title: `${title}${periodOf(filter)}`,
    lead: [rule && el("p", link(addressOf("rule", rule.address), rule.id), ": ", prose(rule.text)), el("p", (win ?? outcome)?.[1]), filter.get("win") === "false_claim" && earlierClaims()],
    content: card("", callList(filter, "None so far.")),
  };
}
