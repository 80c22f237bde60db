// Keeps the reader's place in the window while rows come and go above and below it.

import { state } from "../core/store.js";
import { noteBox, restoreBoxes, revealInBox } from "./boxes.js";

/** @import { LoadedTranscript } from "./loaded-transcript.js" */

const AT_END_PX = 2;
const ALMOST_AT_END_PX = 32;
const PRELOAD_PX = 1200;
/** The foot of the window, where the jump buttons float. */
const FOOT_PX = 64;
const MARGIN_PX = 8;
/** How far down the space below the bars a search hit opens. */
const HIT_HEIGHT = 0.25;

export class Viewport {
  /** @type {LoadedTranscript | null} The one whose rows are in the page. */
  #drawn = null;
  /** Where we left the window. Anywhere else is the reader's doing. */
  #leftAt = 0;
  #frame;

  /** @param {HTMLElement} frame Holds the rows, each with its entry's `data-key`. */
  constructor(frame) {
    this.#frame = frame;
    frame.addEventListener("scroll", (event) => this.#noteBox(event), { capture: true, passive: true });
    frame.addEventListener("click", (event) => this.#noteOpening(event), { capture: true });
  }

  /** Whether the last entry is out of sight. */
  get isAway() {
    const transcript = this.#drawn;
    if (!transcript?.page) return false;
    const { page, place, hold, isAtTarget } = transcript;
    if (page.more || !(hold || isAtTarget)) return page.more || !!place;
    const last = this.#rows().at(-1);
    return !!last && last.dataset.key !== hold?.key && last.getBoundingClientRect().bottom > innerHeight;
  }

  get hitTop() {
    const top = this.#barsBottom();
    return Math.round(top + (innerHeight - top) * HIT_HEIGHT);
  }

  release() {
    this.#drawn = null;
  }

  /** The search hit if it was just opened, or else the first row in view. */
  focusRow() {
    const top = this.#barsBottom();
    const row = this.#rows().find((each) =>
      this.#drawn?.isAtTarget ? "found" in each.dataset : each.getBoundingClientRect().bottom > top,
    );
    row?.setAttribute("tabindex", "-1");
    row?.focus({ preventScroll: true });
  }

  /** Call before the rows change. */
  notePlace() {
    const transcript = this.#drawn;
    if (!transcript?.page) return;
    const moved = scrollY - this.#leftAt;
    // The browser pulls the window up when the page gets shorter.
    const wasPulled = moved < 0 && distanceToEnd() <= AT_END_PX;
    if (moved && !wasPulled) {
      const isAtEnd = moved > 0 && !transcript.page.more && distanceToEnd() <= ALMOST_AT_END_PX;
      transcript.place = isAtEnd ? null : this.#topRow();
      transcript.hold = null;
      transcript.isAtTarget = false;
    }
    this.#leftAt = scrollY;
  }

  /**
   * Call after the rows have changed.
   * @param {LoadedTranscript | null} transcript
   * @param {Range | undefined} match In its search hit.
   */
  restorePlace(transcript, match) {
    this.#drawn = transcript;
    if (transcript?.page) {
      restoreBoxes(this.#frame, transcript.folds);
      if (!isPaused() && transcript.hold?.isForPause) transcript.hold = null;
      const anchor = transcript.place ?? transcript.hold;
      const row = anchor && this.#rowAt(anchor.key);
      const shift = row ? row.getBoundingClientRect().top - anchor.top : distanceToEnd();
      if (Math.abs(shift) >= 1) scrollBy(0, shift);
      if (transcript.isAtTarget) this.#reveal(transcript, match);
      else if (!transcript.page.more && distanceToEnd() <= AT_END_PX) transcript.place = null;
      if (isPaused() && !transcript.place && !transcript.hold?.isForPause) this.#holdStill(transcript);
    }
    this.#leftAt = scrollY;
    return { earlier: scrollY < PRELOAD_PX, later: distanceToEnd() < PRELOAD_PX };
  }

  /**
   * @param {LoadedTranscript} transcript
   * @param {Range | undefined} match
   */
  #reveal(transcript, match) {
    const row = this.#frame.querySelector("[data-found]");
    if (!row || !transcript.target) return;
    if (match) revealInBox(match, transcript.folds);
    const { top, bottom } = (match ?? row).getBoundingClientRect();
    const isHidden = top < this.#barsBottom() || (match ? bottom : top) > innerHeight - FOOT_PX;
    if (!isHidden) return;
    scrollBy(0, top - this.hitTop);
    transcript.place = { key: transcript.target.key, top: row.getBoundingClientRect().top };
  }

  /** @param {LoadedTranscript} transcript */
  #holdStill(transcript) {
    const row = this.#rows().at(-1);
    if (row) transcript.hold = { ...placeOf(row), isForPause: true };
  }

  /** @param {Event} event */
  #noteBox({ target }) {
    if (this.#drawn && target instanceof Element && noteBox(target, this.#drawn.folds)) this.#drawn.isAtTarget = false;
  }

  /** @param {Event} event Opening something at the end is not scrolling away, but it must stay in view. */
  #noteOpening({ target }) {
    const transcript = this.#drawn;
    const button = target instanceof Element ? target.closest("button") : null;
    const row = button?.closest("[data-key]");
    if (!transcript || !(row instanceof HTMLElement)) return;
    transcript.isAtTarget = false;
    if (transcript.place) return;
    const { key, top } = placeOf(row);
    if (isPaused()) transcript.hold = { key, top, isForPause: true };
    else if (button?.ariaExpanded === "true") transcript.hold = null;
    else transcript.hold = { key, top: Math.min(top, this.#barsBottom() + MARGIN_PX), isForPause: false };
  }

  #barsBottom() {
    return this.#frame.querySelector(".session-heading")?.getBoundingClientRect().bottom ?? 0;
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
    return rows.length ? placeOf(rows[low]) : null;
  }

  /** @param {string} key A row can merge into the one before it when an earlier page comes. */
  #rowAt(key) {
    const exact = this.#frame.querySelector(`[data-key="${CSS.escape(key)}"]`);
    return exact ?? this.#rows().findLast((row) => Number(row.dataset.key) <= Number(key));
  }
}

/** @param {HTMLElement} row */
function placeOf(row) {
  return { key: row.dataset.key ?? "", top: row.getBoundingClientRect().top };
}

function isPaused() {
  return !!state.status?.follow.paused;
}

function distanceToEnd() {
  const { scrollHeight, clientHeight } = document.documentElement;
  return scrollHeight - clientHeight - scrollY;
}
