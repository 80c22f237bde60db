// What the month will have cost: what is spent, and the time that is left at the pace of the last few weeks.
// Whole weeks weigh weekends rightly, and the quietest and the busiest of them show how far off it may be.

import { isLowerBound } from "../core/format.js";
import { addDays, dayKey, daysFrom, firstOfMonth } from "./calendar.js";

/** @import { ReportRow } from "../core/types.js" */

export const FEWEST_WEEKS = 2;
export const MOST_WEEKS = 4;
export const FEWEST_DAYS_WITH_COST = 5;
const WEEK_MS = 7 * 86_400_000;

/**
 * @param {ReportRow[]} days The newest first. They cover the month, and the `MOST_WEEKS` before today.
 * @param {Date} now
 * @returns Null if they are too few to tell.
 */
export function forecast(days, now) {
  const today = dayKey(now);
  const between = (/** @type {string} */ first, /** @type {string} */ after) =>
    days.filter(({ key }) => first <= key && key < after);
  const weeks = Math.min(MOST_WEEKS, Math.floor(daysFrom(days.at(-1)?.key ?? today, today) / 7));
  const basis = between(addDays(today, -7 * weeks), today);
  if (weeks < FEWEST_WEEKS || basis.filter((day) => day.totalCost > 0).length < FEWEST_DAYS_WITH_COST) return null;

  const nextMonth = firstOfMonth(today, 1);
  const month = between(firstOfMonth(today), nextMonth);
  const weeksLeft = (new Date(`${nextMonth}T00:00`).getTime() - now.getTime()) / WEEK_MS;
  const atPace = (/** @type {number} */ weekly) => sum(month) + weekly * weeksLeft;
  const paces = Array.from({ length: weeks }, (_, ago) =>
    sum(between(addDays(today, -7 * (ago + 1)), addDays(today, -7 * ago))),
  );
  return {
    weeks,
    likely: atPace(sum(basis) / weeks),
    low: atPace(Math.min(...paces)),
    high: atPace(Math.max(...paces)),
    isFloor: [...month, ...basis].some(isLowerBound),
  };
}

/** @param {ReportRow[]} days */
function sum(days) {
  return days.reduce((total, day) => total + day.totalCost, 0);
}
