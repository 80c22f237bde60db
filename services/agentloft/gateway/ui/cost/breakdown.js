// Where the money went: the report that the user groups and downloads, and a brief table for each usual question.

import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { withQuery } from "../core/query.js";
import { href, navigate } from "../core/router.js";
import { downloading, panel, select } from "../core/widgets.js";
import { today } from "./calendar.js";
import { currentChoice, groupingsOf, hrefWith, isTime } from "./choice.js";
import { t } from "./messages.js";
import { lastDaySoFar } from "./ranges.js";
import { parametersOf } from "./reports.js";
import { reportTable } from "./table.js";
import { NO_CLIENT } from "./words.js";

/** @import { Choice } from "./choice.js" */
/** @import { Reports } from "./reports.js" */

const LONGEST_IN_FILE_NAME = 60;

/** @param {Reports} reports */
export function reportPanel(reports) {
  const { choice, table, before } = reports;
  const groupings = choice.split ? [choice.by, choice.split] : [choice.by];
  // A day or a session has no like in the period before.
  const isComparable = !isTime(choice.by) && choice.by !== "session" && before?.isWhole;
  return panel(
    "cost-report",
    t("report"),
    reportTools(currentChoice()),
    groupings.includes("client") && clientAdvice(reports),
    h(
      "div",
      { class: `by-${choice.by}` },
      reportTable(table, { choice, groupings, isFull: true, before: isComparable ? before.report : null }),
    ),
  );
}

/** @param {Reports} reports */
export function breakdowns({ by, choice }) {
  const groupings = /** @type {const} */ (["model", "project", "source", "machine", "session"]).filter(
    (each) => each !== choice.by && by[each].rows.length > (each === "machine" || each in choice.filters ? 1 : 0),
  );
  return h(
    "div.breakdowns",
    null,
    groupings.map((each) =>
      panel(`by-${each}`, t(`by.${each}`), null, reportTable(by[each], { choice, groupings: [each] })),
    ),
  );
}

/** @param {Choice} choice */
function reportTools(choice) {
  const { by, split, ledger, withRemotes } = choice;
  const options = groupingsOf(ledger).map((each) => [each, t(`group.${each}`)]);
  /** @type {(name: "by" | "split", choices: string[][]) => import("../core/dom.js").Child} */
  const picker = (name, choices) => {
    const onchange = (/** @type {{ target: HTMLSelectElement }} */ event) =>
      navigate(hrefWith({ by, split, [name]: event.target.value }));
    return h("label", null, t(`report.${name}`), select({ name, onchange }, choice[name], choices));
  };
  const asked = { ...parametersOf(choice), by, split, ledger: withRemotes ? "remotes" : ledger };
  return h(
    "div.report-tools",
    null,
    picker("by", options),
    picker("split", [["", t("report.noSplit")], ...options.filter(([each]) => each !== by)]),
    h(
      "a.button",
      downloading(withQuery("/api/report.csv", asked), fileName(choice)),
      icon("download"),
      t("report.csv"),
    ),
  );
}

/** @param {Choice} choice The file cannot say whose calls and which days it holds, so its name does. */
function fileName({ filters, range, by, split }) {
  const whose = [...Object.values(filters).flat().join(" ")].slice(0, LONGEST_IN_FILE_NAME).join("");
  const last = range.first > today() ? range.last : lastDaySoFar(range);
  const words = [whose || "usage", range.first, last && "to", last, "by", by, split];
  return `${words
    .join(" ")
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join("-")}.csv`;
}

/** @param {Reports} reports */
function clientAdvice({ choice, table }) {
  if (choice.ledger === "team") return h("p.faint", null, t("clients.onHub"));
  const link = h("a", { href: href("settings", "clients") }, t("clients.settings"));
  if (!choice.hasClients) return h("p.client-advice", null, t("clients.none"), " ", link);
  const rows = choice.by === "client" ? table.rows : table.rows.flatMap((row) => row.rows ?? []);
  return rows.some((row) => row.key === NO_CLIENT) && h("p.faint", null, t("clients.some"), " ", link);
}
