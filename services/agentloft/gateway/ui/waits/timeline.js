// One day, with a bar for each agent. A row opens to list that agent's prompts.

import { h } from "../core/dom.js";
import { dateText, joined, sourceBadge } from "../core/format.js";
import { withCode } from "../core/inline-code.js";
import { href, navigate } from "../core/router.js";
import { redraw } from "../core/store.js";
import { dayField, iconButton, panel } from "../core/widgets.js";
import { dateOf, dayKey, daysAgo } from "../cost/calendar.js";
import { t } from "./messages.js";
import { hrefWith } from "./reports.js";
import { causeName, timeSpent } from "./words.js";

/** @import { AgentDay, Loader, Spell, Timeline } from "./reports.js" */
/** @typedef {{ start: number, length: number, ticks: number[] }} Axis In seconds. */

// In the order of painting, so that nothing covers a short wait.
const STATES = /** @type {const} */ (["idle", "working", "blocked"]);
const TICK_MINUTES = [5, 10, 15, 30, 60, 120, 180, 240, 360];
const PIXELS_PER_TICK = 90;
/** @type {Set<string>} */
const opened = new Set();

/**
 * @param {string} day
 * @param {Loader<Timeline>} loader
 */
export function timelinePanel(day, { answer, error, isBehind }) {
  const note = error
    ? h("p.problem", null, withCode(error))
    : h("p.faint", null, t(answer && !isBehind ? "day.empty" : "loading"));
  return panel(
    "waits-day",
    t("day"),
    [legend(), dayPicker(day)],
    answer?.agents.length ? chart(answer, isBehind) : note,
  );
}

function legend() {
  const item = (/** @type {Spell["state"]} */ state) => h("li", { "data-state": state }, t(`state.${state}`));
  return h("ul.plain-list.waits-legend", null, item("working"), item("blocked"), item("idle"));
}

/** @param {string} day */
function dayPicker(day) {
  const today = daysAgo(0);
  const show = (/** @type {string} */ key) => navigate(hrefWith({ day: key === today ? "" : key }));
  const step = (/** @type {number} */ days) => () => {
    const date = dateOf(day);
    date.setDate(date.getDate() + days);
    show(dayKey(date));
  };
  return h(
    "div.waits-picker",
    null,
    iconButton("left", t("day.before"), { onclick: step(-1) }),
    dayField({ "aria-label": t("day.choose"), value: day, min: "2000-01-01", max: today, required: true }, show),
    iconButton("right", t("day.after"), { onclick: step(1), disabled: day >= today }),
  );
}

/**
 * @param {Timeline} timeline
 * @param {boolean} isBehind
 */
function chart(timeline, isBehind) {
  const axis = axisOf(timeline);
  const isIdle = (/** @type {AgentDay} */ agent) => Number(agent.spells.every((spell) => spell.state === "idle"));
  const agents = [...timeline.agents].sort((one, other) => isIdle(one) - isIdle(other));
  const tick = (/** @type {number} */ at) =>
    h("span", { style: { left: `${(100 * (at - axis.start)) / axis.length}%` } }, timeOf(at));
  return h(
    "div.waits-chart",
    { "aria-busy": isBehind },
    h("div.waits-axis.number", { "aria-hidden": true }, h("div", null, axis.ticks.map(tick))),
    h(
      "ul.plain-list",
      null,
      agents.map((agent) => row(agent, axis)),
    ),
  );
}

/**
 * Only the hours in which something happened: an agent that was left open overnight does not squeeze the rest.
 * @param {Timeline} timeline
 * @returns {Axis}
 */
function axisOf(timeline) {
  const [midnight, nextMidnight] = [timeline.start, timeline.end].map((iso) => Date.parse(iso) / 1000);
  const all = timeline.agents.flatMap((agent) => agent.spells);
  const busy = all.filter((spell) => spell.state !== "idle");
  const spells = busy.length ? busy : all;
  const first = spells.reduce((at, spell) => Math.min(at, spell.start), nextMidnight) - midnight;
  const last = spells.reduce((at, spell) => Math.max(at, spell.end), midnight) - midnight;
  const mostTicks = Math.min(12, Math.max(4, innerWidth / PIXELS_PER_TICK - 4));
  const step = 60 * (TICK_MINUTES.find((minutes) => last - first <= minutes * 60 * mostTicks) ?? 360);
  const start = midnight + Math.floor(first / step) * step;
  const length = Math.min(midnight + Math.ceil(last / step) * step, nextMidnight) - start || step;
  return { start, length, ticks: Array.from({ length: Math.ceil(length / step) }, (_, index) => start + index * step) };
}

/**
 * @param {AgentDay} agent
 * @param {Axis} axis
 */
function row(agent, axis) {
  const isOpen = opened.has(agent.id);
  const onclick = () => {
    if (!opened.delete(agent.id)) opened.add(agent.id);
    redraw();
  };
  const isBlocked = agent.spells.some((spell) => spell.state === "blocked");
  return h(
    "li",
    { key: agent.id, "data-key": agent.id },
    h(
      "button.waits-row",
      { type: "button", "aria-expanded": isOpen, title: totals(agent), onclick },
      h("span.truncate", null, agent.label, " ", h("span.faint", null, agent.project)),
      bar(agent.spells, axis),
      h("span.number", { class: isBlocked ? "waits-total" : "faint" }, isBlocked ? timeIn(agent, "blocked") : "–"),
    ),
    isOpen && details(agent),
  );
}

/**
 * A path for each state, however many spells there are.
 * @param {Spell[]} spells
 * @param {Axis} axis
 */
function bar(spells, { start, length, ticks }) {
  const boxes = (/** @type {Spell["state"]} */ state) =>
    spells
      .filter((spell) => spell.state === state)
      .map(
        (spell) =>
          `M${Math.round(spell.start - start)} 0H${Math.round(spell.end - start)}V1H${Math.round(spell.start - start)}z`,
      );
  return h(
    "svg.waits-bar",
    { viewBox: `0 0 ${length} 1`, preserveAspectRatio: "none", "aria-hidden": true },
    h("path.waits-grid", { d: ticks.map((at) => `M${at - start} 0V1`).join("") }),
    STATES.map((state) => h("path", { "data-state": state, d: boxes(state).join("") || null })),
  );
}

/** @param {AgentDay} agent */
function details(agent) {
  const prompts = agent.spells.map(
    ({ start, end, cause, isFloor }) =>
      cause &&
      h(
        "li",
        null,
        h("span.number.faint", null, timeOf(start)),
        causeName(cause),
        h("span.number", null, timeSpent(end - start, isFloor)),
      ),
  );
  return h(
    "div.waits-details",
    null,
    h(
      "p",
      null,
      `${joined(sourceBadge(agent.source), totals(agent))} · `,
      h("a", { href: href("sessions", agent.id) }, t("transcript")),
    ),
    h("ul.plain-list", null, prompts),
  );
}

/** @param {AgentDay} agent */
function totals(agent) {
  const states = /** @type {const} */ (["working", "blocked", "idle"]);
  return joined(...states.map((state) => `${t(`state.${state}`)} ${timeIn(agent, state)}`));
}

/**
 * @param {AgentDay} agent
 * @param {Spell["state"]} state
 */
function timeIn(agent, state) {
  const spells = agent.spells.filter((spell) => spell.state === state);
  const seconds = spells.reduce((sum, spell) => sum + spell.end - spell.start, 0);
  const isFloor = spells.some((spell) => spell.isFloor);
  return timeSpent(seconds, isFloor);
}

/** @param {number} seconds */
function timeOf(seconds) {
  return dateText(new Date(seconds * 1000), "time");
}
