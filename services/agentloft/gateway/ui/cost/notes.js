// What the Cost view's figures include or lack, a sentence each.

import { isLowerBound, money } from "../core/format.js";
import { t } from "./messages.js";

/** @import { LeftOut } from "../core/types.js" */

const MOST_SESSIONS_NAMED = 3;

/** @param {import("./reports.js").Reports} reports */
export function costNotes({ by, days, chart, before, choice, missing }) {
  const { totals, uncertainCalls, leftOut = [] } = by.model;
  const shown = [totals, days.totals, chart.totals, ...(before ? [before.report.totals] : [])];
  const isFloor = shown.some((each) => each.outputIsFloor);
  const unlogged = totals.unlogged?.totalCost;
  const notes = [
    unlogged > 0 && t("unlogged", { cost: money(unlogged) }),
    shown.some(isLowerBound) && t(missing.length ? "floor.machine" : isFloor ? "floor" : "floor.unpriced"),
    choice.withRemotes && (choice.filters.client || [choice.by, choice.split].includes("client")) && t("clients.each"),
    uncertainCalls > 0 && t("uncertain", { count: uncertainCalls }),
    leftOutNote(leftOut, "future"),
    leftOutNote(leftOut, "count"),
  ];
  return notes.filter(Boolean);
}

/**
 * @param {LeftOut[]} leftOut
 * @param {LeftOut["cause"]} cause
 */
function leftOutNote(leftOut, cause) {
  const entries = leftOut.filter((each) => each.cause === cause);
  const count = entries.reduce((sum, each) => sum + each.calls, 0);
  const names = entries.slice(0, MOST_SESSIONS_NAMED).map((each) => each.session);
  const sessions = [...names, ...(entries.length > names.length ? ["…"] : [])].join(", ");
  return count > 0 && t(`leftOut.${cause}`, { count, sessions });
}
