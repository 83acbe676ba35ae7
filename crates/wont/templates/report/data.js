// The report's data, its addresses, and numbers and dates in words.

/** @type {ReportData} */
export const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const rulesByAddress = new Map(report.rules.map((rule) => [rule.address, rule]));
export const sessionsById = new Map(report.sessions.map((session) => [session.id, session]));
const notesByAddress = new Map(report.notes.map((note) => [note.address, note]));

/** @type {Map<string, Note>} */
const notesByName = new Map();
for (const note of report.notes) {
  notesByName.set(`${note.scope}:${note.id}`.toLowerCase(), note);
  notesByName.set(note.address.toLowerCase(), note);
}

/** By its address, or as a link names it: in any case, and with or without its scope. @param {string} name */
export function findNote(name) {
  return notesByAddress.get(name) ?? notesByName.get(name.toLowerCase());
}

/** The address of one note, rule, session or topic. @param {string} kind @param {string} name */
export function addressOf(kind, name) {
  return `#/${kind}/${encodeURIComponent(name)}`;
}

/** The address of a list. @param {string} kind @param {Record<string, string>} filter */
export function listAddress(kind, filter) {
  const query = new URLSearchParams(Object.entries(filter).filter(([, value]) => value)).toString();
  return query ? `#/${kind}?${query}` : `#/${kind}`;
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en-US");
}

/** @param {number} value @param {string} noun */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {Intl.DateTimeFormatOptions} options @param {string | null} timeZone */
function dateFormat(options, timeZone) {
  try {
    return new Intl.DateTimeFormat("en-GB", { ...options, timeZone: timeZone ?? undefined });
  } catch {
    // A browser may not know the zone by that name.
    return new Intl.DateTimeFormat("en-GB", options);
  }
}

const SHORT_DAY = dateFormat({ day: "numeric", month: "short" }, "UTC");
const MONTH = dateFormat({ month: "short", year: "numeric" }, "UTC");
const LONG_DAY = dateFormat({ dateStyle: "medium" }, "UTC");
const TIME = dateFormat({ dateStyle: "medium", timeStyle: "short" }, report.time_zone);

/** @param {string} day */
export const shortDay = (day) => SHORT_DAY.format(new Date(day));
/** @param {string} day */
export const longDay = (day) => LONG_DAY.format(new Date(day));
/** @param {string} day */
export const monthOf = (day) => MONTH.format(new Date(day));
/** @param {string} at */
export const time = (at) => TIME.format(new Date(at));

/** @param {string} from @param {string} to */
export function period(from, to) {
  return from === to ? `on ${longDay(from)}` : `from ${longDay(from)} to ${longDay(to)}`;
}

/** Whether a day is within a filter's `from` and `to`. @param {string} day @param {URLSearchParams} filter */
export function isWithin(day, filter) {
  return day >= (filter.get("from") ?? day) && day <= (filter.get("to") ?? day);
}

/** A filter's days in words, after a space. @param {URLSearchParams} filter */
export function periodOf(filter) {
  const [from, to] = [filter.get("from") ?? "", filter.get("to") ?? ""];
  return Number.isNaN(Date.parse(from) + Date.parse(to)) ? "" : ` ${period(from, to)}`;
}
