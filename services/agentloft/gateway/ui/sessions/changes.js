// In place of a transcript: `?show=changes` lists the files that a session edited, and `&file=PATH` has one's diffs.

import { h } from "../core/dom.js";
import { editRemarks, lineCounts } from "../core/edits.js";
import { whole } from "../core/format.js";
import { icon } from "../core/icons.js";
import { href } from "../core/router.js";
import { onHint, state } from "../core/store.js";
import { ElementCache } from "./element-cache.js";
import { errorNotice, timeOf } from "./elements.js";
import { LoadedChanges } from "./loaded-changes.js";
import { t } from "./messages.js";
import { partBody } from "./parts.js";

/** @import { Child } from "../core/dom.js" */
/** @import { ChangedFile, ChangedFiles, FileEdit } from "./types.js" */

/** @type {Record<string, string>} */
const STATUS_TONES = { created: "working", deleted: "error" };

/**
 * @param {string} id
 * @param {string} [file]
 */
export function changesHref(id, file) {
  return href("sessions", id, { show: "changes", file });
}

export class ChangesPane {
  /** @type {LoadedChanges | null} */
  #loaded = null;
  #cache = new ElementCache();
  /** @type {Map<string, { top: number, link: string | null }>} By address: how the reader left it. */
  #places = new Map();
  /** @type {string | null} The address whose contents are in the page. */
  #drawn = null;

  constructor() {
    // Any log may be a new subagent's, and asking again is cheap.
    for (const hint of /** @type {const} */ (["sessionAppended", "ledgerChanged", "connected"])) {
      onHint(hint, () => this.#loaded?.markStale());
    }
  }

  /** The session whose changes the address asks for. */
  get id() {
    return state.route.query.get("show") === "changes" ? state.route.id : null;
  }

  /** Call at each drawing. Null while the address asks for something else. */
  describe() {
    const { id } = this;
    const path = state.route.query.get("file") || null;
    const address = id && changesHref(id, path ?? undefined);
    this.#notePlace(address);
    if (!id || !address) return null;
    if (this.#loaded?.id !== id) this.#loaded = new LoadedChanges(id);
    const loaded = this.#loaded;
    loaded.tend(path);
    const { list, error } = loaded;
    const file = list?.files.find((each) => each.path === path);
    const edits = file && loaded.editsOf(file.path);
    const isReady = !!list && (!file || !!edits);
    const contents = () => {
      if (!isReady) return !error && h("p.divider.loading", null, t("loading"));
      if (path === null) return fileList(id, list);
      return file && edits ? fileEdits(file, edits, () => loaded.showMore(path)) : title(t("changes.noFile", { path }));
    };
    const pane = this.#cache.element("pane", "section.changes", [address, list, edits, error], () => [
      path === null
        ? backLink(href("sessions", id), t("changes.transcript"))
        : backLink(changesHref(id), t("changes.all")),
      h("div", { key: address }, contents()),
      error && errorNotice(error),
    ]);
    if (isReady && this.#drawn !== address) queueMicrotask(() => this.#restorePlace(address, pane));
    return pane;
  }

  release() {
    this.#drawn = null;
  }

  /** @param {string | null} address */
  #notePlace(address) {
    const link = document.activeElement?.closest(".changes a")?.getAttribute("href") ?? null;
    if (this.#drawn) this.#places.set(this.#drawn, { top: scrollY, link });
    if (this.#drawn !== address) this.#drawn = null;
  }

  /**
   * @param {string} address
   * @param {HTMLElement} pane
   */
  #restorePlace(address, pane) {
    const { top = 0, link = null } = this.#places.get(address) ?? {};
    const links = [...pane.querySelectorAll("a")];
    const focused = links.slice(1).find((each) => each.getAttribute("href") === link) ?? pane.querySelector("h3");
    this.#drawn = address;
    focused?.focus({ preventScroll: true });
    scrollTo(0, top);
  }
}

/**
 * @param {string} target
 * @param {string} label
 */
function backLink(target, label) {
  return h("a.changes-back", { href: target }, icon("left"), label);
}

/**
 * @param {Child} text
 * @param {Child[]} beside
 */
function title(text, ...beside) {
  return h("div.changes-title", null, h("h3", { tabindex: -1 }, text), beside);
}

/**
 * @param {string} id
 * @param {ChangedFiles} list
 */
function fileList(id, { files, missingLogs }) {
  const total = {
    added: files.reduce((sum, file) => sum + file.added, 0),
    removed: files.reduce((sum, file) => sum + file.removed, 0),
    addedIsUnsure: missingLogs > 0 || files.some((file) => file.addedIsUnsure),
    removedIsUnsure: missingLogs > 0 || files.some((file) => file.removedIsUnsure),
  };
  const count = files.length;
  return [
    count ? title(t("changes.files", { count, amount: whole(count) }), lineCounts(total)) : title(t("changes.none")),
    count > 0 &&
      h(
        "ul.plain-list.changed-files",
        null,
        files.map((file) => h("li", { key: file.path }, fileLink(id, file))),
      ),
    h("p.changes-note", null, t("changes.help")),
    (total.addedIsUnsure || total.removedIsUnsure) && h("p.changes-note", null, t("changes.unsure")),
    missingLogs > 0 && h("p.changes-note", null, t("changes.missing", { count: missingLogs })),
  ];
}

/**
 * @param {string} id
 * @param {ChangedFile} file
 */
function fileLink(id, file) {
  const { path, movedFrom } = file;
  const nameAt = path.lastIndexOf("/") + 1;
  const name = [h("span.faint", null, movedFrom && `${movedFrom} → `, path.slice(0, nameAt)), path.slice(nameAt)];
  return h("a", { href: changesHref(id, path) }, h("code", null, name), statusTag(file), lineCounts(file));
}

/** @param {ChangedFile} file */
function statusTag({ status }) {
  return status !== "edited" && h("span.tag", { "data-tone": STATUS_TONES[status] }, t(`changes.${status}`));
}

/**
 * @param {ChangedFile} file
 * @param {FileEdit[]} edits
 * @param {() => void} showMore
 */
function fileEdits(file, edits, showMore) {
  const rest = file.edits - edits.length;
  return [
    title(h("code", null, file.path), statusTag(file), lineCounts(file)),
    h(
      "ol.plain-list.file-edits",
      null,
      edits.map((edit) => editView(edit, file.path)),
    ),
    rest > 0 && h("button.button", { type: "button", onclick: showMore }, t("changes.more", { amount: whole(rest) })),
    (file.addedIsUnsure || file.removedIsUnsure) && h("p.changes-note", null, t("changes.unsure")),
  ];
}

/**
 * @param {FileEdit} edit
 * @param {string} path
 */
function editView(edit, path) {
  const { session, key, subagent, part } = edit;
  const oldName = part.title !== path && part.title;
  // One call can edit many files, so it opens at this one's name.
  const place = { at: key, q: part.title?.split(" → ")[0] };
  return h(
    "li.part",
    { "data-part": "diff" },
    h(
      "div.edit-heading",
      null,
      timeOf(edit),
      lineCounts(edit),
      h("a", { href: href("sessions", session, place) }, t("changes.inTranscript")),
    ),
    (subagent || oldName || part.remarks.length > 0) &&
      h(
        "p.part-title",
        null,
        subagent && h("span.edit-author", null, t("changes.bySubagent", { name: subagent })),
        oldName,
        editRemarks(part.remarks),
      ),
    partBody(part),
    part.cut > 0 && h("p.part-cut", null, t("cut", { amount: whole(part.cut) }), t("changes.rest")),
  );
}
