// The rows of a transcript.

import { h } from "../core/dom.js";
import { editRemarks } from "../core/edits.js";
import { clockTime, duration, joined, knownCost } from "../core/format.js";
import { icon } from "../core/icons.js";
import { href } from "../core/router.js";
import { timeOf } from "./elements.js";
import { t } from "./messages.js";
import { partViews } from "./parts.js";
import { turnsOf } from "./rows.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Agent } from "../core/types.js" */
/** @import { Folds } from "./folds.js" */
/** @import { LoadedTranscript } from "./loaded-transcript.js" */
/** @import { Row, Turn } from "./rows.js" */
/** @import { Entry, Page, TurnCost } from "./types.js" */

const SLOW_CALL_MS = 2000;

/**
 * @param {LoadedTranscript} transcript
 * @param {Page} page
 * @param {Agent | undefined} agent
 * @param {string | null} folder
 */
export function conversation(transcript, page, agent, folder) {
  const { folds, costs, rows } = transcript;
  const target = transcript.target?.key;
  // The log names a subagent only when it ends, but the live agent has it from its launch.
  const running = new Map(agent?.subagents.map(({ toolId, id }) => [toolId, id ?? undefined]));

  /** @param {Row} row */
  function rowElement(row) {
    const { entry, result, notes } = row;
    const child = row.child ?? running.get(entry.toolId ?? "");
    const opened = folds.isOpen(entry.key) ? folds.version : folds.loaded(entry.key);
    const inputs = [entry, result, child, notes?.length, opened, folds.failure(entry.key), folder];
    const element = rows.element(entry.key, `div.entry.entry-${entry.kind}`, inputs, () =>
      rowContent({ ...row, child, entry: withShortPath(entry, folder) }, folds),
    );
    element.dataset.key = entry.key;
    element.toggleAttribute("data-found", entry.key === target);
    return element;
  }

  const inputs = [page, folds, folds.version, costs.byStart, target, folder, [...running].join()];
  return rows.element("all", "div.conversation", inputs, () =>
    turnsOf(page).map((turn) => [turn.rows.map(rowElement), turnFooter(turn, costs.byStart.get(turn.start ?? ""))]),
  );
}

/**
 * @param {Entry} entry
 * @param {string | null} folder
 */
function withShortPath(entry, folder) {
  const { kind, activity, text = "" } = entry;
  const isInside = folder && kind === "tool" && activity?.kind !== "run" && text.startsWith(`${folder}/`);
  return isInside ? { ...entry, text: text.slice(folder.length + 1) } : entry;
}

/**
 * @param {Row} row
 * @param {Folds} folds
 * @returns {Child}
 */
function rowContent(row, folds) {
  const { entry } = row;
  const said = () => partViews(folds.loaded(entry.key) ?? (entry.part ? [entry.part] : []), entry.key, folds);
  switch (entry.kind) {
    case "prompt":
      return [h("p.prompt-heading", null, h("strong", null, t("prompt")), timeOf(entry)), said()];
    case "reply":
      return said();
    case "thought":
      return textFold(entry, entry.key, t("thought"), folds);
    case "note":
      return noteFold(row.notes ?? [], folds);
    case "tool":
      return toolFold(row, folds);
    case "subagent":
      return h(
        "div.fold-line",
        null,
        h("span.fold-toggle", null, foldLabel(t("subagent"), entry.text)),
        childLink(row),
      );
    case "result":
      return textFold(entry, entry.key, t("output"), folds);
    case "fork":
      return forkLine(entry);
    case "stop":
      return stop(entry);
    default:
      return h("p.divider", null, joined(t("compaction"), entry.at && clockTime(entry.at)));
  }
}

/**
 * @param {Row} row
 * @param {Folds} folds
 */
function toolFold(row, folds) {
  const { entry, result } = row;
  const kind = entry.activity?.kind ?? "tool";
  const verb = t.optional(`verb.${kind}`) ?? t("verb.tool");
  const took = Date.parse(result?.at ?? "") - Date.parse(entry.at ?? "");
  const label = [
    foldLabel(verb, entry.text || entry.tool),
    editRemarks(entry.remarks),
    result?.failed && failedTag(),
    took >= SLOW_CALL_MS && h("span.faint.number", null, duration(took)),
  ];
  // What an edit really did is logged only when it ends.
  if (result && (kind === "edit" || kind === "run")) folds.noteEnded(entry.key);
  const contents = () => [
    partViews(folds.parts(entry.key), entry.key, folds),
    h(
      "div.tool-result",
      { "data-failed": result?.failed },
      h("p.part-title", null, joined(t(result ? "result" : "noResult"), entry.tool)),
      result && partViews(folds.parts(result.key), result.key, folds),
    ),
  ];
  const needed = result ? [entry.key, result.key] : [entry.key];
  return fold(folds, entry.key, needed, label, contents, childLink(row));
}

/**
 * @param {Entry[]} notes
 * @param {Folds} folds
 */
function noteFold(notes, folds) {
  const [first] = notes;
  const label = h("span.truncate", null, t("notes", { count: notes.length }));
  if (notes.length === 1) {
    return fold(folds, first.key, [first.key], label, () => partViews(folds.parts(first.key), first.key, folds));
  }
  return fold(folds, first.key, [], label, () => notes.map((note) => textFold(note, `note ${note.key}`, "", folds)));
}

/**
 * @param {Entry} entry
 * @param {string} name
 * @param {string} verb
 * @param {Folds} folds
 */
function textFold({ key, text, failed }, name, verb, folds) {
  const label = [foldLabel(verb, text), failed && failedTag()];
  return fold(folds, name, [key], label, () => partViews(folds.parts(key), key, folds));
}

function failedTag() {
  return h("span.tag", { "data-tone": "error" }, t("failed"));
}

/**
 * @param {Folds} folds
 * @param {string} name
 * @param {string[]} needed
 * @param {Child} label
 * @param {() => Child} contents
 * @param {Child} [aside]
 */
function fold(folds, name, needed, label, contents, aside) {
  const isOpen = folds.isOpen(name);
  const onclick = () => folds.toggle(name, needed);
  return [
    h(
      "div.fold-line",
      null,
      h("button.fold-toggle", { type: "button", "aria-expanded": isOpen, onclick }, icon("right"), label),
      aside,
    ),
    isOpen && h("div.fold-body", null, contents()),
  ];
}

/**
 * @param {string} verb
 * @param {string | undefined} text
 */
function foldLabel(verb, text) {
  return [verb && h("span.fold-verb", null, verb), h("span.fold-text.truncate", null, text)];
}

/** @param {Row} row */
function childLink({ child }) {
  return child && h("a.child-link", { href: href("sessions", child) }, t("openSubagent"));
}

/** @param {Entry} entry */
function forkLine({ failed, child }) {
  const origin = h("a", { href: href("sessions", child) }, t("fork.origin"));
  return h("p.divider", null, failed ? t("fork.missing") : h("span", null, t("fork"), " ", origin));
}

/** @param {Entry} entry */
function stop(entry) {
  const { outcome = "error", text } = entry;
  if (outcome === "interrupted") return h("p.divider", null, t("stop.interrupted"));
  return h(
    "div.notice",
    { "data-tone": outcome },
    icon(outcome),
    h("p", null, h("strong", null, t(`stop.${outcome}`)), " ", text),
    timeOf(entry),
  );
}

/**
 * @param {Turn} turn
 * @param {TurnCost | undefined} spent
 */
function turnFooter({ start, lastAt }, spent) {
  // A compaction has a cost, but no request that was logged.
  if (!spent || !(spent.requests || spent.cost || spent.unpriced)) return null;
  const took = Date.parse(lastAt ?? "") - Date.parse(start ?? "");
  return h(
    "p.turn-cost.number",
    { title: t("turn.help") },
    joined(took >= 1000 && duration(took), spent.requests > 0 && t("requests", { count: spent.requests })),
    (took >= 1000 || spent.requests > 0) && " · ",
    h("strong", null, knownCost(spent.cost, Number(spent.unpriced), spent.outputIsFloor)),
  );
}
