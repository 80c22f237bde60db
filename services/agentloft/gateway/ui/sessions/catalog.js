// What is known about sessions: the history, a page at a time, and the details of those that are looked at.

import { ApiError, get } from "../core/api.js";
import { remoteOf } from "../core/remotes.js";
import { onHint, watch } from "../core/store.js";
import { RepeatedRequest } from "./repeated-request.js";

/** @import { Detail, Filter, Session, SessionList } from "./types.js" */

const PAGE = 100;
const LARGEST_PAGE = 500;
const REST_MS = 1000;

/** @param {string} id */
export function sessionPath(id) {
  return `/api/sessions/${encodeURIComponent(id)}`;
}

export class History {
  /** @type {SessionList | null} */
  list = null;
  #newest = new RepeatedRequest(() => this.#loadNewest(), 2 * REST_MS);
  #older = new RepeatedRequest(() => this.#loadOlder());

  /** @param {Filter} filter */
  constructor(filter) {
    this.filter = filter;
  }

  get error() {
    return this.#newest.error ?? this.#older.error;
  }

  markStale() {
    this.#newest.markStale();
  }

  /** @param {boolean} wantsOlder */
  tend(wantsOlder) {
    this.#newest.runIfStale();
    if (wantsOlder && this.list?.cursor) this.#older.runIfStale();
  }

  async #loadNewest() {
    const limit = Math.min(LARGEST_PAGE, Math.max(PAGE, this.list?.sessions.length ?? 0));
    /** @type {SessionList} */
    const fresh = await get("/api/sessions", { ...this.filter, limit });
    const { sessions = [], cursor = null } = this.list ?? {};
    const seam = sessions.findIndex((session) => session.id === fresh.sessions.at(-1)?.id);
    // The older pages have a gap where a remote was missing.
    const isOfSameMachines = missingNames(fresh) === missingNames(this.list);
    const older = seam < 0 || !isOfSameMachines ? [] : sessions.slice(seam + 1);
    this.list = older.length ? { ...fresh, sessions: merged(fresh.sessions, older), cursor } : fresh;
  }

  async #loadOlder() {
    const cursor = this.list?.cursor;
    /** @type {SessionList} */
    const page = await get("/api/sessions", { ...this.filter, cursor, limit: PAGE });
    if (this.list && this.list.cursor === cursor) {
      const known = new Map([...this.list.missing, ...page.missing].map((each) => [each.name, each]));
      this.list = { ...page, sessions: merged(this.list.sessions, page.sessions), missing: [...known.values()] };
    }
    this.#older.markStale();
  }
}

/** @param {SessionList | null} list */
function missingNames(list) {
  return list?.missing.map(({ name }) => name).join();
}

/**
 * @param {Session[]} newer
 * @param {Session[]} older
 */
function merged(newer, older) {
  const listed = new Set(newer.map((session) => session.id));
  return [...newer, ...older.filter((session) => !listed.has(session.id))];
}

export class Catalog {
  history = new History({ source: "", project: "" });
  /** @type {SessionList | null} Keeps the filters' choices in place while a new list loads. */
  choices = null;
  /** @type {Map<string, { detail: Detail | null, request: RepeatedRequest }>} */
  #details = new Map();

  constructor() {
    onHint("connected", () => this.#markStale());
    onHint("ledgerChanged", () => this.#markStale());
    onHint("sessionAppended", ({ ids }) => {
      this.history.markStale();
      for (const id of ids) this.markStale(id);
    });
    watch(["ingest", "remotes"], () => this.history.markStale());
    watch(["remotes"], () => {
      for (const id of this.#details.keys()) if (remoteOf(id)) this.markStale(id);
    });
  }

  /** @param {Partial<Filter>} change */
  filterBy(change) {
    const { filter, list } = this.history;
    this.history = new History({ ...filter, ...change });
    this.choices = list ?? this.choices;
    this.history.markStale();
  }

  /**
   * Null until it has come, and for a session that has no log yet.
   * @param {string} id
   */
  detail(id) {
    const slot = this.#details.get(id) ?? this.#newSlot(id);
    slot.request.runIfStale();
    return slot.detail;
  }

  /** @param {string} id */
  markStale(id) {
    this.#details.get(id)?.request.markStale();
  }

  /** @param {string} id */
  #newSlot(id) {
    const load = async () => {
      slot.detail = await getIfKnown(sessionPath(id));
    };
    /** @type {{ detail: Detail | null, request: RepeatedRequest }} */
    const slot = { detail: null, request: new RepeatedRequest(load, REST_MS) };
    this.#details.set(id, slot);
    return slot;
  }

  #markStale() {
    this.history.markStale();
    for (const { request } of this.#details.values()) request.markStale();
  }
}

/**
 * Null for a session that is not known, such as one that has no log yet.
 * @param {string} path
 * @param {import("../core/query.js").Query} [query]
 */
export function getIfKnown(path, query = {}) {
  return get(path, { ...query, optional: true }).catch((error) => {
    // Its remote may be unknown too.
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });
}
