// Prose, code and diffs. They come as a tree, of which only known tags and attributes reach the page.

import { h } from "../core/dom.js";
import { editRemarks } from "../core/edits.js";
import { whole } from "../core/format.js";
import { withCode } from "../core/inline-code.js";
import { downloading } from "../core/widgets.js";
import { t } from "./messages.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Folds } from "./folds.js" */
/** @import { Markup, Part } from "./types.js" */

const TAGS = new Set("p br hr em strong s code pre blockquote ul ol li thead tbody tr th td span".split(" "));
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

/**
 * @param {Part[]} parts
 * @param {string} key Of their entry.
 * @param {Folds} folds
 */
export function partViews(parts, key, folds) {
  const failure = folds.failure(key);
  const views = parts.map((part) =>
    h(
      "div.part",
      { "data-part": part.kind },
      part.title && h("p.part-title", null, part.title, editRemarks(part.remarks)),
      part.skipped > 0 && h("p.part-cut", null, t("skipped", { amount: whole(part.skipped) }), startButton(key, folds)),
      partBody(part),
      part.cut > 0 && h("p.part-cut", null, t("cut", { amount: whole(part.cut) }), moreControls(key, folds)),
    ),
  );
  return [views, failure && h("p.part-failure.problem", { role: "alert" }, withCode(failure))];
}

/** @param {Part} part */
export function partBody({ kind, body }) {
  if (kind === "diff" && !body.length) return h("p.part-cut.no-lines", null, t("noLines"));
  if (kind === "markdown") return h("div.prose", null, body.map(markup));
  if (kind === "text") return h("p.verbatim", null, body.map(markup));
  return h("pre", { tabindex: 0 }, body.some(Boolean) ? body.map(markup) : h("span.faint", null, t("noOutput")));
}

/**
 * @param {string} key
 * @param {Folds} folds
 */
function startButton(key, folds) {
  return h("button.link-button", { type: "button", onclick: () => folds.showStart(key) }, t("showStart"));
}

/**
 * @param {string} key
 * @param {Folds} folds
 */
function moreControls(key, folds) {
  return [
    folds.canShowMore(key) &&
      h("button.link-button", { type: "button", onclick: () => folds.showMore(key) }, t("showMore")),
    h("a", downloading(folds.downloadPath(key)), t("downloadAll")),
  ];
}

/**
 * @param {Markup} node
 * @returns {Child}
 */
function markup(node) {
  if (typeof node === "string") return node;
  const [tag, { href, title, start, class: kind }, ...rest] = node;
  const children = rest.map(markup);
  if (tag === "a" && SAFE_LINK.test(href)) {
    return h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, children);
  }
  if (tag === "table") return h("div.table-frame", { tabindex: 0 }, h("table", null, children));
  // A reply's headings rank below the session's own.
  if (/^h[1-6]$/.test(tag)) return h("h3", { "data-rank": tag[1] }, children);
  const tabindex = tag === "pre" ? 0 : null;
  return h(TAGS.has(tag) ? tag : "span", { "data-kind": kind, title, start, tabindex }, children);
}
