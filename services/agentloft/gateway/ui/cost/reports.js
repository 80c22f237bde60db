// What the Cost view asks the cost API, and how often.

import { errorText, get } from "../core/api.js";
import { href } from "../core/router.js";
import { redraw, state } from "../core/store.js";
import { daysAgo, daysSinceMonday } from "./calendar.js";

/** @import { Budget, Report } from "../core/types.js" */

/**
 * @typedef {object} Choice What the URL asks for.
 * @property {(typeof PERIODS)[number]} period
 * @property {(typeof SPLITS)[number]} split
 * @property {string} machine Empty for the whole ledger.
 * @property {"team" | ""} ledger The hub's, or this machine's.
 */

/** @typedef {Awaited<ReturnType<typeof fetchReports>>} Reports */

export const PERIODS = /** @type {const} */ (["today", "week", "month", "30d", "all"]);
export const SPLITS = /** @type {const} */ (["model", "project", "source", "machine"]);
const REFRESH_MS = 4000;
// No hint says when another machine has pushed to the hub.
const TEAM_REFRESH_MS = 30_000;

/** @returns {Choice} */
export function currentChoice() {
  const { query } = state.route;
  return {
    period: PERIODS.find((period) => period === query.get("period")) ?? "30d",
    split: SPLITS.find((split) => split === query.get("split")) ?? "model",
    machine: query.get("machine") ?? "",
    ledger: query.get("ledger") === "team" ? "team" : "",
  };
}

/**
 * Where the routes of the chosen ledger begin.
 * @param {Choice} choice
 */
export function apiOf(choice) {
  return choice.ledger === "team" ? "/api/team" : "/api";
}

/** @param {Partial<Choice>} changes */
export function hrefWith(changes) {
  return href("cost", null, { ...Object.fromEntries(state.route.query), ...changes });
}

/** @param {Choice["period"]} period */
export function firstDayOf(period) {
  const days = { today: 0, week: daysSinceMonday(), month: new Date().getDate() - 1, "30d": 29 };
  return period === "all" ? "" : daysAgo(days[period]);
}

/** Keeps the reports current while they are on screen, asking once in a while however much changes. */
export class ReportLoader {
  /** @type {Reports | null} */
  reports = null;
  error = "";
  #asked = "";
  #isStale = false;
  #finishedAt = 0;
  /** @type {AbortController | null} */
  #pending = null;

  markStale() {
    this.#isStale = true;
  }

  /** Called on each drawing, so a hidden tab or another view asks nothing. */
  loadIfDue() {
    const choice = currentChoice();
    const rested = this.#pending ? 0 : Date.now() - this.#finishedAt;
    const isDue =
      choice.ledger === "team" && !this.error ? rested > TEAM_REFRESH_MS : this.#isStale && rested > REFRESH_MS;
    if (JSON.stringify(choice) !== this.#asked || isDue) this.load();
  }

  async load() {
    const choice = currentChoice();
    this.#asked = JSON.stringify(choice);
    this.#isStale = false;
    this.#pending?.abort();
    const request = new AbortController();
    this.#pending = request;
    try {
      this.reports = await fetchReports(choice, request.signal);
      this.error = "";
    } catch (error) {
      if (request.signal.aborted) return;
      this.error = errorText(error);
      this.#isStale = true;
      // Figures for another machine or period would be taken for this one's.
      if (JSON.stringify(this.reports?.choice) !== this.#asked) this.reports = null;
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
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const since = firstDayOf(choice.period);
  /** @type {(parameters: Record<string, string>) => Promise<Report>} */
  const report = (parameters) =>
    get(`${apiOf(choice)}/stats/report`, { agentId: choice.machine, since, timezone, ...parameters }, signal);
  // A short period is charted among the last 30 days, which also hold today, this week and this month.
  const recentSince = [firstDayOf("30d"), firstDayOf("month")].sort()[0];
  const [days, weeks, model, project, source, session, machine, { budgets }] = await Promise.all([
    report({ by: "day", split: choice.split, since: recentSince }),
    choice.period === "all" ? report({ by: "week", split: choice.split }) : null,
    report({ by: "model" }),
    report({ by: "project" }),
    report({ by: "source" }),
    report({ by: "session" }),
    report({ by: "machine", agentId: "" }),
    /** @type {Promise<{ budgets: Budget[] }>} */ (get(`${apiOf(choice)}/budgets`, {}, signal)),
  ]);
  return { choice, recentSince, days, weeks, by: { model, project, source, session, machine }, budgets };
}
