// What the Cost view asks the cost API, and how often.

import { errorText, get } from "../core/api.js";
import { redraw } from "../core/store.js";
import { addDays, daysAgo, daysFrom, firstOfMonth, today } from "./calendar.js";
import { currentChoice, isTime } from "./choice.js";
import { MOST_WEEKS } from "./forecast.js";
import { t } from "./messages.js";
import { datesBefore, datesOf, lastDaySoFar } from "./ranges.js";

/** @import { Query } from "../core/query.js" */
/** @import { Budget, Report, ReportRow } from "../core/types.js" */
/** @import { Choice, Grouping } from "./choice.js" */
/** @typedef {Awaited<ReturnType<typeof fetchReports>>} Reports */

const REFRESH_MS = 4000;
// No hint says when another machine has pushed to the hub, or a remote has read old logs.
const UNHINTED_REFRESH_MS = 30_000;
const CHART_DAYS = { fewest: 28, most: 93 };

/**
 * Where the routes of the chosen ledger begin.
 * @param {Choice} choice
 */
export function apiOf(choice) {
  return choice.ledger === "team" ? "/api/team" : "/api";
}

/** @param {Choice} choice The parameters that pick its calls. */
export function parametersOf({ filters: { machine, ...filters }, range }) {
  return {
    ...filters,
    agentId: machine,
    ...datesOf(range),
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

/** Keeps the reports current while they are on screen, asking once in a while however much changes. */
export class ReportLoader {
  /** @type {Reports | null} */
  #reports = null;
  #error = "";
  #asked = "";
  #isStale = false;
  #finishedAt = 0;
  /** @type {AbortController | null} */
  #pending = null;

  /** Another ledger's figures and budgets would be taken for this one's, so they are not given out. */
  get reports() {
    const ledgerOf = (/** @type {Choice} */ choice) => JSON.stringify([choice.ledger, choice.hub, choice.withRemotes]);
    return this.#reports && ledgerOf(this.#reports.choice) === ledgerOf(currentChoice()) ? this.#reports : null;
  }

  /** True while they are still those of an earlier choice. */
  get isBehind() {
    return JSON.stringify(this.#reports?.choice) !== JSON.stringify(currentChoice());
  }

  get error() {
    return this.#asked === JSON.stringify(currentChoice()) ? this.#error : "";
  }

  /** Gives back the browser's connections, of which a slow hub would hold some. */
  cancel() {
    if (!this.#pending) return;
    this.#pending.abort();
    this.#pending = null;
    this.#asked = "";
  }

  markStale() {
    this.#isStale = true;
  }

  /** Called on each drawing, so a hidden tab or another view asks nothing. */
  loadIfDue() {
    const choice = currentChoice();
    const rested = this.#pending ? 0 : Date.now() - this.#finishedAt;
    const isTeam = choice.ledger === "team";
    const isDue =
      (this.#isStale && (!isTeam || this.error) && rested > REFRESH_MS) ||
      ((isTeam || choice.withRemotes) && rested > UNHINTED_REFRESH_MS);
    if (JSON.stringify(choice) !== this.#asked || isDue) this.load();
  }

  async load() {
    const choice = currentChoice();
    if (this.#asked !== JSON.stringify(choice)) this.#error = "";
    this.#asked = JSON.stringify(choice);
    this.#isStale = false;
    this.#pending?.abort();
    const request = new AbortController();
    this.#pending = request;
    try {
      this.#reports = await fetchReports(choice, request.signal);
      this.#error = "";
    } catch (error) {
      if (request.signal.aborted) return;
      this.#error = errorText(error);
      this.#isStale = true;
      request.abort();
      if (JSON.stringify(this.#reports?.choice) !== this.#asked) this.#reports = null;
    }
    this.#pending = null;
    this.#finishedAt = Date.now();
    redraw();
  }
}

/**
 * @param {Choice} choice
 * @param {AbortSignal} signal
 */
async function fetchReports(choice, signal) {
  /** @type {Promise<any>} */
  let previous = Promise.resolve();
  /** @type {(route: string, parameters?: Query) => Promise<any>} */
  const ask = (route, parameters) => {
    const request = () => get(apiOf(choice) + route, parameters, signal);
    // A browser has six connections for all its tabs, so a hub, which may be slow, gets one at a time.
    previous = choice.ledger === "team" ? previous.then(request) : request();
    return previous;
  };
  const route = choice.withRemotes ? "/remotes/report" : "/stats/report";
  /** @type {Map<string, Promise<Report>>} */
  const asked = new Map();
  const chosen = parametersOf(choice);
  /** @type {(by: Grouping, split?: Grouping | "", calls?: Query) => Promise<Report>} */
  const report = (by, split = "", calls = chosen) => {
    const parameters = { ...calls, by, split };
    const key = JSON.stringify(parameters);
    const answer = asked.get(key) ?? ask(route, parameters).then((each) => prepared(each, [by, split]));
    asked.set(key, answer);
    return answer;
  };
  const recent = [daysAgo(7 * MOST_WEEKS), firstOfMonth(today())].sort()[0];
  const axis = chartAxis(choice.range);
  const earlier = datesBefore(choice.range);
  const [model, project, source, session, machine, table, days, chart, then, history, { budgets, readOnly }] =
    await Promise.all([
      report("model"),
      report("project"),
      report("source"),
      report("session"),
      report("machine"),
      report(choice.by, choice.split),
      report("day", "", { ...chosen, since: recent, until: "" }),
      report(axis.unit, choice.stack, { ...chosen, ...datesOf(axis) }),
      earlier &&
        report(isTime(choice.by) || choice.by === "session" ? "source" : choice.by, "", { ...chosen, ...earlier }),
      earlier && report("source", "", { until: earlier.since, timezone: chosen.timezone }),
      /** @type {Promise<{ budgets: Budget[], readOnly?: boolean }>} */ (ask("/budgets")),
    ]);
  const lacking = (await Promise.all(asked.values())).flatMap((each) => each.missing ?? []);
  const missing = [...new Map(lacking.map((each) => [each.name, each])).values()];
  // A period in which the ledger only began looks cheaper than it was.
  const before = then && { report: then, isWhole: Boolean(history?.rows.length) };
  const by = { model, project, source, session, machine };
  return { choice, by, table, days, axis, chart, before, missing, budgets, readOnly };
}

/** @param {import("./ranges.js").Range} range A short one is charted among the days before it. */
function chartAxis(range) {
  const last = lastDaySoFar(range);
  const isLong = !range.first || daysFrom(range.first, last) >= CHART_DAYS.most;
  const first = [range.first, addDays(last, 1 - CHART_DAYS.fewest)].sort()[0];
  return { unit: /** @type {"week" | "day"} */ (isLong ? "week" : "day"), first, last };
}

/**
 * The dearest or the newest first, sorted once since the view is drawn each second. A sum that lacks a machine is a lower bound.
 * @param {Report} report
 * @param {(Grouping | "")[]} groupings
 */
function prepared(report, groupings) {
  // It has answered as if most filters were not there.
  if (!report.span) throw new Error(t("olderHub"));
  const lacksMachine = Boolean(report.missing?.length);
  /** @type {(rows: ReportRow[], groupings: (Grouping | "")[], isSum: boolean) => void} */
  const prepare = (rows, [grouping, ...inner], isSum) => {
    if (!grouping) return;
    if (isTime(grouping)) rows.reverse();
    else rows.sort((a, b) => b.totalCost - a.totalCost);
    const isShared = isSum && grouping !== "session" && grouping !== "machine";
    for (const row of rows) {
      row.outputIsFloor ||= isShared;
      prepare(row.rows ?? [], inner, isShared);
    }
  };
  prepare(report.rows, groupings, lacksMachine);
  report.totals.outputIsFloor ||= lacksMachine;
  return report;
}
