// What the reader has opened in a transcript. Its contents are fetched only then.

import { ApiError, errorText, get } from "../core/api.js";
import { redraw, state } from "../core/store.js";
import { sessionPath } from "./catalog.js";

/** @import { Entry, Part } from "./types.js" */

/** In characters. Beyond the last, an entry can be downloaded. */
const CUTS = [8000, 64_000, 512_000];
const RETRY_MS = 2000;

export class Folds {
  /** Rises with each change. */
  version = 0;
  /** @type {Map<string, { left: number, top: number }>} How far each box with a scroll of its own is scrolled. */
  scrolls = new Map();
  /** @type {Set<string>} */
  #open = new Set();
  /** @type {Map<string, { parts: Part[], step: number }>} */
  #contents = new Map();
  /** @type {Set<string>} */
  #ended = new Set();
  /** @type {Map<string, { limit: number, find?: string }>} The last request for each entry. */
  #asked = new Map();
  /** @type {Map<string, { text: string, step: number, retryAt: number }>} */
  #failures = new Map();
  #id;

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
  }

  /** @param {string} key */
  isOpen(key) {
    return this.#open.has(key);
  }

  /**
   * It opens once its contents are here, so that the page moves only once.
   * @param {string} key
   * @param {string[]} needed The entries that it shows.
   */
  async toggle(key, needed) {
    if (!this.#open.delete(key)) {
      await Promise.all(needed.filter((each) => !this.#contents.has(each)).map((each) => this.#load(each, 0)));
      this.#open.add(key);
    }
    this.#changed();
  }

  /**
   * Loads the stretch of an entry that holds a text, and opens it if it is folded.
   * @param {Entry} entry
   * @param {string} text
   */
  async openAt({ key, kind }, text) {
    await this.#load(key, Math.max(1, this.#nextStep(key) - 1), text);
    if (kind === "tool") this.#open.add(key);
    this.#changed();
  }

  /** Asks again for what could not be loaded. */
  tend() {
    for (const [key, failure] of this.#failures) {
      if (failure.retryAt > Date.now() || state.connection === "signedOut") continue;
      failure.retryAt = Infinity;
      this.#load(key, failure.step).then(() => this.#changed());
    }
  }

  /** @param {string} key */
  failure(key) {
    return this.#failures.get(key)?.text;
  }

  /** @param {string} key */
  loaded(key) {
    return this.#contents.get(key)?.parts;
  }

  /** @param {string} key Fetched if need be, as for a result that comes while its call is open. */
  parts(key) {
    if (!this.#asked.has(key)) this.#load(key, 0).then(() => this.#changed());
    return this.loaded(key) ?? [];
  }

  /**
   * A call that was loaded before its result is loaded again.
   * @param {string} key
   */
  noteEnded(key) {
    if (!this.#ended.has(key) && this.#asked.has(key))
      this.#load(key, this.#nextStep(key) - 1).then(() => this.#changed());
    this.#ended.add(key);
  }

  /** @param {string} key */
  canShowMore(key) {
    return this.#nextStep(key) < CUTS.length;
  }

  /** @param {string} key */
  async showMore(key) {
    await this.#load(key, Math.min(this.#nextStep(key), CUTS.length - 1));
    this.#changed();
  }

  /** @param {string} key It was opened at a match, far from its start. */
  async showStart(key) {
    await this.#load(key, this.#nextStep(key) - 1, "");
    this.#changed();
  }

  /** @param {string} key */
  downloadPath(key) {
    return `${this.#path(key)}/text`;
  }

  /** @param {string} key */
  #nextStep(key) {
    return (this.#contents.get(key)?.step ?? 0) + 1;
  }

  /** @param {string} key */
  #path(key) {
    return `${sessionPath(this.#id)}/entries/${encodeURIComponent(key)}`;
  }

  /**
   * @param {string} key
   * @param {number} step
   * @param {string} [find]
   */
  async #load(key, step, find = this.#asked.get(key)?.find) {
    const question = { limit: CUTS[step], find };
    this.#asked.set(key, question);
    try {
      const parts = await get(this.#path(key), question);
      if (this.#asked.get(key) !== question) return;
      this.#contents.set(key, { parts, step });
      this.#failures.delete(key);
    } catch (error) {
      if (this.#asked.get(key) !== question) return;
      const isFinal = error instanceof ApiError && [400, 404, 422].includes(error.status);
      this.#failures.set(key, { text: errorText(error), step, retryAt: isFinal ? Infinity : Date.now() + RETRY_MS });
    }
  }

  #changed() {
    this.version += 1;
    redraw();
  }
}
