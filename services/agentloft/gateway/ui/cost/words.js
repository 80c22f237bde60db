import { isLowerBound, money, percent, sourceName } from "../core/format.js";
import { t } from "./messages.js";

/** @import { Budget } from "../core/types.js" */

/** @param {Budget} budget */
export function budgetName({ period, agentId, project }) {
  const budget = t(`budget.${period}`);
  const scope = [project, agentId].filter(Boolean).join(" · ");
  return scope ? t("budget.scoped", { budget, scope }) : budget;
}

/** @param {Budget} budget */
export function percentUsed(budget) {
  return `${isLowerBound(budget) ? "≥" : ""}${percent(budget.percentageUsed)}`;
}

/** @param {Budget} budget */
export function crossingText(budget) {
  return t("budget.crossed", {
    name: budgetName(budget),
    used: money(budget.used, isLowerBound(budget)),
    limit: money(budget.limit),
    percent: percentUsed(budget),
  });
}

/**
 * @param {string} grouping
 * @param {string} key A report row's.
 */
export function keyName(grouping, key) {
  return (grouping === "source" ? sourceName(key) : key) || t("unnamed");
}
