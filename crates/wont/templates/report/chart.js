// Bars over the project's days. Each is a link, and the arrow keys move between them.

import { monthOf, number, period, report, shortDay } from "./data.js";
import { el, link, withAttributes } from "./dom.js";

const DAY = 86_400_000;
const FEWEST_DAYS = 14;
const MOST_BARS = 45;
const TICKS = 4;

/** @param {string} day */
const dayNumber = (day) => Date.parse(day) / DAY;
/** @param {number} day */
const dayOf = (day) => new Date(day * DAY).toISOString().slice(0, 10);

/** Every chart has the same days, so that they can be compared. */
function timeAxis() {
  const active = [...report.sessions, ...report.calls, ...report.unlisted_calls].map(({ day }) => dayNumber(day));
  const last = active.reduce((latest, day) => Math.max(latest, day), active[0] ?? dayNumber(report.today));
  const first = active.reduce((earliest, day) => Math.min(earliest, day), last - FEWEST_DAYS + 1);
  const days = last - first + 1;
  const step = Math.ceil(days / MOST_BARS);
  const bars = Math.ceil(days / step);
  return { first: last - bars * step + 1, step, bars };
}

const AXIS = timeAxis();

/** @param {KeyboardEvent} event @param {HTMLElement[]} links */
function moveAmong(event, links) {
  const place = links.indexOf(/** @type {HTMLElement} */ (event.target));
  /** @type {Record<string, number>} */
  const places = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: links.length - 1 };
  const next = links[places[event.key]];
  if (next && !event.altKey && !event.metaKey) {
    event.preventDefault();
    links[place].tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  }
}

/**
 * @param {object} options
 * @param {string} options.title
 * @param {Point[]} options.points
 * @param {Record<string, string>} options.series The words for each, from the bottom of a bar up.
 * @param {(from: string, to: string) => string} options.href What a bar opens.
 * @param {number} [options.meanOutOf] With this, a bar is the mean of its points and not their sum.
 * @param {string | null} [options.since] The day to mark as the rule's first.
 */
export function chart({ title, points, series, href, meanOutOf, since }) {
  const { first, step, bars } = AXIS;
  /** @param {string} day */
  const placeOf = (day) => Math.floor((dayNumber(day) - first) / step);
  /** @type {Point[][]} */
  const buckets = Array.from({ length: bars }, () => []);
  for (const point of points) {
    buckets[placeOf(point.day)]?.push(point);
  }
  const stacks = buckets.map((bucket) =>
    Object.keys(series).flatMap((name) => {
      const own = bucket.filter((point) => point.series === name);
      const sum = own.reduce((total, point) => total + point.value, 0);
      return own.length > 0 ? [{ name, value: meanOutOf ? Math.round(sum / own.length) : sum }] : [];
    }),
  );
  const top = meanOutOf ?? Math.max(1, ...stacks.map((stack) => stack.reduce((total, part) => total + part.value, 0)));

  const columns = stacks.map((stack, place) => {
    if (stack.length === 0) {
      return el("span.bar");
    }
    const [from, to] = [dayOf(first + place * step), dayOf(first + (place + 1) * step - 1)];
    const label = `${stack.map(({ name, value }) => `${number(value)} ${series[name]}`).join(", ")}, ${period(from, to)}`;
    const parts = stack.map(({ name, value }) => withAttributes(el(`i.${name}`), { style: `height:${(100 * value) / top}%` }));
    return withAttributes(link(href(from, to), parts, "a.bar"), { title: label, "aria-label": label, tabindex: "-1" });
  });
  const links = columns.filter((column) => column.tagName === "A");
  links.at(-1)?.setAttribute("tabindex", "0");
  const plot = el("div.plot", el("span.top", number(top)), columns);
  plot.addEventListener("keydown", (event) => moveAmong(event, links));
  if (since && placeOf(since) >= 0 && placeOf(since) < bars) {
    const share = placeOf(since) / bars;
    // Its words keep clear of the scale on the left, and of the edge on the right.
    const side = share > 0.6 ? "late" : `early${share < 0.08 ? ".first" : ""}`;
    const marker = el(`span.marker.${side}`, el("span", `rule since ${shortDay(since)}`));
    plot.append(withAttributes(marker, { style: `left:${100 * share}%` }));
  }

  const days = bars * step;
  const ticks = Array.from({ length: TICKS }, (_, place) => {
    const offset = Math.round((place * (days - 1)) / (TICKS - 1));
    const day = dayOf(first + offset);
    const left = place === 0 ? 0 : place === TICKS - 1 ? 100 : (100 * (offset + 0.5)) / days;
    return withAttributes(el("span.tick", days > 180 ? monthOf(day) : shortDay(day)), { style: `left:${left}%` });
  });
  return withAttributes(el("figure", plot, el("figcaption", ticks)), { "aria-label": title });
}
