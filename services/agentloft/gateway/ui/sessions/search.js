// A search and its hits. The server reads for a moment at a time, so it is asked on while more are wanted.

import { missingNotes } from "../agents/remotes.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { clockTime, joined, sourceName, whole } from "../core/format.js";
import { withCode } from "../core/inline-code.js";
import { withRemote } from "../core/remotes.js";
import { href } from "../core/router.js";
import { redraw, state } from "../core/store.js";
import { t } from "./messages.js";
import { RepeatedRequest } from "./repeated-request.js";
import { titleText } from "./words.js";

/** @import { Missing } from "../core/types.js" */
/** @import { Filter, Findings, Hit, Session, SessionHits } from "./types.js" */

/** After this long with nothing to show, it says that it is searching. */
const PATIENCE_MS = 400;

export class Search {
  /** @type {Map<string, SessionHits>} */
  #found = new Map();
  /** @type {Map<string, Missing>} A remote that fails is not asked on. */
  #missing = new Map();
  /** @type {Findings | null} */
  #last = null;
  #request = new RepeatedRequest(() => this.#goOn());
  #abandoned = new AbortController();
  #isSlow = false;
  #isEarly = false;
  #filter;

  /**
   * @param {string} text
   * @param {Filter} filter
   * @param {Session | null} within
   */
  constructor(text, filter, within) {
    this.text = text;
    this.within = within;
    this.#filter = filter;
    setTimeout(() => {
      this.#isSlow = true;
      redraw();
    }, PATIENCE_MS);
  }

  /** Whether it has nothing to show yet. */
  get isPending() {
    return !(this.#found.size || this.#isDone || this.#request.error || this.#isSlow);
  }

  /** Only the sessions that have been read are searched, and the rest have come since. */
  get isOutdated() {
    return this.#isEarly && !state.ingest?.loading;
  }

  abandon() {
    this.#abandoned.abort();
  }

  get #isDone() {
    return this.#last?.cursor === null;
  }

  /** @param {boolean} wantsMore */
  tend(wantsMore) {
    if (state.ingest?.loading) this.#isEarly = true;
    if (!this.#isDone && (wantsMore || !this.#found.size)) this.#request.runIfStale();
  }

  async #goOn() {
    const question = { q: this.text, ...this.#filter, session: this.within?.id, cursor: this.#last?.cursor };
    /** @type {Findings} */
    const findings = await get("/api/search", question, this.#abandoned.signal);
    for (const { session, hits, more } of findings.found) {
      this.#found.set(session.id, { session, hits: [...(this.#found.get(session.id)?.hits ?? []), ...hits], more });
    }
    for (const each of findings.missing) this.#missing.set(each.name, each);
    this.#last = findings;
    this.#request.markStale();
  }

  /** @param {(session: Session | null) => void} narrow */
  describe(narrow) {
    const error = this.#abandoned.signal.aborted ? null : this.#request.error;
    return [
      this.within &&
        h(
          "p.side-note",
          null,
          h("button.link-button", { type: "button", onclick: () => narrow(null) }, t("search.all")),
        ),
      missingNotes([...this.#missing.values()], "side-note"),
      [...this.#found.values()].map((found) => this.#group(found, narrow)),
      h("p.side-note", { role: "status", class: error && "problem" }, error ? withCode(error) : this.#progress()),
    ];
  }

  #progress() {
    const { searched = 0, total = 0 } = this.#last ?? {};
    if (this.#isDone && this.#isEarly) return t("history.loading");
    if (this.#isDone) return t(this.#found.size ? "search.done" : "search.none");
    return total ? t("search.progress", { searched: whole(searched), total: whole(total) }) : t("search.busy");
  }

  /**
   * @param {SessionHits} found
   * @param {(session: Session) => void} narrow
   */
  #group({ session, hits, more }, narrow) {
    return h(
      "section.hit-group",
      { key: session.id },
      h("h2.truncate", null, withRemote(session.id, titleText(session))),
      h("p.session-facts.truncate", null, joined(sourceName(session.source), session.project, session.shortId)),
      hits.map((hit) => this.#link(session, hit)),
      more && h("button.link-button", { type: "button", onclick: () => narrow(session) }, t("search.more")),
    );
  }

  /**
   * @param {Session} session
   * @param {Hit} hit
   */
  #link({ id }, { key, kind, at, before, match, after }) {
    const isCurrent = state.route.id === id && state.route.query.get("at") === key;
    return h(
      "a.hit",
      { href: href("sessions", id, { at: key, q: match }), "aria-current": isCurrent && "page" },
      h("span.hit-text", null, before, h("mark", null, match), after),
      h("span.session-facts", null, joined(t(`hit.${kind}`), at && clockTime(at))),
    );
  }
}
