// The whole of a request: a command, a tool's arguments, an edit, questions or a plan. All of it stays text.

import { h } from "../core/dom.js";
import { editRemarks, lineCounts } from "../core/edits.js";
import { whole } from "../core/format.js";
import { t } from "./messages.js";

/** @import { Candidate, FileDiff, Question, Request } from "../core/types.js" */

/** @type {Record<string, string>} */
const LINE_KINDS = { "+": "added", "-": "removed", "@": "gap" };
const BLANK_LINES = /(\n(?:[^\S\n]*\n){4,})/;

/**
 * @param {Request} request
 * @param {import("../core/dom.js").Child} [form] Takes the place of its questions.
 */
export function requestParts(request, form = null) {
  const { subagent, cut, changes } = request;
  return [
    subagent && h("p.request-asker", null, h("span.sub-badge", null, "SUB"), t("asker", { name: subagent })),
    // Above the text, where it is seen without scrolling.
    cut > 0 && note(t("cut", { count: cut, amount: whole(cut) })),
    form || subject(request),
    changes.map((change) => diff(change, request.tool)),
  ];
}

/** @param {string} text What the page cannot show or does not know. */
export function note(text) {
  return h("p.request-note", null, text);
}

/** @param {Request} request */
function subject({ kind, tool, text, certain, candidates, questions, changes }) {
  if (!certain && candidates.length > 1) {
    return [
      note(t("oneOf", { count: candidates.length })),
      h("ol.plain-list.request-candidates", null, candidates.map(candidate)),
    ];
  }
  if (text === null) return note(t("unwritten"));
  const doubt = !certain && kind === "permission" && note(t("likely"));
  if (questions.length) return questions.map(question);
  if (kind !== "permission") return h("p.request-prose", null, text);
  // A diff is headed by its path.
  const paths = changes.flatMap(({ path, movedTo }) => [path, movedTo ?? ""]);
  const isOnlyPaths = changes.length > 0 && paths.reduce((rest, path) => rest.replace(path, ""), text).trim() === "";
  const name = tool ?? candidates[0]?.tool ?? null;
  // The text of a call with arguments begins with its tool, which heads the block.
  const rest = text.startsWith(`${name} `) ? text.slice(`${name} `.length) : text;
  return [doubt, !isOnlyPaths && block(name, null, commandText(rest))];
}

/** @param {Candidate} each */
function candidate({ tool, text, subagent }) {
  return h("li", null, block(tool, subagent && t("bySubagent", { name: subagent }), commandText(text)));
}

/** @param {string} text A long run of blank lines is counted instead, or the text would seem to end there. */
function commandText(text) {
  const gap = (/** @type {string} */ run) =>
    h("span.request-gap", null, t("blankLines", { amount: whole(run.split("\n").length - 2) }));
  const parts = text.split(BLANK_LINES).map((part, index) => (index % 2 ? gap(part) : part));
  return h("pre.request-text", null, parts);
}

/** @param {Question} each */
function question(each) {
  const items = each.options.map((option) => h("li", null, optionText(option)));
  return h(
    "div.request-question",
    null,
    questionText(each),
    items.length > 0 && h("ol.plain-list.request-options", null, items),
  );
}

/** @param {Question} each */
export function questionText({ text, multiple }) {
  return h("p.request-prose", null, text, multiple && h("span.tag", null, t("multiple")));
}

/** @param {Question["options"][number]} option */
export function optionText({ label, description }) {
  return [h("strong", null, label), description && h("span", null, description)];
}

/**
 * @param {FileDiff} change
 * @param {string | null} tool
 */
function diff({ path, diff, movedTo, remarks }, tool) {
  const lines = diff.replace(/\n$/, "").split("\n");
  const count = (/** @type {string} */ sign) => lines.filter((line) => line.startsWith(sign)).length;
  const isUncounted = remarks.includes("uncounted");
  const sums = lineCounts({
    added: count("+"),
    removed: count("-"),
    addedIsUnsure: isUncounted,
    removedIsUnsure: isUncounted || remarks.includes("oldUnknown"),
  });
  const rows = lines.map((line) => h("span", { "data-kind": LINE_KINDS[line[0]] }, `${line}\n`));
  return block(
    tool,
    [h("code", null, path, movedTo && ` → ${movedTo}`), editRemarks(remarks), sums],
    diff && h("pre.request-diff", null, rows),
  );
}

/**
 * @param {string | null} tool
 * @param {import("../core/dom.js").Child} caption
 * @param {import("../core/dom.js").Child} body
 */
function block(tool, caption, body) {
  return h(
    "figure.request-block",
    null,
    (tool || caption) && h("figcaption", null, tool && h("strong", null, tool), caption),
    body,
  );
}
