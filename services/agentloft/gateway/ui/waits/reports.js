// What the Waits view asks the gateway, and how often. Its period, day and project are in the URL.

import { errorText, get } from "../core/api.js";
import { href } from "../core/router.js";
import { redraw, state } from "../core/store.js";
import { dateOf, dayKey, daysAgo } from "../cost/calendar.js";

/**
 * @typedef {{ kind: "permission" | "question" | "plan" | "dialog", subjects: string[], certain: boolean }} Cause
 * @typedef {{ prompts: number, seconds: number, medianSeconds: number, longestSeconds: number,
 *   inferredPrompts: number, isFloor: boolean }} Waited
 * @typedef {{ span: { start: string }, recordedSince: string | null, totals: Waited, rows: (Waited & Cause)[],
 *   projects: (Waited & { project: string | null })[] }} WaitReport
 * @typedef {{ state: "working" | "blocked" | "idle", start: number, end: number, cause?: Cause,
 *   isFloor?: boolean }} Spell
 * @typedef {{ id: string, label: string, source: string, project: string | null, spells: Spell[] }} AgentDay
 * @typedef {{ start: string, end: string, agents: AgentDay[] }} Timeline
 */

export const PERIODS = /** @type {const} */ (["today", "week", "7d", "30d"]);
export const SINCE = { today: "today", week: "this week", "7d": "last 7 days", "30d": "last 30 days" };
const REFRESH_MS = 5000;

export function currentChoice() {
  const { query } = state.route;
  const day = query.get("day") ?? "";
  return {
    period: PERIODS.find((period) => period === query.get("period")) ?? "7d",
    day: dayKey(dateOf(day)) === day ? day : daysAgo(0),
    project: query.get("project") ?? "",
  };
}

/** @param {Partial<ReturnType<typeof currentChoice>>} changes */
export function hrefWith(changes) {
  return href("waits", null, { ...Object.fromEntries(state.route.query), ...changes });
}

/**
 * Keeps one route's answer current. It is asked on each drawing, so a hidden tab or another view asks nothing.
 * @template Answer
 */
export class Loader {
  /** @type {Answer | null} */
  answer = null;
  error = "";
  /** True while the answer is that of an earlier question. It stays, or the page would shrink and lose its place. */
  isBehind = false;
  #path;
  #asked = "";
  #dueAt = 0;

  /** @param {string} path */
  constructor(path) {
    this.#path = path;
  }

  /** @param {Record<string, string>} parameters */
  async loadIfDue(parameters) {
    const asked = JSON.stringify(parameters);
    if (asked === this.#asked && performance.now() < this.#dueAt) return;
    if (asked !== this.#asked) [this.isBehind, this.error] = [true, ""];
    [this.#asked, this.#dueAt] = [asked, Infinity];
    const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const outcome = await get(this.#path, { ...parameters, timezone }).then(
      (answer) => ({ answer, error: "" }),
      (error) => ({ answer: null, error: errorText(error) }),
    );
    if (asked !== this.#asked) return;
    Object.assign(this, outcome, { isBehind: false });
    this.#dueAt = performance.now() + REFRESH_MS;
    redraw();
  }
}
