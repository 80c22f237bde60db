import { build, h, render } from "../core/dom.js";
import { state } from "../core/store.js";

/** @import { Child } from "../core/dom.js" */

/** Elements that are drawn again only when something they show has changed, so that long lists stay cheap. */
export class ElementCache {
  /** @type {Map<string, { element: HTMLElement, inputs: unknown[] }>} */
  #kept = new Map();

  /**
   * @param {string} key
   * @param {string} tag
   * @param {unknown[]} inputs Compared by identity.
   * @param {() => Child} describe
   */
  element(key, tag, inputs, describe) {
    const kept = this.#kept.get(key) ?? { element: build(h(tag)), inputs: [] };
    const now = [state.language, ...inputs];
    if (now.length !== kept.inputs.length || now.some((input, index) => input !== kept.inputs[index])) {
      render(kept.element, describe());
      this.#kept.set(key, { element: kept.element, inputs: now });
    }
    return kept.element;
  }

  clear() {
    this.#kept.clear();
  }
}
