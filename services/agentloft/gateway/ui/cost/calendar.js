// Days in the browser's zone, written as the reports write them: 2026-06-10.

const DAY_MS = 86_400_000;

/** @param {Date} date */
export function dayKey(date) {
  const twoDigits = (/** @type {number} */ number) => String(number).padStart(2, "0");
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** @param {string} key At noon, which no change of the clocks moves to another day. */
export function dateOf(key) {
  return new Date(`${key}T12:00`);
}

export function today() {
  return dayKey(new Date());
}

/**
 * @param {string} key
 * @param {number} count
 */
export function addDays(key, count) {
  const date = dateOf(key);
  date.setDate(date.getDate() + count);
  return dayKey(date);
}

/** @param {number} count */
export function daysAgo(count) {
  return addDays(today(), -count);
}

/**
 * @param {string} first
 * @param {string} last
 */
export function daysFrom(first, last) {
  return Math.round((dateOf(last).getTime() - dateOf(first).getTime()) / DAY_MS);
}

/** @param {string} key */
export function mondayOf(key) {
  return addDays(key, -((dateOf(key).getDay() + 6) % 7));
}

/**
 * The first day of a day's month, or of one that many months later.
 * @param {string} key
 */
export function firstOfMonth(key, later = 0) {
  const date = dateOf(key);
  date.setMonth(date.getMonth() + later, 1);
  return dayKey(date);
}
