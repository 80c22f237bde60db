// Days in the browser's zone, written as the reports write them: 2026-06-10.

/** @param {Date} date */
export function dayKey(date) {
  const twoDigits = (/** @type {number} */ number) => String(number).padStart(2, "0");
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** @param {string} key At noon, which no change of the clocks moves to another day. */
export function dateOf(key) {
  return new Date(`${key}T12:00`);
}

/** @param {number} count */
export function daysAgo(count) {
  const date = dateOf(dayKey(new Date()));
  date.setDate(date.getDate() - count);
  return dayKey(date);
}

export function daysSinceMonday() {
  return (new Date().getDay() + 6) % 7;
}
