// The sidebar, which is a drawer on a narrow screen.

import { build, h, render } from "../core/dom.js";
import { sourceName } from "../core/format.js";
import { ownAgents } from "../core/remotes.js";
import { redraw } from "../core/store.js";
import { iconButton, select } from "../core/widgets.js";
import { Drawer } from "./drawer.js";
import { followPanel } from "./following.js";
import { Listing } from "./listing.js";
import { t } from "./messages.js";
import { Search } from "./search.js";

/** @import { Catalog } from "./catalog.js" */
/** @import { Filter, Session } from "./types.js" */
/** @import { ReadMarks } from "./unread.js" */

/** Only so that a key that is held down does not ask at each repeat. */
const TYPING_PAUSE_MS = 40;
const PRELOAD_PX = 800;

export class Sidebar {
  drawer = new Drawer();
  /** @type {Search | null} */
  #search = null;
  /** @type {Search | null} It stays until the next has something to show, so that typing does not flicker. */
  #shownSearch = null;
  #scroller = build(
    h("nav.session-list", { onscroll: () => this.#noteScroll(), onclick: this.#followLink.bind(this) }),
  );
  #scrollTop = 0;
  #typing = 0;
  /** @type {string | null} */
  #revealed = null;
  #catalog;
  #listing;
  #reopen;

  /**
   * @param {Catalog} catalog
   * @param {ReadMarks} marks
   * @param {() => void} reopen Called for a link to the address that is already open.
   */
  constructor(catalog, marks, reopen) {
    this.#reopen = reopen;
    this.#catalog = catalog;
    this.#listing = new Listing(catalog, marks);
  }

  focusSearch() {
    this.drawer.open();
    requestAnimationFrame(() => document.getElementById("session-search")?.focus());
  }

  /** An element forgets its scroll position while it is out of the document. */
  restoreScroll() {
    this.#scroller.scrollTop = this.#scrollTop;
  }

  /** @param {string | null} shown */
  describe(shown) {
    const narrow = (/** @type {Session | null} */ within) => this.#find(this.#search?.text ?? "", within);
    this.#scroller.ariaLabel = t("sessions");
    if (this.#shownSearch !== this.#search && !this.#search?.isPending) {
      this.#shownSearch = this.#search;
      this.#scroller.scrollTop = 0;
    }
    render(this.#scroller, this.#shownSearch?.describe(narrow), !this.#shownSearch && this.#listing.describe(shown));
    const close = () => this.drawer.close();
    return [
      h(
        "aside.sidebar",
        { "data-open": this.drawer.isOpen },
        h(
          "div.side-tools",
          null,
          this.#searchField(),
          iconButton("close", t("close"), { onclick: close }),
          this.#filters(),
        ),
        this.#scroller,
        followPanel(),
      ),
      h("div.scrim", { onclick: close }),
    ];
  }

  /** Call once it is drawn. */
  tend() {
    this.#catalog.history.tend(!this.#search && this.#isNearEnd());
    if (this.#search?.isOutdated) this.#find(this.#search.text, this.#search.within);
    else this.#search?.tend(this.#isNearEnd());
  }

  /** @param {string | null} shown Scrolled to once, so that the reader can scroll away from it. */
  reveal(shown) {
    const link = shown === this.#revealed ? null : this.#scroller.querySelector('[aria-current="page"]');
    if (!link) return;
    this.#revealed = shown;
    const [list, item] = [this.#scroller.getBoundingClientRect(), link.getBoundingClientRect()];
    // One that peeps in may just have been clicked, so it moves no further than it must.
    const isOutOfSight = item.bottom < list.top || item.top > list.bottom;
    this.#scroller.scrollTop += isOutOfSight
      ? item.top - list.top - list.height / 3
      : Math.min(0, item.top - list.top) + Math.max(0, item.bottom - list.bottom);
  }

  #isNearEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
    return scrollHeight - scrollTop - clientHeight < PRELOAD_PX;
  }

  #noteScroll() {
    this.#scrollTop = this.#scroller.scrollTop;
    this.tend();
  }

  /** @param {MouseEvent} event */
  #followLink(event) {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (link.hash === location.hash) {
      this.drawer.close();
      this.#reopen();
    } else this.drawer.leaveFor(link.href);
  }

  #searchField() {
    /** @typedef {{ target: HTMLInputElement, isComposing?: boolean, key?: string }} Typing */
    const oninput = (/** @type {Typing} */ { target, isComposing }) => {
      clearTimeout(this.#typing);
      const text = target.value.trim();
      // The letters that spell a Chinese word in an input method are not what is searched for.
      if (isComposing || text === (this.#search?.text ?? "")) return;
      this.#typing = setTimeout(() => this.#find(text, null), TYPING_PAUSE_MS);
    };
    const onkeydown = (/** @type {Typing} */ { target, isComposing, key }) => {
      if (key !== "Enter" || isComposing) return;
      clearTimeout(this.#typing);
      const text = target.value.trim();
      this.#find(text, text === this.#search?.text ? this.#search.within : null);
    };
    const words = { placeholder: t("search"), "aria-label": t("search"), "aria-keyshortcuts": "/" };
    // A phone's keyboard would correct a command, and compose each word that it has suggestions for.
    const asTyped = { autocomplete: "off", autocorrect: "off", autocapitalize: "off", spellcheck: "false" };
    const listeners = { oninput, oncompositionend: oninput, onkeydown };
    return h("input.field", {
      id: "session-search",
      type: "search",
      maxlength: 200,
      ...words,
      ...asTyped,
      ...listeners,
    });
  }

  #filters() {
    const { list, filter } = this.#catalog.history;
    const { sources = [], projects = [] } = list ?? this.#catalog.choices ?? {};

    /**
     * @param {keyof Filter} name
     * @param {string[]} known
     * @param {(value: string) => string} label
     */
    const chooser = (name, known, label) => {
      const live = ownAgents().map((agent) => agent[name] ?? "");
      const values = [...new Set([...known, ...live, filter[name]])].filter(Boolean);
      const onchange = (/** @type {{ target: HTMLSelectElement }} */ { target }) => {
        this.#catalog.filterBy({ [name]: target.value });
        this.#find(this.#search?.text ?? "", null);
      };
      const choices = [["", t(`filter.${name}.all`)], ...values.map((value) => [value, label(value)])];
      return select({ "aria-label": t(`filter.${name}`), onchange }, filter[name], choices);
    };
    return h("div.side-filters", null, chooser("source", sources, sourceName), chooser("project", projects, String));
  }

  /**
   * @param {string} text
   * @param {Session | null} within
   */
  #find(text, within) {
    this.#search?.abandon();
    this.#search = text ? new Search(text, this.#catalog.history.filter, within) : null;
    this.#search?.tend(true);
    redraw();
  }
}
