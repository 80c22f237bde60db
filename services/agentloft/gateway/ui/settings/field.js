// One of config.toml's settings, saved as soon as it is changed. The server does the checking.

import { errorText, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { withCode } from "../core/inline-code.js";
import { redraw, state } from "../core/store.js";
import { t } from "./messages.js";
import { settingRow } from "./row.js";
import { t as about } from "./setting-messages.js";

/** @import { Setting } from "../core/types.js" */

const SAVED_SHOWN_MS = 2500;

/** @type {Map<string, { problem?: string, savedAt?: number }>} */
const outcomes = new Map();

/** @param {Setting} told */
export function settingField(told) {
  const setting = { ...told, editable: told.editable && !state.device };
  const { name } = setting;
  const title = about.optional(name) ?? name;
  const { problem, savedAt = 0 } = outcomes.get(name) ?? {};
  const help = withCode(about.optional(`${name}.help`) ?? setting.description);
  const tags = [
    h("code.faint", null, name),
    !setting.editable && h("span.tag", null, told.editable ? t("locked.device") : lockText(setting)),
    setting.editable &&
      setting.needsRestart &&
      h("span.tag", { "data-tone": savedAt ? "blocked" : null }, t("restart")),
    h("span.saved", { role: "status" }, Date.now() - savedAt < SAVED_SHOWN_MS && [icon("check"), t("saved")]),
  ];
  return settingRow({ name, title, tags, help, problem }, (props) => {
    const reset = () => {
      const input = /** @type {HTMLInputElement} */ (document.getElementById(props.id));
      input.focus();
      save(setting, null, input);
    };
    return [
      setting.editable &&
        setting.origin === "file" &&
        h(
          "button.link-button",
          { type: "button", "aria-label": t("reset.label", { name: title }), onclick: reset },
          t("reset"),
        ),
      control(setting, { ...props, disabled: !setting.editable }),
    ];
  });
}

/**
 * @param {Setting} setting
 * @param {import("../core/dom.js").Props} props
 */
function control(setting, props) {
  const onchange = (/** @type {{ target: HTMLInputElement }} */ { target }) =>
    save(setting, entered(setting, target), target);
  if (setting.kind === "boolean") {
    return h("input.switch", { ...props, type: "checkbox", role: "switch", checked: setting.value, onchange });
  }
  return h("input.field", {
    ...props,
    type: setting.secret ? "password" : "text",
    inputmode: isNumber(setting) ? "decimal" : null,
    autocomplete: setting.secret ? "new-password" : "off",
    spellcheck: "false",
    placeholder: placeholder(setting),
    value: shown(setting),
    onchange,
  });
}

/**
 * @param {Setting} setting
 * @param {unknown} value Null restores the default.
 * @param {HTMLInputElement} input
 */
async function save(setting, value, input) {
  const { name } = setting;
  try {
    const values = await send("PATCH", "/api/config", { [name]: value });
    outcomes.set(name, { savedAt: Date.now() });
    // No snapshot would refill a field that was emptied while it held its default, or clear a secret.
    const latest = { ...setting, value: values[name] };
    if (setting.kind !== "boolean" && (value === null || setting.secret)) input.value = shown(latest);
  } catch (error) {
    outcomes.set(name, { problem: errorText(error) });
    input.checked = setting.value === true;
  }
  redraw();
}

/**
 * @param {Setting} setting
 * @param {HTMLInputElement} input
 */
function entered(setting, input) {
  if (setting.kind === "boolean") return input.checked;
  const text = input.value.trim();
  if (!text) return null;
  if (setting.kind === "list") return text.split(/[,，]/).flatMap((item) => item.trim() || []);
  // What is not a number goes as it is, and the server says what it wanted.
  return isNumber(setting) && Number.isFinite(Number(text)) ? Number(text) : text;
}

/** @param {Setting} setting */
function shown({ value, kind, secret }) {
  if (secret) return "";
  if (Array.isArray(value)) return value.join(", ");
  return kind === "table" ? Object.keys(value ?? {}).join(", ") : String(value);
}

/** @param {Setting} setting */
function placeholder({ secret, value, kind, editable }) {
  // A secret that is set comes as a mask. One that is not may be an empty list or table.
  if (secret && value && typeof value === "string") return t(editable ? "secret.set" : "secret.locked");
  return kind === "list" && editable ? t("commas") : t("unset");
}

/** @param {Setting} setting */
function isNumber({ kind }) {
  return kind === "integer" || kind === "number";
}

/** @param {Setting} setting */
export function lockText({ origin, name }) {
  if (origin === "environment") return t("locked.environment", { variable: `AGENTLOFT_${name.toUpperCase()}` });
  return t(origin === "flag" ? "locked.flag" : "locked.file");
}
