import { errorText } from "./api.js";
import { h, render } from "./dom.js";
import { withCode } from "./inline-code.js";

const SHOWN_MS = 6000;
let timer = 0;

/**
 * Shows a failure that has no field to stand beside.
 * @param {unknown} error
 */
export function toastError(error) {
  const region = /** @type {HTMLElement} */ (document.getElementById("toast"));
  render(region, h("p.toast", null, withCode(errorText(error))));
  clearTimeout(timer);
  timer = setTimeout(() => render(region), SHOWN_MS);
}
