// Plan limits as the vendors last reported them.

import { h } from "../core/dom.js";
import { ago, clockTime, duration, joined, percent, sourceBadge, sourceName } from "../core/format.js";
import { withCode } from "../core/inline-code.js";
import { state } from "../core/store.js";
import { meter } from "../core/widgets.js";
import { t } from "./messages.js";

/** @import { LimitWindow, PlanLimits } from "../core/types.js" */

const WEEK_MINUTES = 7 * 24 * 60;
// As many lines as the top bar is high. The panel that they open has every plan.
const MOST_LINES = 3;

/** @param {PlanLimits[]} limits */
export function planLimits(limits) {
  const reported = limits.filter((plan) => plan.windows.length);
  const sources = state.status?.sources ?? [];
  // Limits that come by themselves must not hide that others can be switched on.
  const unused = sources.find(
    (each) =>
      each.limitsFrom === "status_line" && each.sessions > 0 && !reported.some((plan) => plan.source === each.source),
  );
  const shown = reported.length > MOST_LINES ? fullest(reported, MOST_LINES - 1) : reported;
  const left = reported.length - shown.length;
  const hasRoom = reported.length > 0 && reported.length < MOST_LINES;
  return [
    h(
      "button.limits",
      { type: "button", popovertarget: "limits-help", "data-pools": shown.some(poolName) },
      shown.map(planRow),
      left > 0 && h("span.limits-off", null, t("limits.more", { count: left })),
      !reported.length && h("span.limits-off", null, t("limits.off")),
      hasRoom && unused && h("span.limits-off", null, t("limits.switchOn", { title: unused.title })),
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

/**
 * @param {PlanLimits[]} plans
 * @param {number} count
 */
function fullest(plans, count) {
  const used = (/** @type {PlanLimits} */ { windows }) =>
    Math.max(...windows.map((window) => (hasReset(window) ? 0 : window.usedPercent)));
  const kept = plans.toSorted((a, b) => used(b) - used(a)).slice(0, count);
  return plans.filter((plan) => kept.includes(plan));
}

/** @param {PlanLimits} plan What tells it from the other plans of its source. A source's main pool has its name. */
function poolName({ source, account, limitId }) {
  return joined(account, limitId !== source && limitId);
}

/** @param {PlanLimits} plan */
function planKey({ source, account, limitId }) {
  return JSON.stringify([source, account, limitId]);
}

/** @param {PlanLimits} plan */
function planRow(plan) {
  return h(
    "span.limits-plan",
    { key: planKey(plan) },
    h(
      "span.limits-name",
      { title: joined(sourceName(plan.source), poolName(plan)) },
      h("strong", null, sourceBadge(plan.source)),
      poolName(plan) && h("span.truncate", null, h("bdi", null, poolName(plan))),
    ),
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
    { key: planKey(plan) },
    h(
      "h3",
      null,
      joined(sourceName(plan.source), poolName(plan)),
      h("span.faint", null, ` · ${t("limits.read", { ago: ago(plan.readAt) })}`),
    ),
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
