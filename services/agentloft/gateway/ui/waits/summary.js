// How long agents stood blocked in the period: in all, by what they asked, and by project.

import { h } from "../core/dom.js";
import { dateText, joined, whole } from "../core/format.js";
import { withCode } from "../core/inline-code.js";
import { redraw } from "../core/store.js";
import { panel } from "../core/widgets.js";
import { t } from "./messages.js";
import { hrefWith } from "./reports.js";
import { causeName, timeSpent } from "./words.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Waited, WaitReport } from "./reports.js" */

const FIRST_ROWS = 6;
const FIGURES = /** @type {const} */ (["prompts", "median", "longest", "waited"]);
/** @type {Set<string>} The tables that show all their rows. */
const unfolded = new Set();

/**
 * @param {WaitReport} report
 * @param {boolean} isBehind
 */
export function summary(report, isBehind) {
  const busy = { "aria-busy": isBehind };
  const { totals, rows, projects } = report;
  const headline = totals.prompts
    ? t("headline", { time: timeSpent(totals.seconds, totals.isFloor), count: totals.prompts })
    : t("none");
  const projectName = (/** @type {(typeof projects)[number]} */ { project }) =>
    project ? h("a.truncate", { href: hrefWith({ project }), title: project }, project) : t("noProject");
  return [
    h("div.waits-headline", busy, h("h2", null, headline), h("p.faint", null, withCode(notes(report)))),
    totals.prompts > 0 &&
      h("div.waits-tables", busy, table("causes", rows, causeName), table("projects", projects, projectName)),
  ];
}

/** @param {WaitReport} report */
function notes({ span: { start }, recordedSince, totals }) {
  const isPartial = recordedSince && Date.parse(recordedSince) > Date.parse(start);
  return joined(
    t("span", { start: dateText(new Date(start), "full") }),
    isPartial && t("recordedSince", { start: dateText(new Date(recordedSince), "full") }),
    t("watched"),
    totals.isFloor && t("floor"),
    totals.inferredPrompts > 0 && t("inferred", { count: totals.inferredPrompts }),
  );
}

/**
 * @template {Waited} Row
 * @param {"causes" | "projects"} name
 * @param {Row[]} rows The longest first.
 * @param {(row: Row) => Child} nameOf
 */
function table(name, rows, nameOf) {
  const isWhole = unfolded.has(name);
  const onclick = () => {
    if (!unfolded.delete(name)) unfolded.add(name);
    redraw();
  };
  const line = (/** @type {Row} */ row) => {
    const share = `${(100 * row.seconds) / (rows[0].seconds || 1)}%`;
    const times = [row.medianSeconds, row.longestSeconds, row.seconds].map((each) => timeSpent(each, row.isFloor));
    return h(
      "tr",
      "project" in row ? { key: row.project } : null,
      h("td", null, h("div.waits-name", { style: { "--share": share } }, nameOf(row))),
      [whole(row.prompts), ...times].map((text, index) => h("td.number", { class: `waits-${FIGURES[index]}` }, text)),
    );
  };
  const headings = FIGURES.map((figure) => h("th", { scope: "col", class: `waits-${figure}` }, t(figure)));
  return panel(
    `waits-${name}`,
    t(name),
    rows.length > FIRST_ROWS &&
      h("button.link-button", { type: "button", onclick }, isWhole ? t("fewer") : t("all", { count: rows.length })),
    h(
      "table.waits-table",
      null,
      h("thead", null, h("tr", null, h("th", { scope: "col" }, t(`${name}.name`)), headings)),
      h("tbody", null, (isWhole ? rows : rows.slice(0, FIRST_ROWS)).map(line)),
    ),
  );
}
