import { dateRangeText, dateText, sourceName } from "../core/format.js";
import { withRemote } from "../core/remotes.js";
import { dateOf } from "./calendar.js";
import { t } from "./messages.js";

/** @import { ReportRow, Span } from "../core/types.js" */

// The keys of calls that have none, as in `core/spending.py`.
export const NO_CLIENT = "(no client)";
/** @type {Record<string, string>} */
const NONE = { client: NO_CLIENT, branch: "(no branch)", account: "(no account)" };

/**
 * @param {string} grouping
 * @param {string} key A report row's.
 * @returns {string}
 */
export function keyName(grouping, key) {
  if (key === NONE[grouping]) return t.optional(`none.${grouping}`) ?? key;
  if (grouping === "month") return dateText(dateOf(`${key}-01`), "month");
  if (grouping === "week") return t("chart.weekOf", { date: dateText(dateOf(key), "date") });
  if (grouping === "day") return dateText(dateOf(key), "date");
  if (grouping === "hour") return `${keyName("day", key.slice(0, 10))} ${key.slice(11)}`;
  return (grouping === "source" ? sourceName(key) : key) || t("unnamed");
}

/**
 * @param {string} grouping
 * @param {ReportRow} row A remote's session has the remote's name in its key already.
 */
export function rowName(grouping, row) {
  return row.label ? withRemote(row.id ?? "", row.label) : keyName(grouping, row.key);
}

/** @param {Span} span */
export function spanText({ start, end }) {
  if (!end) {
    if (!start) return t("period.all");
    return t(Date.parse(start) > Date.now() ? "span.from" : "span.since", { date: dateText(new Date(start), "date") });
  }
  // The end itself is not in it.
  const last = new Date(Date.parse(end) - 1);
  if (!start) return t("span.until", { date: dateText(last, "date") });
  const days = dateRangeText(new Date(start), last, "date");
  const isWholeDay = last.getDate() !== new Date(end).getDate();
  return isWholeDay ? days : t("span.upTo", { days, time: dateText(new Date(end), "time") });
}

/**
 * @param {string} first The time of a session's first call.
 * @param {string} last
 */
export function datesText(first, last) {
  const isThisYear = new Date(first).getFullYear() === new Date().getFullYear();
  return dateRangeText(new Date(first), new Date(last), isThisYear ? "full" : "date");
}
