// Whether the sidebar is open where it is a drawer. Open, it is a step in the browser's history, so Back closes it.

import { redraw } from "../core/store.js";

/** As in `sidebar.css`. */
const NARROW = matchMedia("(width <= 760px), (height <= 480px)");

export class Drawer {
  isOpen = !!history.state?.drawer;

  constructor() {
    addEventListener("popstate", () => this.#show(!!history.state?.drawer));
    NARROW.addEventListener("change", redraw);
  }

  /** A window that has grown wide shows the sidebar beside the transcript. */
  get isCovering() {
    return this.isOpen && NARROW.matches;
  }

  open() {
    if (this.isOpen || !NARROW.matches) return;
    history.pushState({ ...history.state, drawer: true }, "");
    this.#show(true);
  }

  close() {
    if (this.isOpen) history.back();
    this.#show(false);
  }

  /** @param {string} address It takes the drawer's step, so that Back leads to what was being read. */
  leaveFor(address) {
    if (this.isOpen) location.replace(address);
    else location.assign(address);
  }

  /** @param {boolean} isOpen */
  #show(isOpen) {
    this.isOpen = isOpen;
    redraw();
  }
}
