// Which sessions have gone on since this browser last showed their end.

/** @import { Session } from "./types.js" */

const STORAGE_KEY = "agentloft.read";
const MOST_MARKS = 1000;

export class ReadMarks {
  /** Changes whenever an answer of `isUnread` may have. */
  version = 0;
  /** All that is older counts as read, so that a first visit does not mark the whole history. */
  #since = Date.now();
  /** @type {Map<string, number>} Oldest first. */
  #marks = new Map();

  constructor() {
    this.#load();
    this.#save();
    addEventListener("storage", (event) => event.key === STORAGE_KEY && this.#load());
  }

  /** @param {Session} session */
  isUnread({ id, lastAt }) {
    return lastAt !== null && Date.parse(lastAt) > (this.#marks.get(id) ?? this.#since);
  }

  /**
   * @param {string} id
   * @param {number} until
   */
  markRead(id, until) {
    if (until <= (this.#marks.get(id) ?? this.#since)) return;
    this.#marks.delete(id);
    this.#marks.set(id, until);
    for (const [oldest, at] of this.#marks) {
      if (this.#marks.size <= MOST_MARKS) break;
      this.#since = Math.max(this.#since, at);
      this.#marks.delete(oldest);
    }
    this.version += 1;
    this.#save();
  }

  #load() {
    try {
      const { since, marks } = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "");
      this.#marks = new Map(marks);
      this.#since = Number(since) || this.#since;
      this.version += 1;
    } catch {
      // Nothing usable is stored yet.
    }
  }

  #save() {
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify({ since: this.#since, marks: [...this.#marks] }));
    } catch {
      // With storage blocked or full, the marks last until the page is closed.
    }
  }
}
