// What has been loaded of one session's changed files, or of one file's edits.

import { get } from "../core/api.js";
import { sessionPath } from "./catalog.js";
import { RepeatedRequest } from "./repeated-request.js";

/** @import { ChangedFile, ChangedFiles, FileEdit, FileEdits } from "./types.js" */

const REST_MS = 300;
// Hints can be lost.
const RECHECK_MS = 5000;
const EDITS_AT_ONCE = 25;

export class LoadedChanges {
  /** @type {ChangedFiles | null} */
  list = null;
  /** @type {Map<string, { edits: FileEdit[], wanted: number, listed: ChangedFile }>} By path. */
  #files = new Map();
  /** @type {string | null} */
  #openPath = null;
  #request = new RepeatedRequest(() => this.#load(), REST_MS);
  #checkedAt = 0;

  /** @param {string} id */
  constructor(id) {
    this.id = id;
  }

  get error() {
    return this.#request.error;
  }

  markStale() {
    this.#request.markStale();
  }

  /** @param {string | null} openPath */
  tend(openPath) {
    if (openPath !== this.#openPath || Date.now() - this.#checkedAt > RECHECK_MS) {
      this.#openPath = openPath;
      this.#checkedAt = Date.now();
      this.markStale();
    }
    this.#request.runIfStale();
  }

  /** @param {string} path */
  editsOf(path) {
    return this.#files.get(path)?.edits;
  }

  /** @param {string} path */
  showMore(path) {
    const file = this.#files.get(path);
    if (file) file.wanted = file.edits.length + EDITS_AT_ONCE;
    this.markStale();
  }

  async #load() {
    const list = /** @type {ChangedFiles} */ (await this.#ask(""));
    // An answer that is no news draws nothing again.
    if (JSON.stringify(list) !== JSON.stringify(this.list)) this.list = list;
    const listed = list.files.find(({ path }) => path === this.#openPath);
    if (!listed) return;
    const { path } = listed;
    const known = this.#files.get(path);
    const isSame = JSON.stringify(listed) === JSON.stringify(known?.listed);
    // Whoever has them all gets the new ones too.
    const hadAll = known && known.edits.length >= known.listed.edits;
    const wanted = hadAll ? known.edits.length + EDITS_AT_ONCE : (known?.wanted ?? EDITS_AT_ONCE);
    // A subagent's edit may be found after later ones, so a changed file is read from its first.
    const edits = known && isSame ? [...known.edits] : [];
    while (edits.length < Math.min(wanted, listed.edits)) {
      const page = /** @type {FileEdits} */ (await this.#ask("/diffs", { path, start: edits.length }));
      if (!page.edits.length) break;
      edits.push(...page.edits.slice(0, wanted - edits.length));
    }
    if (!isSame || edits.length !== known?.edits.length) {
      this.#files.set(path, { edits, wanted, listed });
    }
  }

  /**
   * @param {string} below
   * @param {Record<string, string | number>} [query]
   */
  async #ask(below, query) {
    /** @type {{ cursor: number | null }} */
    let answer = { cursor: null };
    do answer = await get(`${sessionPath(this.id)}/changes${below}`, { ...query, cursor: answer.cursor });
    while (answer.cursor !== null);
    return answer;
  }
}
