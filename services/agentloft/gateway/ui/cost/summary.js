// The Cost view's headline figures, and what they leave out.

import { h } from "../core/dom.js";
import { compact, costOf, percent, totalTokens, whole } from "../core/format.js";
import { meter } from "../core/widgets.js";
import { t } from "./messages.js";
import { firstDayOf } from "./reports.js";

/** @import { Ingest, ReportRow } from "../core/types.js" */

const HEADLINE_PERIODS = /** @type {const} */ (["today", "week", "month"]);

/** @param {import("./reports.js").Reports} reports */
export function summaryTiles({ days, by, choice, missing }) {
  const { inputTokens, cacheReadTokens, cacheWriteTokens } = by.model.totals;
  const input = inputTokens + cacheReadTokens + cacheWriteTokens;
  const hitRate = input ? (100 * cacheReadTokens) / input : 0;
  return h(
    "div.tiles",
    null,
    HEADLINE_PERIODS.map((period) =>
      periodTile(
        period,
        days.rows.filter((row) => row.key >= firstDayOf(period)),
        missing.length > 0,
      ),
    ),
    tile(
      "cache",
      `${t("cache")} · ${t(`period.${choice.period}`)}`,
      input ? [percent(hitRate), meter(hitRate, "working")] : "–",
      t("cache.of", { read: compact(cacheReadTokens), input: compact(input) }),
    ),
  );
}

/**
 * @param {(typeof HEADLINE_PERIODS)[number]} period
 * @param {ReportRow[]} days
 * @param {boolean} lacksRemote
 */
function periodTile(period, days, lacksRemote) {
  const sum = (/** @type {(day: ReportRow) => number} */ figure) => days.reduce((total, day) => total + figure(day), 0);
  const count = sum((day) => day.requestCount);
  const note = `${t("calls", { count, amount: whole(count) })} · ${t("tokens", { amount: compact(sum(totalTokens)) })}`;
  const unknown = { totalCost: 0, unpricedTokens: 0, outputIsFloor: lacksRemote };
  return tile(period, t(`period.${period}`), costOf(...days, unknown), note);
}

/**
 * @param {string} name
 * @param {string} title
 * @param {import("../core/dom.js").Child} figure
 * @param {string} note
 */
function tile(name, title, figure, note) {
  return h(
    "section.panel.tile",
    { "data-tile": name },
    h("h2", null, title),
    h("p.tile-figure.number", null, figure),
    h("p.faint", null, note),
  );
}

/** @param {Ingest} ingest */
export function historyProgress({ doneBytes, totalBytes }) {
  const done = totalBytes ? (100 * doneBytes) / totalBytes : 0;
  return h(
    "div.panel.history-progress",
    { role: "progressbar", "aria-label": t("history"), "aria-valuenow": Math.floor(done) },
    h("span", null, t("history")),
    meter(done, "waiting"),
    h("strong.number", null, percent(done)),
  );
}
