// What each loaded turn cost. A turn lasts from one prompt to the next.

import { get } from "../core/api.js";
import { sessionPath } from "./catalog.js";
import { RepeatedRequest } from "./repeated-request.js";

/** @import { Page, TurnCost } from "./types.js" */

const TURNS_PER_REQUEST = 150;

export class TurnCosts {
  /** @type {Map<string, TurnCost>} By the time of the turn's prompt. */
  byStart = new Map();
  /** @type {Page | null} */
  #page = null;
  #request = new RepeatedRequest(() => this.#load(), 300);
  #id;

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
  }

  markStale() {
    this.#request.markStale();
  }

  /** @param {Page} page */
  tend(page) {
    if (page !== this.#page) this.markStale();
    this.#page = page;
    this.#request.runIfStale();
  }

  async #load() {
    const { entries = [], turnAt = null, more = false } = this.#page ?? {};
    const prompts = entries.filter((entry) => entry.kind === "prompt").map((entry) => entry.at);
    const starts = [...new Set([turnAt, ...prompts].flatMap((at) => at ?? []))];
    const byStart = new Map();
    for (let first = 0; first < starts.length; first += TURNS_PER_REQUEST) {
      // One more is asked for than is used, because the last turn of a request has no end.
      const asked = starts.slice(first, first + TURNS_PER_REQUEST + 1);
      const query = asked.map((at) => `start=${Date.parse(at)}`).join("&");
      const costs = await get(`${sessionPath(this.#id)}/turns?${query}`);
      for (const [index, at] of asked.entries()) byStart.set(at, costs[index]);
    }
    if (more) byStart.delete(starts.at(-1));
    this.byStart = byStart;
  }
}
