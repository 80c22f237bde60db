// The days that the Cost view shows, and those that it compares them with.

import { addDays, dateOf, dayKey, daysFrom, firstOfMonth, mondayOf, today } from "./calendar.js";

/** @typedef {{ first: string, last: string }} Range Both days are in it. An empty one is open. */

export const PERIODS = /** @type {const} */ (["today", "week", "month", "lastMonth", "30d", "all"]);
const MINUTE_MS = 60_000;

/**
 * @param {(typeof PERIODS)[number]} period
 * @returns {Range}
 */
export function rangeOf(period) {
  const day = today();
  const ranges = {
    today: { first: day, last: day },
    week: weekOf(day),
    month: monthOf(day),
    lastMonth: monthOf(firstOfMonth(day, -1)),
    "30d": { first: addDays(day, -29), last: day },
    all: { first: "", last: "" },
  };
  return ranges[period];
}

/** @param {string} day */
export function weekOf(day) {
  return { first: mondayOf(day), last: addDays(mondayOf(day), 6) };
}

/** @param {string} day */
export function monthOf(day) {
  return { first: firstOfMonth(day), last: addDays(firstOfMonth(day, 1), -1) };
}

/**
 * @param {Range} one
 * @param {Range} other With both ends.
 */
export function overlap(one, other) {
  return { first: [one.first, other.first].sort()[1], last: [one.last || other.last, other.last].sort()[0] };
}

/** @param {Range} range Its last day that has begun. */
export function lastDaySoFar({ last }) {
  return last && last < today() ? last : today();
}

/** @param {Range} range As a report is asked for it. One that is still running has no end. */
export function datesOf({ first, last }) {
  return { since: first, until: first <= today() && today() <= last ? "" : last };
}

/**
 * The range just before or after, of as many whole months, or else days.
 * @param {Range} range With a first day.
 * @param {-1 | 1} direction
 */
export function neighbour({ first, last }, direction) {
  const after = addDays(last || today(), 1);
  if (first === firstOfMonth(first) && after === firstOfMonth(after)) {
    const monthNumber = (/** @type {string} */ day) => 12 * dateOf(day).getFullYear() + dateOf(day).getMonth();
    const months = direction * (monthNumber(after) - monthNumber(first));
    return { first: firstOfMonth(first, months), last: addDays(firstOfMonth(after, months), -1) };
  }
  const days = direction * daysFrom(first, after);
  return { first: addDays(first, days), last: addDays(after, days - 1) };
}

/**
 * The dates to compare with. A range that is still running meets as much of the one before as it has had itself.
 * @param {Range} range
 */
export function datesBefore(range) {
  if (!range.first || range.first > lastDaySoFar(range)) return null;
  const { first, last } = neighbour(range, -1);
  // Rounded up, so that it is never an empty span.
  const now = new Date(Date.now() + MINUTE_MS);
  const sameDay = addDays(first, daysFrom(range.first, dayKey(now)));
  const isRunning = !range.last || dayKey(now) <= range.last;
  return { since: first, until: isRunning && sameDay <= last ? `${sameDay}T${now.toTimeString().slice(0, 5)}` : last };
}
