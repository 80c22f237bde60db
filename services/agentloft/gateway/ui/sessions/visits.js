// Where the reader was at each step of the browser's history, so that Back and Forward return there.

/** @import { Place } from "./loaded-transcript.js" */

/** @typedef {{ id: string, place: Place | null, isAtTarget: boolean }} Visit */

export class Visits {
  /** @type {Map<number, Visit>} A reload forgets them, so that the address alone says where to open. */
  #visits = new Map();
  #step = 0;

  /** Call when the route has changed. Gives where the reader left this step, unless it is a new one. */
  arrive() {
    this.#step = history.state?.step ?? Math.random();
    history.replaceState({ ...history.state, step: this.#step }, "");
    return this.#visits.get(this.#step);
  }

  /** @param {Visit} visit */
  note({ id, place, isAtTarget }) {
    this.#visits.set(this.#step, { id, place, isAtTarget });
  }
}
