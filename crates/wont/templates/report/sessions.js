// Sessions, what Wont cost in each, and the tasks that they held.

import { callList } from "./calls.js";
import { chart } from "./chart.js";
import { addressOf, count, isWithin, listAddress, number, periodOf, report, sessionsById, time } from "./data.js";
import { card, el, empty, joined, link, noteLink, pagedList, prose } from "./dom.js";
import { searchable } from "./search.js";

const NO_HISTORY = "None yet. New sessions are kept as you work, and `wont ingest` reads earlier ones.";
const TESTS = { not_needed: "", not_run: "not run after the last change", unknown: "ran, with their result hidden", failed: "failed", passed: "passed" };

/** @param {Session} session */
const titleOf = (session) => session.title || `Session ${session.id.slice(0, 8)}`;

/** @param {Session} session */
function sessionRow(session) {
  const facts = [time(session.started), session.tokens > 0 && `${count(session.tokens, "token")} from Wont`, session.health && `health ${session.health.score}`];
  return [el("p", link(addressOf("session", session.id), titleOf(session), "a.title")), el("p.quiet", joined(facts))];
}

/** Names and values, without those that have none. @param {[string, Child][]} pairs */
function definitions(pairs) {
  return el("dl", pairs.map(([name, value]) => value && [el("dt", name), el("dd", value)]));
}

/** @param {Task} task */
function taskRow(task) {
  const files = [...task.files.map((file) => el("code", file)), task.more_files > 0 && `and ${number(task.more_files)} more`];
  const deeds = definitions([
    ["Committed", task.commits.join("; ")],
    ["Changed", task.files.length > 0 && joined(files, " ")],
    ["Tests", TESTS[task.tests]],
    ["Saved", task.notes.length > 0 && joined(task.notes.map((id) => noteLink(id)), ", ")],
  ]);
  const summary = joined([task.files.length > 0 && count(task.files.length + task.more_files, "file"), task.commits.length > 0 && count(task.commits.length, "commit")], ", ");
  return [
    el("p", link(addressOf("session", task.session), prose(task.asked || "A task without a prompt"), "a.title")),
    task.concluded && el("p.detail", prose(task.concluded)),
    el("p.quiet", joined([time(task.started), el("code", `wont show ${task.show}`)])),
    deeds.children.length > 0 && el("details", el("summary", "What it did", task.files.length + task.commits.length > 0 && [": ", summary]), deeds),
  ];
}

/** @param {string} _ @param {URLSearchParams} filter @returns {View} */
export function tasksView(_, filter) {
  /** @param {Task} task */
  const fields = (task) => [task.asked, task.concluded, task.commits.join("\n"), [...task.files, ...task.notes].join("\n")];
  const list = searchable({ list: "tasks", noun: "task", hint: "Search these summaries, commits and files", filter, items: report.tasks, fields, row: taskRow });
  const bound = report.totals.tasks > report.tasks.length && ` This page holds the latest ${number(report.tasks.length)} of ${number(report.totals.tasks)}.`;
  return {
    title: "Past tasks",
    lead: ["What you asked for, and what came of it.", bound, prose(" `wont recall` searches the whole conversations.")],
    content: card("", report.tasks.length > 0 ? list : empty(NO_HISTORY)),
  };
}

export function costChart() {
  const points = report.sessions.filter((it) => it.tokens > 0).map((it) => ({ day: it.day, series: "cost", value: it.tokens }));
  return points.length > 0 && chart({ title: "Tokens, by day", points, series: { cost: "tokens" }, href: (from, to) => listAddress("cost", { from, to }) });
}

export function healthChart() {
  const points = report.sessions.flatMap(({ day, health }) => (health ? [{ day, series: "health", value: health.score }] : []));
  const series = { health: "out of 100" };
  return points.length > 0 && chart({ title: "Health, by day", points, series, meanOutOf: 100, href: (from, to) => listAddress("sessions", { from, to }) });
}

/** @param {string} _ @param {URLSearchParams} filter @returns {View} */
export function sessionsView(_, filter) {
  const items = report.sessions.filter((session) => session.is_in_history && isWithin(session.day, filter));
  /** @param {Session} session */
  const fields = (session) => [session.id, session.title];
  const list = searchable({ list: "sessions", noun: "session", hint: "Search the titles", filter, items, fields, row: sessionRow });
  return { title: `Sessions${periodOf(filter)}`, content: card("", items.length > 0 ? list : empty(NO_HISTORY)) };
}

/** @param {string} _ @param {URLSearchParams} filter @returns {View} */
export function costView(_, filter) {
  const sessions = report.sessions.filter((session) => session.tokens > 0 && isWithin(session.day, filter));
  const tokens = sessions.reduce((sum, session) => sum + session.tokens, 0);
  const rules = report.rules.filter((rule) => rule.record.tokens > 0).sort((a, b) => b.record.tokens - a.record.tokens);
  /** @param {Rule} rule */
  const ruleCost = (rule) => el("p", link(addressOf("rule", rule.address), rule.id), ` about ${count(rule.record.tokens, "token")}, told ${count(rule.record.told, "time")}`);
  const bySession = card("By session", el("p.quiet.total", `${count(tokens, "token")} in ${count(sessions.length, "session")}`), pagedList(sessions, sessionRow));
  const byRule = !filter.has("from") && rules.length > 0 && card("By rule", el("p.quiet", "The rest went to briefings, notes and reminders."), pagedList(rules, ruleCost, "rules"));
  return {
    title: `Tokens${periodOf(filter)}`,
    lead: "All that Wont's hooks put into the contexts of your agents, refusals included, at four bytes a token.",
    content: el("div.pair", bySession, byRule),
  };
}

/** @param {Health} health */
function healthSigns(health) {
  /** @param {boolean | null} value */
  const yesOrNo = (value) => value !== null && (value ? "yes" : "no");
  return definitions([
    ["Tests passed", yesOrNo(health.tests_passed)],
    ["Docs kept up", yesOrNo(health.docs_kept)],
    ["Edits per commit", health.edits_per_commit !== null && number(health.edits_per_commit)],
    ["Files touched", number(health.files)],
    ["Corrections", number(health.corrections)],
    ["Calls stopped", number(health.rules_broken)],
    ["Files re-edited", health.reedited.join(", ")],
  ]);
}

/** @param {string} id @returns {View | undefined} */
export function sessionView(id) {
  const session = sessionsById.get(id);
  if (!session) {
    return undefined;
  }
  const tasks = report.tasks.filter((task) => task.session === id).reverse();
  return {
    title: titleOf(session),
    lead: joined([time(session.started), `${count(session.tokens, "token")} from Wont`, session.is_in_history && el("code", `wont show ${id}`)]),
    content: [
      card("Calls that went against a rule", callList(new URLSearchParams({ session: id }), "None.")),
      tasks.length > 0 && card("Tasks", pagedList(tasks, taskRow)),
      session.health && card(`Health: ${session.health.score} out of 100`, healthSigns(session.health)),
    ],
  };
}
