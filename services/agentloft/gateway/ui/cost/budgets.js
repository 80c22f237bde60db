// Budgets: how far each is used, with its limit editable in place, and a form for a new one.

import { ApiError, errorText, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { burnRate, clockTime, compact, isLowerBound, money } from "../core/format.js";
import { withCode } from "../core/inline-code.js";
import { redraw, state } from "../core/store.js";
import { iconButton, meter, panel, select } from "../core/widgets.js";
import { t } from "./budget-messages.js";
import { budgetName, percentUsed, sessionName } from "./budget-words.js";
import { apiOf } from "./reports.js";

/** @import { Budget, ReportRow } from "../core/types.js" */
/** @import { Reports } from "./reports.js" */

const BUDGET_PERIODS = /** @type {const} */ (["day", "week", "month", "session"]);
const NEW_BUDGET = "new";

/** @type {Map<string, string>} By budget id. */
const problems = new Map();
let isAdding = false;
/** The form, as it is filled in, would replace a budget, and the user has been asked. */
let isAsking = false;
/** The route that those three are of. Two ledgers give one id to budgets of the same scope. */
let shownRoute = "";

/**
 * @param {Reports} reports
 * @param {() => void} reload
 */
export function budgetsPanel(reports, reload) {
  const { budgets } = reports;
  const readOnly = isLocked(reports);
  if (shownRoute !== routeOf(reports)) {
    shownRoute = routeOf(reports);
    isAdding = isAsking = false;
    problems.clear();
  }
  return panel(
    "budgets",
    t("budgets"),
    !readOnly &&
      h(
        "button.button",
        { type: "button", "aria-expanded": isAdding, onclick: () => setAdding(!isAdding) },
        t(isAdding ? "budget.cancel" : "budget.new"),
      ),
    isAdding && newBudgetForm(reports, reload),
    budgets.length
      ? h(
          "ul.plain-list.budget-list",
          null,
          budgets.map((budget) => budgetItem(budget, reports, reload)),
        )
      : h("p.faint", null, t("budgets.none")),
    readOnly && h("p.faint", null, t(reports.readOnly ? "budgets.readOnly" : "budgets.onComputer")),
    reports.choice.withRemotes && h("p.faint", null, t("budgets.own")),
  );
}

/**
 * Of the ledger that is on screen, which the URL may already have left.
 * @param {Reports} reports
 */
function routeOf(reports) {
  return `${apiOf(reports.choice)}/budgets`;
}

/** @param {Reports} reports */
function isLocked(reports) {
  return reports.readOnly || state.device !== null;
}

/** @param {boolean} adding */
function setAdding(adding) {
  isAdding = adding;
  isAsking = false;
  problems.delete(NEW_BUDGET);
  redraw();
}

/**
 * @param {Budget} budget
 * @param {Reports} reports
 * @param {() => void} reload
 */
function budgetItem(budget, reports, reload) {
  const { id, limit, used, percentageUsed, folder } = budget;
  const route = `${routeOf(reports)}/${encodeURIComponent(id)}`;
  const [name, session] = [budgetName(budget), sessionName(budget)];
  const onchange = (/** @type {{ target: HTMLInputElement }} */ { target }) =>
    attempt(id, reload, () => send("PUT", route, { limit: target.value }));
  const remove = () => attempt(id, reload, () => send("DELETE", route));
  return h(
    "li.budget",
    { key: route },
    h(
      "div.budget-line",
      null,
      h("strong", null, name),
      h("span.number", null, `${money(used, isLowerBound(budget))} / $`),
      h("input.field.number", {
        ...limitProps(id),
        value: String(limit),
        disabled: isLocked(reports),
        "aria-label": t("budget.limitOf", { name }),
        onchange,
      }),
      !isLocked(reports) && iconButton("close", t("budget.remove", { name }), { onclick: remove }),
    ),
    h("div.budget-line", null, meter(percentageUsed), h("strong.number", null, percentUsed(budget))),
    session && h("p.truncate", { title: session }, t("budget.ofSession", { session })),
    folder && h("p.faint.truncate", { title: folder }, t("budget.folder", { folder })),
    budget.matchesNothing && h("p.problem", null, t("budget.unmatched")),
    h("p.faint", null, outlook(budget)),
    problem(id),
  );
}

/** @param {Budget} budget */
function outlook(budget) {
  const { used, limit, remaining, unpricedTokens, burnRate: rate, runsOutAt, resetsAt } = budget;
  const isBound = isLowerBound(budget);
  const parts = [
    used > limit
      ? t("budget.over", { cost: money(used - limit, isBound) })
      : t(isBound ? "budget.leftAtMost" : "budget.left", { cost: money(remaining) }),
    unpricedTokens > 0 && t("budget.unpriced", { amount: compact(unpricedTokens) }),
    rate > 0 && burnRate(rate, budget),
    used < limit && runsOutAt && t("budget.runsOut", { time: clockTime(runsOutAt) }),
    resetsAt && t("budget.resets", { time: clockTime(resetsAt) }),
  ];
  return parts.filter(Boolean).join(" · ");
}

/**
 * @param {Reports} reports
 * @param {() => void} reload
 */
function newBudgetForm(reports, reload) {
  const { by } = reports;
  const save = (/** @type {HTMLFormElement} */ form, /** @type {boolean} */ replace) => {
    const budget = Object.fromEntries(new FormData(form));
    attempt(NEW_BUDGET, reload, async () => {
      await send("PUT", `${routeOf(reports)}?replace=${replace}`, budget).catch((error) => {
        isAsking = error instanceof ApiError && error.status === 409;
        throw error;
      });
      form.closest("section")?.querySelector("button")?.focus();
      setAdding(false);
    });
  };
  const onsubmit = (/** @type {SubmitEvent & { target: HTMLFormElement }} */ event) => {
    event.preventDefault();
    save(event.target, false);
  };
  const onclick = (/** @type {Event & { target: { form: HTMLFormElement } }} */ event) => save(event.target.form, true);
  // The question was about what the form held then.
  const oninput = () => isAsking && setAdding(true);
  const periods = BUDGET_PERIODS.map((period) => [period, t(`budget.${period}`)]);
  const machines = by.machine.rows.filter(({ key }) => state.remotes.every(({ name }) => name !== key));
  const mounted = (/** @type {HTMLElement} */ field) => field.focus();
  return h(
    "form.budget-form",
    { onsubmit, oninput },
    h("label", null, t("budget.period"), select({ name: "period" }, "day", periods)),
    h("label", null, t("budget.limit"), h("input.field", { ...limitProps(NEW_BUDGET), name: "limit", mounted })),
    scopeField("project", t("budget.project"), by.project.rows),
    scopeField("agentId", t("budget.agentId"), machines),
    problem(NEW_BUDGET),
    // Only a press of the button says yes, and not a second Enter in a field.
    isAsking
      ? h("button.button.primary", { type: "button", onclick }, t("budget.replace"))
      : h("button.button.primary", { type: "submit" }, t("budget.save")),
  );
}

/**
 * @param {string} name
 * @param {string} label
 * @param {ReportRow[]} suggestions
 */
function scopeField(name, label, suggestions) {
  const list = `budget-${name}-suggestions`;
  return [
    h("label", null, label, h("input.field", { name, list, placeholder: t("budget.any"), autocomplete: "off" })),
    h(
      "datalist",
      { id: list },
      suggestions.map(({ key }) => h("option", { key, value: key })),
    ),
  ];
}

/** @param {string} id */
function limitProps(id) {
  return {
    inputmode: "decimal",
    autocomplete: "off",
    "aria-invalid": problems.has(id) && !(isAsking && id === NEW_BUDGET),
  };
}

/** @param {string} id */
function problem(id) {
  return problems.has(id) && h("p.problem", { role: "alert" }, withCode(problems.get(id) ?? ""));
}

/**
 * @param {string} id Whose fields an error is shown beside.
 * @param {() => void} reload
 * @param {() => Promise<unknown>} change
 */
async function attempt(id, reload, change) {
  try {
    await change();
    problems.delete(id);
    reload();
  } catch (error) {
    problems.set(id, errorText(error));
  }
  redraw();
}
