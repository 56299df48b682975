// Sums over days. A date is YYYY-MM-DD in the home's time zone, and is reckoned as if in UTC.

/** @import { Day } from "./shapes.js" */
import { shortDate } from "./words.js";

const DAY = 86_400_000;
const MOST_DAYS_APART = 45;

/**
 * @param {string} date
 * @param {number} days
 */
export function addDays(date, days) {
  return new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
}

/**
 * @param {string} first
 * @param {string} last
 */
export function daysBetween(first, last) {
  return Math.round((Date.parse(last) - Date.parse(first)) / DAY);
}

/**
 * The `span` days up to `last`, one by one or, if they are many, by the week.
 * @template T
 * @param {[string, T][]} dated
 * @param {string} last
 * @param {number} span
 */
export function periods(dated, last, span) {
  const length = span > MOST_DAYS_APART ? 7 : 1;
  const count = Math.ceil(span / length);
  return Array.from({ length: count }, (_, index) => {
    const end = addDays(last, (index + 1 - count) * length);
    const start = addDays(end, 1 - length);
    const tick = shortDate(start);
    const entries = dated.filter(([date]) => date >= start && date <= end).map(([, entry]) => entry);
    return { tick, label: length > 1 ? `${tick} – ${shortDate(end)}` : tick, entries };
  });
}

/** @param {Day[]} days */
export function total(days) {
  /** @param {"turns" | "corrected" | "succeeded" | "failed" | "tokens"} key */
  const sum = (key) => days.reduce((all, day) => all + day[key], 0);
  const changed = [...new Set(days.flatMap((day) => day.changed ?? []))];
  return {
    turns: sum("turns"),
    corrected: sum("corrected"),
    succeeded: sum("succeeded"),
    failed: sum("failed"),
    tokens: sum("tokens"),
    changed,
  };
}
