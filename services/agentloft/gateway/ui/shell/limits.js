// Plan limits as the vendors last reported them.

import { h } from "../core/dom.js";
import { ago, clockTime, duration, percent, sourceBadge, sourceName } from "../core/format.js";
import { withCode } from "../core/inline-code.js";
import { state } from "../core/store.js";
import { meter } from "../core/widgets.js";
import { t } from "./messages.js";

/** @import { LimitWindow, PlanLimits } from "../core/types.js" */

const WEEK_MINUTES = 7 * 24 * 60;

/** @param {PlanLimits[]} limits */
export function planLimits(limits) {
  const reported = limits.filter((plan) => plan.windows.length);
  const sources = state.status?.sources ?? [];
  // Limits that come by themselves must not hide that others can be switched on.
  const unused = sources.find(
    (each) =>
      each.limitsFrom === "status_line" && each.sessions > 0 && !reported.some((plan) => plan.source === each.source),
  );
  return [
    h(
      "button.limits",
      { type: "button", popovertarget: "limits-help" },
      reported.map(planRow),
      !reported.length && h("span.limits-off", null, t("limits.off")),
      reported.length > 0 && unused && h("span.limits-off", null, t("limits.switchOn", { title: unused.title })),
    ),
    h(
      "div.panel.limits-help",
      { id: "limits-help", popover: "auto" },
      h("h2", null, t("limits.title")),
      reported.map(planDetails),
      h("p.faint", null, t("limits.origin")),
      sources.map(
        ({ source, title, limitsFrom }) =>
          limitsFrom && h("p", { key: `how ${source}` }, withCode(t(`limits.from.${limitsFrom}`, { source, title }))),
      ),
    ),
  ];
}

/** @param {PlanLimits} plan */
function planRow(plan) {
  return h(
    "span.limits-plan",
    { key: plan.source },
    h("strong", null, sourceBadge(plan.source)),
    plan.windows.slice(0, 2).map(windowGauge),
    h("span.faint.limits-age", null, ago(plan.readAt)),
  );
}

/** @param {LimitWindow} window */
function windowGauge(window) {
  const isOver = hasReset(window);
  return h(
    "span.limits-window",
    null,
    h("span.faint", null, windowName(window)),
    meter(isOver ? 0 : window.usedPercent),
    h("span.number.limits-used", null, isOver ? "–" : percent(window.usedPercent)),
    h("span.faint.number", null, isOver ? t("limits.wasReset") : window.resetsAt && `↻ ${clockTime(window.resetsAt)}`),
  );
}

/** @param {PlanLimits} plan */
function planDetails(plan) {
  return h(
    "div",
    { key: plan.source },
    h("h3", null, sourceName(plan.source), h("span.faint", null, ` · ${t("limits.read", { ago: ago(plan.readAt) })}`)),
    plan.windows.map((window) =>
      h(
        "p",
        null,
        t("limits.used", { window: windowName(window), percent: percent(window.usedPercent) }),
        window.resetsAt &&
          ` · ${t(hasReset(window) ? "limits.resetAt" : "limits.resets", { time: clockTime(window.resetsAt) })}`,
      ),
    ),
  );
}

/**
 * Past its reset, a reading says nothing about the new window, and we do not guess.
 * @param {LimitWindow} window
 */
function hasReset({ resetsAt }) {
  return resetsAt !== null && Date.parse(resetsAt) <= Date.now();
}

/** @param {LimitWindow} window */
function windowName({ minutes }) {
  return minutes === WEEK_MINUTES ? t("limits.week") : duration(minutes * 60_000);
}
