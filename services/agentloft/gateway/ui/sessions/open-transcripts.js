// The transcripts that have been opened. The last few stay loaded; of the others, only what the reader did is kept.

import { remoteOf } from "../core/remotes.js";
import { onHint, watch } from "../core/store.js";
import { LoadedTranscript } from "./loaded-transcript.js";

/** @import { Folds } from "./folds.js" */
/** @import { Place } from "./loaded-transcript.js" */

const MOST_LOADED = 8;

export class OpenTranscripts {
  /** @type {Map<string, LoadedTranscript>} The one that was shown last comes last. */
  #loaded = new Map();
  /** @type {Map<string, { place: Place | null, folds: Folds }>} */
  #unloaded = new Map();

  constructor() {
    onHint("sessionAppended", ({ ids }) => {
      for (const id of ids) this.#loaded.get(id)?.markGrown();
    });
    onHint("ledgerChanged", () => {
      for (const transcript of this.#loaded.values()) transcript.costs.markStale();
    });
    onHint("connected", () => {
      for (const transcript of this.#loaded.values()) recheck(transcript);
    });
    // A remote's agents change with its ledger, and when its link comes back.
    watch(["remotes"], () => {
      for (const [id, transcript] of this.#loaded) if (remoteOf(id)) recheck(transcript);
    });
  }

  /** @param {string} id */
  open(id) {
    const kept = this.#unloaded.get(id);
    const transcript = this.#loaded.get(id) ?? new LoadedTranscript(id, kept?.place, kept?.folds);
    this.#loaded.delete(id);
    this.#loaded.set(id, transcript);
    for (const [oldest, { place, folds }] of this.#loaded) {
      if (this.#loaded.size <= MOST_LOADED) break;
      this.#unloaded.set(oldest, { place, folds });
      this.#loaded.delete(oldest);
    }
    transcript.markGrown();
    return transcript;
  }
}

/** @param {LoadedTranscript} transcript */
function recheck(transcript) {
  transcript.markGrown();
  transcript.costs.markStale();
}
