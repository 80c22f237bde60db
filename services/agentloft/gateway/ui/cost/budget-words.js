// What the panel and the banner both say of a budget.

import { isLowerBound, money, percent } from "../core/format.js";
import { t } from "./budget-messages.js";

/** @import { Budget } from "../core/types.js" */

/** @param {Budget} budget */
export function budgetName({ period, agentId, project, team }) {
  const budget = t(`budget.${period}`);
  const scope = [project, agentId].filter(Boolean).join(" · ");
  const name = scope ? t("budget.scoped", { budget, scope }) : budget;
  return team ? t("budget.team", { name }) : name;
}

/** @param {Budget} budget */
export function sessionName({ sessionTitle, sessionShortId }) {
  return [sessionTitle, sessionShortId].filter(Boolean).join(" · ");
}

/** @param {Budget} budget */
export function percentUsed(budget) {
  return `${isLowerBound(budget) ? "≥" : ""}${percent(budget.percentageUsed)}`;
}

/** @param {Budget} budget */
export function crossingText(budget) {
  const [name, session] = [budgetName(budget), sessionName(budget)];
  return t("budget.crossed", {
    name: session ? t("budget.inSession", { name, session }) : name,
    used: money(budget.used, isLowerBound(budget)),
    limit: money(budget.limit),
    percent: percentUsed(budget),
  });
}
