import { errorText } from "../core/api.js";
import { redraw, state } from "../core/store.js";

const RETRY_MS = 2000;

/** A request that is repeated when its answer has gone stale: one at a time, and only while something draws it. */
export class RepeatedRequest {
  /** @type {string | null} */
  error = null;
  #stale = true;
  #busy = false;
  #task;
  #restMs;

  /**
   * @param {() => Promise<unknown>} task
   * @param {number} [restMs] The pause after each run.
   */
  constructor(task, restMs = 0) {
    this.#task = task;
    this.#restMs = restMs;
  }

  markStale() {
    this.#stale = true;
    redraw();
  }

  async runIfStale() {
    if (!this.#stale || this.#busy || state.connection === "signedOut") return;
    this.#stale = false;
    this.#busy = true;
    try {
      await this.#task();
      this.error = null;
    } catch (error) {
      this.error = errorText(error);
      this.#stale = true;
    }
    const rest = this.error ? RETRY_MS : this.#restMs;
    redraw();
    if (rest) await new Promise((resolve) => setTimeout(resolve, rest));
    this.#busy = false;
    if (this.#stale) redraw();
  }
}
