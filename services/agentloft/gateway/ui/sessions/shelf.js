// The transcripts that have been opened. The last few stay loaded; of the others, only the reader's place is kept.

import { onHint } from "../core/store.js";
import { Reading } from "./reading.js";

/** @import { Place } from "./reading.js" */

const MOST_LOADED = 8;

export class Shelf {
  /** @type {Map<string, Reading>} The one that was shown last comes last. */
  #loaded = new Map();
  /** @type {Map<string, Place | null>} */
  #places = new Map();

  constructor() {
    onHint("sessionAppended", ({ ids }) => {
      for (const id of ids) this.#loaded.get(id)?.markGrown();
    });
    onHint("ledgerChanged", () => {
      for (const reading of this.#loaded.values()) reading.costs.markStale();
    });
    onHint("connected", () => {
      for (const reading of this.#loaded.values()) {
        reading.markGrown();
        reading.costs.markStale();
      }
    });
  }

  /** @param {string} id */
  open(id) {
    const reading = this.#loaded.get(id) ?? new Reading(id, this.#places.get(id) ?? null);
    this.#loaded.delete(id);
    this.#loaded.set(id, reading);
    for (const [oldest, { place }] of this.#loaded) {
      if (this.#loaded.size <= MOST_LOADED) break;
      this.#places.set(oldest, place);
      this.#loaded.delete(oldest);
    }
    reading.markGrown();
    return reading;
  }
}
