// One transcript as far as it has been loaded: a run of entries that can grow at either end.

import { redraw } from "../core/store.js";
import { getIfKnown, sessionPath } from "./catalog.js";
import { ElementCache } from "./element-cache.js";
import { Folds } from "./folds.js";
import { RepeatedRequest } from "./repeated-request.js";
import { TurnCosts } from "./turns.js";

/** @import { Page } from "./types.js" */

/**
 * A row, and how far below the top of the window it is.
 * @typedef {{ key: string, top: number }} Place
 */

/** @typedef {{ key: string, text: string }} Target A search hit: its entry, and the text that matched. */

// A session that is watched all day would otherwise fill the page without end.
const MOST_ENTRIES = 2000;
// Hints can be lost, and a deleted log sends none.
const RECHECK_MS = 5000;

export class LoadedTranscript {
  /** @type {"loading" | "ready" | "deleted" | "unknown"} */
  condition = "loading";
  /** @type {Page | null} All loaded pages as one. */
  page = null;
  /** @type {Place | null} Null while the reader is at the end. */
  place;
  /**
   * @type {(Place & { isForPause: boolean }) | null} While the reader is at the end, new entries push this row up no
   * further than this: it was opened to be read, or following is paused.
   */
  hold = null;
  /** @type {Target | null} */
  target = null;
  /** True from opening a hit until the reader moves. Its match is kept in view meanwhile, whatever else loads. */
  isAtTarget = false;
  rows = new ElementCache();
  #request = new RepeatedRequest(() => this.#step());
  #grown = false;
  #mustOpenTarget = false;
  #checkedAt = 0;
  #wants = { earlier: false, later: false };

  /**
   * @param {string} id
   * @param {Place | null} place
   * @param {Folds} folds
   */
  constructor(id, place = null, folds = new Folds(id)) {
    this.id = id;
    this.place = place;
    this.folds = folds;
    this.costs = new TurnCosts(id);
  }

  get error() {
    return this.#request.error;
  }

  markGrown() {
    this.#grown = true;
    this.#request.markStale();
  }

  /** @param {Place | null} place */
  moveTo(place) {
    this.place = place;
    this.hold = null;
    this.isAtTarget = false;
    const isLoaded = place ? this.page?.entries.some(({ key }) => key === place.key) : !this.page?.more;
    if (!isLoaded) this.#forget();
    this.markGrown();
  }

  /**
   * @param {Target} target
   * @param {number} top Where its row goes, if that leaves the match in view.
   */
  openAt(target, top) {
    this.moveTo({ key: target.key, top });
    this.target = target;
    this.isAtTarget = true;
    this.#mustOpenTarget = true;
  }

  /** @param {{ earlier: boolean, later: boolean }} near Which ends of what is loaded the reader is close to. */
  tend(near) {
    this.#wants = { earlier: near.earlier && !!this.page?.start, later: near.later && !!this.page?.more };
    this.#grown ||= Date.now() - this.#checkedAt > RECHECK_MS;
    if (this.#grown || this.#wants.earlier || this.#wants.later) this.#request.markStale();
    this.#request.runIfStale();
    if (this.page) this.costs.tend(this.page);
    if (this.page && this.#mustOpenTarget) this.#openTarget(this.page);
    this.folds.tend();
  }

  /** @param {Page} page What was searched for may be folded away, or cut off. */
  #openTarget(page) {
    this.#mustOpenTarget = false;
    const entry = page.entries.find(({ key }) => key === this.target?.key);
    if (entry) this.folds.openAt(entry, this.target?.text ?? "");
    else this.isAtTarget = false;
  }

  #forget() {
    this.page = null;
    this.condition = "loading";
    this.rows.clear();
  }

  async #step() {
    const { page, place } = this;
    const hasGrown = this.#grown;
    this.#grown = false;
    this.#checkedAt = Date.now();
    /** @type {Page | null} */
    let next = page;
    if (!page) next = await (place ? this.#around(place.key) : this.#fetch({}));
    else if (this.#wants.later || (hasGrown && !page.more)) next = await this.#extended(page);
    else if (this.#wants.earlier) next = join(await this.#fetch({ before: page.start }), page);
    // The reader may have jumped elsewhere meanwhile.
    if (this.page === page && (page || this.place === place)) this.#take(next);
  }

  /** @param {Page | null} page */
  #take(page) {
    if (page && !page.rewritten && !page.deleted) {
      this.page = page;
      this.condition = "ready";
      return;
    }
    this.#forget();
    this.folds = new Folds(this.id);
    this.place = null;
    this.hold = null;
    this.isAtTarget = false;
    if (page?.rewritten) this.markGrown();
    else this.condition = page ? "deleted" : "unknown";
    redraw();
  }

  /** @param {Page} page */
  async #extended(page) {
    const later = await this.#fetch({ after: page.end, mark: page.mark });
    if (later?.end === page.end && !later.rewritten && !later.deleted) return page;
    if (this.place || this.hold || !(later?.more || page.entries.length > MOST_ENTRIES)) return join(page, later);
    this.rows.clear();
    return this.#fetch({});
  }

  /** @param {string} key */
  async #around(key) {
    const offset = Number.parseInt(key, 10);
    return join(await this.#fetch({ before: offset }), await this.#fetch({ after: offset }));
  }

  /**
   * @param {Record<string, string | number>} where
   * @returns {Promise<Page | null>}
   */
  #fetch(where) {
    return getIfKnown(`${sessionPath(this.id)}/entries`, where);
  }
}

/**
 * If either says that the log is gone or has changed, that is the answer.
 * @param {Page | null} earlier
 * @param {Page | null} later
 * @returns {Page | null}
 */
function join(earlier, later) {
  if (!earlier || earlier.deleted) return earlier;
  if (!later || later.deleted) return later;
  const rewritten = later.rewritten || earlier.end !== later.start;
  const { start, turnAt } = earlier;
  return { ...later, entries: [...earlier.entries, ...later.entries], start, turnAt, rewritten };
}
