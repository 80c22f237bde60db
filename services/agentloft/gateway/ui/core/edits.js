// What is said of an edit beside its lines. `core/edits.py` defines the remarks.

import { h } from "./dom.js";
import { whole } from "./format.js";
import { t } from "./messages.js";

/** @typedef {{ added: number, removed: number, addedIsUnsure: boolean, removedIsUnsure: boolean }} LineCounts */

/** @param {string[] | undefined} remarks */
export function editRemarks(remarks = []) {
  const words = remarks.map((remark) => t.optional(`edit.${remark}`) ?? remark).join(" · ");
  return words && h("span.edit-remarks", { "data-failed": remarks.includes("failed") }, words);
}

/** @param {LineCounts} counts */
export function lineCounts({ added, removed, addedIsUnsure, removedIsUnsure }) {
  return h(
    "span.line-counts.number",
    null,
    h("span", { "data-tone": "working" }, countText("+", added, addedIsUnsure)),
    " ",
    h("span", { "data-tone": "error" }, countText("−", removed, removedIsUnsure)),
  );
}

/**
 * @param {string} sign
 * @param {number} count
 * @param {boolean} isUnsure
 */
function countText(sign, count, isUnsure) {
  return `${sign}${isUnsure && !count ? "" : whole(count)}${isUnsure ? "?" : ""}`;
}
