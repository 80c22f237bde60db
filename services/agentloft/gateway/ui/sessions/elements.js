// Small elements that a transcript and the list of changed files both show.

import { h } from "../core/dom.js";
import { clockTime } from "../core/format.js";
import { icon } from "../core/icons.js";
import { withCode } from "../core/inline-code.js";

/** @param {{ at?: string | null }} dated */
export function timeOf({ at }) {
  return at && h("time.number", { datetime: at, title: new Date(at).toLocaleString() }, clockTime(at));
}

/** @param {string} text */
export function errorNotice(text) {
  return h("div.notice", { "data-tone": "error", role: "alert" }, icon("error"), h("p", null, withCode(text)));
}
