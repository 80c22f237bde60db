// A report's rows as a table. A click on one narrows the whole view to it.

import { h } from "../core/dom.js";
import { compact, costOf, isLowerBound, joined, money, totalTokens, whole } from "../core/format.js";
import { icon } from "../core/icons.js";
import { href } from "../core/router.js";
import { redraw } from "../core/store.js";
import { choosing, hrefWith, isTime } from "./choice.js";
import { t } from "./messages.js";
import { monthOf, overlap, weekOf } from "./ranges.js";
import { focusScope } from "./toolbar.js";
import { datesText, rowName } from "./words.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Report, ReportRow, Usage } from "../core/types.js" */
/** @import { Choice, Grouping } from "./choice.js" */

/**
 * @typedef {object} Layout
 * @property {Choice} choice
 * @property {Grouping[]} groupings
 * @property {boolean} [isFull] With calls, a total and more rows.
 * @property {Report | null} [before] Of the period before, by the first grouping.
 */

const FIRST_ROWS = { brief: 6, full: 12, nested: 5 };
const FURTHER_ROWS = 50;

/** @type {Map<string, number>} By list, once the user has asked for more. */
const rowsShown = new Map();

/**
 * @param {Report} report
 * @param {Layout} layout
 */
export function reportTable(report, { choice, groupings, isFull = false, before = null }) {
  if (!report.rows.length)
    return h("p.faint", null, t(Object.keys(choice.filters).length ? "nothing.filtered" : "nothing"));
  const highest = report.rows.reduce((most, row) => Math.max(most, row.totalCost), 0);
  const earlier = new Map(before?.rows.map((row) => [row.key, row]));
  const headings = [
    h("th", { scope: "col" }, groupings.map((each) => t(`group.${each}`)).join(" › ")),
    isFull && h("th.wide-only", { scope: "col" }, t("column.calls")),
    h("th", { scope: "col" }, t("column.tokens")),
    before && h("th.wide-only", { scope: "col" }, t("column.before")),
    h("th", { scope: "col" }, t("column.cost")),
  ];

  /**
   * @param {Usage} usage
   * @param {Child} costBefore
   */
  const figures = (usage, costBefore) => [
    isFull && h("td.faint.number.wide-only", null, whole(usage.requestCount)),
    h("td.faint.number", null, compact(totalTokens(usage))),
    before && h("td.faint.number.wide-only", null, costBefore),
    h("td.number", null, costCell(usage)),
  ];

  /**
   * @param {ReportRow[]} rows
   * @param {ReportRow | null} parent
   * @returns {Child[]}
   */
  function lines(rows, parent) {
    const list = JSON.stringify([groupings, isFull, parent?.key]);
    const limit = rowsShown.get(list) ?? FIRST_ROWS[parent ? "nested" : isFull ? "full" : "brief"];
    // A line that offers one more row might as well be that row.
    const shown = rows.length > limit + 1 ? limit : rows.length;
    const grouping = groupings[parent ? 1 : 0];
    const level = parent ? "inner" : groupings.length > 1 && "outer";
    const line = (/** @type {ReportRow} */ row) => {
      const changes = { ...(parent && narrowing(groupings[0], parent, choice)), ...narrowing(grouping, row, choice) };
      const share = `${highest ? (100 * row.totalCost) / highest : 0}%`;
      const then = earlier.get(row.key);
      return [
        h(
          "tr",
          { key: JSON.stringify([parent?.key, row.key]), "data-level": level, style: { "--share": share } },
          h("td", null, nameCell(grouping, row, changes, choice)),
          figures(row, !parent && (then ? costOf(then) : "–")),
        ),
        !parent && row.rows && lines(row.rows, row),
      ];
    };
    const further = Math.min(FURTHER_ROWS, rows.length - shown);
    const onclick = () => {
      rowsShown.set(list, shown + further);
      redraw();
    };
    const words =
      further < rows.length - shown
        ? t("more.of", { count: further, left: whole(rows.length - shown) })
        : t("more", { count: further });
    const more = h("td", null, h("button.link-button", { type: "button", onclick }, words));
    return [
      rows.slice(0, shown).map(line),
      further > 0 && h("tr.more", { key: list, "data-level": parent && level }, more),
    ];
  }

  const total = [h("th", { scope: "row" }, t("total")), figures(report.totals, before && costOf(before.totals))];
  return h(
    "table.breakdown",
    null,
    h("thead", null, h("tr", null, headings)),
    h("tbody", null, lines(report.rows, null)),
    isFull && h("tfoot", null, h("tr", null, total)),
  );
}

/**
 * The changes to the address that leave only this row's calls. None if that is so already.
 * @param {Grouping} grouping
 * @param {ReportRow} row
 * @param {Choice} choice
 * @returns {Record<string, string>}
 */
function narrowing(grouping, { key }, { range, filters }) {
  if (!isTime(grouping)) return key && String(filters[grouping]) !== key ? { [grouping]: key } : {};
  const day = `${key}-01`.slice(0, 10);
  const days = grouping === "month" ? monthOf(day) : grouping === "week" ? weekOf(day) : { first: day, last: day };
  const narrower = overlap(range, days);
  return narrower.first === range.first && narrower.last === range.last ? {} : choosing(narrower);
}

/**
 * @param {Grouping} grouping
 * @param {ReportRow} row
 * @param {Record<string, string>} changes
 * @param {Choice} choice
 */
function nameCell(grouping, row, changes, choice) {
  const name = rowName(grouping, row);
  const title = Object.keys(changes).length
    ? h(
        "a.truncate.row-link",
        { href: hrefWith(changes), title: t("filters.add", { name }), onclick: focusScope },
        name,
      )
    : h("span.truncate", { title: name }, name);
  if (grouping !== "session") return h("div.breakdown-name", null, title);
  const facts = joined(
    row.startedAt && row.lastAt && datesText(row.startedAt, row.lastAt),
    row.project,
    row.branch,
    row.subagentCost > 0 && t("subagents", { cost: money(row.subagentCost, isLowerBound(row)) }),
  );
  const label = t("transcript", { name });
  return h(
    "div.breakdown-name",
    null,
    h("div", null, title, h("span.truncate.faint", null, facts)),
    row.id &&
      choice.ledger !== "team" &&
      h("a.icon-button", { href: href("sessions", row.id), title: label, "aria-label": label }, icon("sessions")),
  );
}

/** @param {Usage} usage */
function costCell(usage) {
  const isUnpriced = usage.unpricedTokens > 0 && !usage.totalCost;
  return isUnpriced ? h("span.tag", { "data-tone": "blocked" }, t("unpriced")) : costOf(usage);
}
