// What the reader has opened in a transcript. Its contents are fetched only then.

import { get } from "../core/api.js";
import { redraw } from "../core/store.js";
import { toastError } from "../core/toast.js";
import { sessionPath } from "./catalog.js";

/** @import { Part } from "./types.js" */

/** In characters. Beyond the last, an entry can be downloaded. */
const CUTS = [8000, 64_000, 512_000];

export class Folds {
  /** Rises with each change. */
  version = 0;
  /** True from when the reader changes a row's height until that is drawn. */
  justMoved = false;
  /** @type {Set<string>} */
  #open = new Set();
  /** @type {Map<string, { parts: Part[], step: number }>} */
  #contents = new Map();
  /** @type {Set<string>} */
  #asked = new Set();
  /** @type {Set<string>} */
  #ended = new Set();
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
    this.#changed(true);
  }

  /** @param {string} key */
  loaded(key) {
    return this.#contents.get(key)?.parts;
  }

  /** @param {string} key Fetched if need be, as for a result that comes while its call is open. */
  parts(key) {
    if (!this.#asked.has(key)) this.#load(key, 0).then(() => this.#changed(false));
    return this.loaded(key) ?? [];
  }

  /**
   * A call that was loaded before its result is loaded again.
   * @param {string} key
   */
  noteEnded(key) {
    if (!this.#ended.has(key) && this.#asked.has(key))
      this.#load(key, this.#nextStep(key) - 1).then(() => this.#changed(false));
    this.#ended.add(key);
  }

  /** @param {string} key */
  canShowMore(key) {
    return this.#nextStep(key) < CUTS.length;
  }

  /** @param {string} key */
  async showMore(key) {
    await this.#load(key, Math.min(this.#nextStep(key), CUTS.length - 1));
    this.#changed(true);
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
   */
  async #load(key, step) {
    this.#asked.add(key);
    try {
      this.#contents.set(key, { parts: await get(this.#path(key), { limit: CUTS[step] }), step });
    } catch (error) {
      toastError(error);
    }
  }

  /** @param {boolean} byReader */
  #changed(byReader) {
    this.version += 1;
    this.justMoved ||= byReader;
    redraw();
  }
}
