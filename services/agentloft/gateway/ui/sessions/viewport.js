// Keeps the reader's place in the window while rows come and go above and below it.

/** @import { LoadedTranscript } from "./loaded-transcript.js" */

const AT_END_PX = 2;
const ALMOST_AT_END_PX = 32;
const PRELOAD_PX = 1200;

export class Viewport {
  /** @type {LoadedTranscript | null} The one whose rows are in the page. */
  #drawn = null;
  /** Where we left the window. Anywhere else is the reader's doing. */
  #leftAt = 0;
  #frame;

  /** @param {HTMLElement} frame Holds the rows, each with its entry's `data-key`. */
  constructor(frame) {
    this.#frame = frame;
  }

  release() {
    this.#drawn = null;
  }

  /** Call before the rows change. */
  notePlace() {
    const transcript = this.#drawn;
    if (!transcript?.page) return;
    const moved = scrollY - this.#leftAt;
    if (moved || transcript.folds.justMoved) {
      const reach = moved > 0 ? ALMOST_AT_END_PX : AT_END_PX;
      const isAtEnd = !transcript.folds.justMoved && !transcript.page.more && distanceToEnd() <= reach;
      transcript.place = isAtEnd ? null : this.#topRow();
    }
    transcript.folds.justMoved = false;
    this.#leftAt = scrollY;
  }

  /**
   * Call after the rows have changed.
   * @param {LoadedTranscript | null} transcript
   */
  restorePlace(transcript) {
    this.#drawn = transcript;
    if (transcript?.page) {
      const { place, page } = transcript;
      const row = place && this.#rowAt(place.key);
      const shift = row ? row.getBoundingClientRect().top - place.top : distanceToEnd();
      if (Math.abs(shift) >= 1) scrollBy(0, shift);
      if (!page.more && distanceToEnd() <= AT_END_PX) transcript.place = null;
    }
    this.#leftAt = scrollY;
    return { earlier: scrollY < PRELOAD_PX, later: distanceToEnd() < PRELOAD_PX };
  }

  #rows() {
    return /** @type {HTMLElement[]} */ ([...this.#frame.querySelectorAll("[data-key]")]);
  }

  #topRow() {
    const rows = this.#rows();
    let [low, high] = [0, rows.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (rows[middle].getBoundingClientRect().bottom > 0) high = middle;
      else low = middle + 1;
    }
    return rows.length ? { key: rows[low].dataset.key ?? "", top: rows[low].getBoundingClientRect().top } : null;
  }

  /** @param {string} key A row can merge into the one before it when an earlier page comes. */
  #rowAt(key) {
    const exact = this.#frame.querySelector(`[data-key="${CSS.escape(key)}"]`);
    return exact ?? this.#rows().findLast((row) => Number(row.dataset.key) <= Number(key));
  }
}

function distanceToEnd() {
  const { scrollHeight, clientHeight } = document.documentElement;
  return scrollHeight - clientHeight - scrollY;
}
