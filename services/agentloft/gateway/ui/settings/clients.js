// The setting `clients`. Each change is saved at once, and touches one client.

import { ApiError, errorText, get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { withCode } from "../core/inline-code.js";
import { redraw, settingValue, state, update } from "../core/store.js";
import { iconButton, panel } from "../core/widgets.js";
import { t } from "./client-messages.js";
import { lockText } from "./field.js";
import { t as settingsText } from "./messages.js";

/** @import { Report } from "../core/types.js" */
/** @typedef {{ name: string, entries: string[] | null, formerName?: string }} Change */

const SAVED_SHOWN_MS = 2500;
const SUGGESTIONS = "client-projects";
// No client has this name, so it stands for the form that adds one.
const NEW = "";

/** @type {string[]} The dearest first. */
let projects = [];
/** @type {{ row: string, text: string, field: string | null } | null} */
let problem = null;
/** @type {Change | null} */
let removed = null;
let savedAt = 0;
/** @type {Promise<unknown>} */
let lastChange = Promise.resolve();
/** @type {Map<string, string>} The name that a renamed client's row began with, so that the row keeps the focus. */
const firstNames = new Map();

export async function loadProjects() {
  // Without suggestions, a name can still be typed.
  const report = /** @type {Report | null} */ (await get("/api/stats/report", { by: "project" }).catch(() => null));
  projects = (report?.rows ?? []).sort((one, other) => other.totalCost - one.totalCost).map((row) => row.key);
  redraw();
}

export function clientsPanel() {
  const setting = state.settings.find(({ name }) => name === "clients");
  if (!setting) return null;
  const isEditable = setting.editable && !state.device;
  const all = Object.entries(clients());
  const taken = new Set(all.flatMap(([, entries]) => entries.map((entry) => entry.toLowerCase())));
  const free = projects.filter((project) => project && !taken.has(project.toLowerCase()));
  const tools = isEditable
    ? h(
        "span.saved",
        { role: "status" },
        Date.now() - savedAt < SAVED_SHOWN_MS && [icon("check"), settingsText("saved")],
      )
    : h("span.tag", null, setting.editable ? settingsText("locked.device") : lockText(setting));
  return panel(
    "clients",
    t("title"),
    tools,
    h("p.faint", null, withCode(t("help"))),
    all.map(([name, entries]) => clientRow(name, entries, isEditable)),
    removed && undoLine(removed),
    isEditable && newClientForm(),
    h(
      "datalist",
      { id: SUGGESTIONS },
      free.map((project) => h("option", { key: project, value: project })),
    ),
  );
}

function clients() {
  return /** @type {Record<string, string[]>} */ (settingValue("clients"));
}

/** @param {string} name */
function rowOf(name) {
  return firstNames.get(name) ?? name;
}

/**
 * @param {string} name
 * @param {string[]} entries
 * @param {boolean} isEditable
 */
function clientRow(name, entries, isEditable) {
  const row = rowOf(name);
  /** @type {(change: (now: { name: string, entries: string[] }) => Partial<Change>) => Promise<boolean>} */
  const edit = (change) =>
    save(row, () => {
      // An earlier change may have been on its way when this one was made.
      const [formerName, held] = Object.entries(clients()).find(([each]) => rowOf(each) === row) ?? [name, entries];
      const now = { name: formerName, entries: held };
      return { ...now, formerName, ...change(now) };
    });
  const rename = (/** @type {{ target: HTMLInputElement }} */ { target }) =>
    edit(() => ({ name: target.value.trim() }));
  const remove = async () => {
    if (await edit(() => ({ entries: null }))) removed = { name, entries };
    document.getElementById("new-client")?.focus({ preventScroll: true });
  };
  const add = async (/** @type {SubmitEvent & { target: HTMLFormElement }} */ event) => {
    event.preventDefault();
    const input = /** @type {HTMLInputElement} */ (event.target.elements[0]);
    const text = input.value.trim();
    const typed = projects.includes(text) ? [text] : text.split(/[,，]/);
    input.value = "";
    if (text && !(await edit((now) => ({ entries: [...now.entries, ...typed] })))) input.value ||= text;
  };
  const chip = (/** @type {string} */ entry) => {
    const onclick = () => {
      document.getElementById(entryId(row))?.focus({ preventScroll: true });
      edit((now) => ({ entries: now.entries.filter((each) => each !== entry) }));
    };
    const button = isEditable && iconButton("close", t("entry.remove", { entry, name }), { onclick });
    return h("span.client-entry", { key: entry }, entry, button);
  };
  const entryField = h("input.field", {
    ...fieldProps(row, "entries"),
    id: entryId(row),
    list: SUGGESTIONS,
    placeholder: t("entry"),
    "aria-label": t("entry.label", { name }),
    autocapitalize: "off",
  });
  return h(
    "div.client",
    { key: row, role: "group", "aria-label": name },
    h("input.field", {
      ...fieldProps(row, "name"),
      value: name,
      disabled: !isEditable,
      "aria-label": t("name", { name }),
      onchange: rename,
    }),
    h(
      "div.client-entries",
      null,
      [...new Set(entries)].map(chip),
      isEditable && h("form", { onsubmit: add }, entryField, h("button.button", { type: "submit" }, t("entry.add"))),
    ),
    isEditable && iconButton("close", t("remove", { name }), { onclick: remove }),
    problemLine(row),
  );
}

function newClientForm() {
  const onsubmit = async (/** @type {SubmitEvent & { target: HTMLFormElement }} */ event) => {
    event.preventDefault();
    const name = String(new FormData(event.target).get("name")).trim();
    if (!(await save(NEW, () => ({ name, entries: [] })))) return;
    event.target.reset();
    requestAnimationFrame(() => document.getElementById(entryId(rowOf(name)))?.focus());
  };
  const props = { ...fieldProps(NEW, "name"), id: "new-client", name: "name", placeholder: t("new") };
  return h(
    "form.new-client",
    { key: NEW, onsubmit },
    h("input.field", { ...props, "aria-label": t("new") }),
    h("button.button", { type: "submit" }, t("add")),
    problemLine(NEW),
  );
}

/** @param {Change} client */
function undoLine(client) {
  const onclick = () => save(NEW, () => client);
  const button = h("button.link-button", { type: "button", onclick }, t("undo"));
  return h("p", { role: "status" }, t("removed", { name: client.name }), " ", button);
}

/** @param {string} row */
function entryId(row) {
  return `client-entry-${encodeURIComponent(row)}`;
}

/**
 * @param {string} row
 * @param {"name" | "entries"} field
 */
function fieldProps(row, field) {
  const isRefused = problem?.row === row && problem.field === field;
  const describedBy = isRefused ? "client-problem" : null;
  return { autocomplete: "off", spellcheck: "false", "aria-invalid": isRefused, "aria-describedby": describedBy };
}

/** @param {string} row */
function problemLine(row) {
  return problem?.row === row && h("p.problem", { id: "client-problem", role: "alert" }, withCode(problem.text));
}

/**
 * One at a time, each made from what the one before left.
 * @param {string} row Where an error is shown.
 * @param {() => Change} describe
 * @returns {Promise<boolean>} Whether it was saved.
 */
function save(row, describe) {
  const outcome = lastChange.then(async () => {
    const change = describe();
    // Before the answer, since the new settings may come over the event stream first.
    if (!Object.hasOwn(clients(), change.name)) firstNames.set(change.name, row || `${Date.now()} ${change.name}`);
    try {
      const { clients: value } = await send("PUT", "/api/config/client", change);
      [problem, removed, savedAt] = [null, null, Date.now()];
      update({ settings: state.settings.map((each) => (each.name === "clients" ? { ...each, value } : each)) });
    } catch (error) {
      problem = { row, text: errorText(error), field: error instanceof ApiError ? error.field : null };
      redraw();
    }
    return !problem;
  });
  lastChange = outcome;
  return outcome;
}
