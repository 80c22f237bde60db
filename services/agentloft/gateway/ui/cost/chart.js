// Cost over time as stacked bars. Pointing at a bar, or stepping with the arrow keys, reads it out.

import { h } from "../core/dom.js";
import { compact, costOf, dateText, isLowerBound, money } from "../core/format.js";
import { redraw } from "../core/store.js";
import { panel } from "../core/widgets.js";
import { addDays, dateOf, daysFrom, mondayOf } from "./calendar.js";
import { hrefWith, STACKS } from "./choice.js";
import { t } from "./messages.js";
import { keyName } from "./words.js";

/** @import { Reports } from "./reports.js" */
/** @typedef {{ key: string, label: string, total: number, cost: string, isFloor: boolean, parts: number[] }} Bar */

const NAMED_SERIES = 5;
const GRID_STEPS = 4;
const FEWEST_WEEKS = 12;
const MOST_WEEKS = 156;
const MOST_DATE_LABELS = 5;
const PIXELS_PER_DATE_LABEL = 95;

/** @type {number | null} */
let pointedAt = null;

/** @param {Reports} reports */
export function chartPanel(reports) {
  const { choice, by, axis } = reports;
  const { bars, series } = stack(reports);
  /** @type {Record<string, boolean>} */
  const isIdle = { machine: by.machine.rows.length < 2, client: !choice.hasClients };
  const stacks = STACKS.filter((each) => each === choice.stack || !isIdle[each]).map((each) =>
    h("a", { href: hrefWith({ stack: each }), "aria-current": each === choice.stack }, t(`group.${each}`)),
  );
  return panel(
    "chart-panel",
    t(`chart.${axis.unit}`),
    h("nav.segments", { "aria-label": t("chart.split") }, stacks),
    plot(bars, series, axis.unit === "day" ? choice.range.first : ""),
    h(
      "ul.plain-list.legend",
      null,
      series.map((name, index) => h("li", null, swatch(index), h("span.truncate", null, name))),
    ),
  );
}

/** @param {Reports} reports */
function stack({ chart: { rows }, axis, choice }) {
  const weeks = axis.unit === "week";
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const [name, cost] of rows.flatMap((row) => Object.entries(row.parts ?? {}))) {
    if (cost > 0) totals.set(name, (totals.get(name) ?? 0) + cost);
  }
  const ranked = [...totals].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const groups = ranked.slice(0, NAMED_SERIES).map((name) => [name]);
  if (ranked.length > NAMED_SERIES) groups.push(ranked.slice(NAMED_SERIES));

  const bars = (weeks ? weekKeys(rows.at(-1)?.key, axis.last) : dayKeys(axis)).map((key) => {
    const row = rows.find((each) => each.key === key);
    const costs = new Map(Object.entries(row?.parts ?? {}));
    const date = dateText(dateOf(key), "day");
    return {
      key,
      label: weeks ? t("chart.weekOf", { date }) : date,
      total: row?.totalCost ?? 0,
      cost: row ? costOf(row) : money(0),
      isFloor: isLowerBound(row),
      parts: groups.map((names) => names.reduce((sum, name) => sum + (costs.get(name) ?? 0), 0)),
    };
  });
  return {
    bars,
    series: groups.map((names) => (names.length > 1 ? t("chart.other") : keyName(choice.stack, names[0]))),
  };
}

/** @param {import("./ranges.js").Range} range */
function dayKeys({ first, last }) {
  return Array.from({ length: daysFrom(first, last) + 1 }, (_, index) => addDays(first, index));
}

/**
 * @param {string | undefined} first
 * @param {string} last
 */
function weekKeys(first, last) {
  return Array.from({ length: MOST_WEEKS }, (_, index) => addDays(mondayOf(last), -7 * index))
    .filter((key, index) => index < FEWEST_WEEKS || (first && key >= first))
    .reverse();
}

/**
 * @param {Bar[]} bars
 * @param {string[]} series
 * @param {string} firstChosen Earlier bars are outside the chosen period.
 */
function plot(bars, series, firstChosen) {
  const step = roundStep(Math.max(0.2, ...bars.map((bar) => bar.total)) / GRID_STEPS);
  const labelEvery = Math.ceil(
    bars.length / Math.min(MOST_DATE_LABELS, Math.floor(innerWidth / PIXELS_PER_DATE_LABEL)),
  );
  const amount = Number.isInteger(step) ? (/** @type {number} */ usd) => `$${compact(usd)}` : money;
  const gridLines = Array.from({ length: GRID_STEPS + 1 }, (_, index) =>
    h("div", null, h("span.number", null, amount(step * (GRID_STEPS - index)))),
  );
  const columns = bars.map((bar, index) =>
    h(
      "div.chart-column",
      {
        key: bar.key,
        "data-day": bar.key,
        "data-outside": bar.key < firstChosen,
        "data-pointed": index === pointedAt,
        onpointerenter: () => pointAt(index),
      },
      bar.parts.map(
        (cost, rank) =>
          cost > 0 &&
          h("div.chart-part", { "data-series": rank, style: { height: `${(100 * cost) / (step * GRID_STEPS)}%` } }),
      ),
      bar.isFloor && h("span.chart-mark", null, "≥"),
      (bars.length - 2 - index) % labelEvery === 0 && h("span.chart-date", null, dateText(dateOf(bar.key), "day")),
    ),
  );
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move) pointAt(Math.max(0, Math.min(bars.length - 1, (pointedAt ?? bars.length) + move)));
  };
  const onblur = () => pointAt(null);
  // A finger leaves as soon as it has tapped.
  const onpointerleave = (/** @type {PointerEvent} */ event) => event.pointerType === "touch" || pointAt(null);
  return h(
    "div.chart",
    { role: "group", tabindex: 0, "aria-label": t("chart.keys"), onkeydown, onblur, onpointerleave },
    h("div.chart-grid", { "aria-hidden": true }, gridLines),
    h("div.chart-columns", { "aria-hidden": true }, columns),
    h(
      "div",
      { "aria-live": "polite" },
      pointedAt !== null && bars[pointedAt] && readout(bars[pointedAt], series, (pointedAt + 0.5) / bars.length),
    ),
  );
}

/**
 * @param {Bar} bar
 * @param {string[]} series
 * @param {number} position From 0 at the left to 1 at the right.
 */
function readout({ label, cost: total, isFloor, parts }, series, position) {
  return h(
    "div.panel.chart-readout",
    { "data-side": position > 0.5 ? "left" : "right", style: { "--position": `${100 * position}%` } },
    h("p", null, h("strong", null, label), h("strong.number", null, total)),
    parts.map(
      (cost, rank) =>
        cost > 0 &&
        h(
          "p",
          null,
          swatch(rank),
          h("span.truncate", null, series[rank]),
          h("span.number", null, money(cost, isFloor)),
        ),
    ),
  );
}

/** @param {number | null} index */
function pointAt(index) {
  pointedAt = index;
  redraw();
}

/** @param {number} rank */
function swatch(rank) {
  return h("span.swatch", { "data-series": rank });
}

/** @param {number} least The smallest round number that is at least this. */
function roundStep(least) {
  const magnitude = 10 ** Math.floor(Math.log10(least));
  return magnitude * ([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8].find((factor) => factor * magnitude >= least) ?? 10);
}
