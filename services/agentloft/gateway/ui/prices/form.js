// The fields for one model's rates. The server reads the numbers, and says which one it cannot use.

import { ApiError, errorText, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { withCode } from "../core/inline-code.js";
import { redraw } from "../core/store.js";
import { t } from "./messages.js";

/** @import { Child } from "../core/dom.js" */

export const TIER = "tier_multipliers.";
const SAVED_SHOWN_MS = 2500;

/** @type {Map<string, { problem?: string, field?: string | null, savedAt?: number }>} */
const outcomes = new Map();

/**
 * @param {object} form
 * @param {string} form.id Tells it from the other forms.
 * @param {string} form.model
 * @param {string[]} form.fields By their names in config.toml.
 * @param {Record<string, number | undefined>} [form.saved] What they now hold. Emptying one of these removes it.
 * @param {() => void} [form.onSaved]
 * @param {Child} [form.tools]
 */
export function rateForm({ id, model, fields, saved = {}, onSaved, tools }) {
  const { problem, field: refused, savedAt = 0 } = outcomes.get(id) ?? {};
  const onsubmit = async (/** @type {SubmitEvent & { target: HTMLFormElement }} */ event) => {
    event.preventDefault();
    const form = new FormData(event.target);
    const typed = fields.map((name) => /** @type {const} */ ([name, String(form.get(name)).trim()]));
    const changes = typed.filter(([name, text]) => text || saved[name] !== undefined);
    const isSaved = await attempt(id, async () => {
      if (!changes.length) throw new ApiError(t("empty"), 0, fields[0]);
      await send("PUT", "/api/prices", { model, rates: ratesOf(changes) });
    });
    if (isSaved) onSaved?.();
  };
  const inputs = fields.map((name) =>
    h(
      "label",
      { key: name },
      fieldLabel(name),
      h("input.field.number", {
        name,
        inputmode: "decimal",
        autocomplete: "off",
        placeholder: t.optional(`${name}.default`),
        value: String(saved[name] ?? ""),
        "aria-invalid": name === refused,
      }),
    ),
  );
  return h(
    "form.rate-form",
    { onsubmit, "aria-label": t("ratesOf", { model }) },
    inputs,
    h(
      "div.rate-tools",
      null,
      h("button.button.primary", { type: "submit" }, t("save")),
      tools,
      h("span.saved", { role: "status" }, Date.now() - savedAt < SAVED_SHOWN_MS && [icon("check"), t("saved")]),
    ),
    problem && h("p.problem", { role: "alert" }, withCode(problem)),
  );
}

/**
 * @param {string} id The form that shows how it went.
 * @param {() => Promise<unknown>} change
 */
export async function attempt(id, change) {
  try {
    await change();
    outcomes.set(id, { savedAt: Date.now() });
  } catch (error) {
    outcomes.set(id, { problem: errorText(error), field: error instanceof ApiError ? error.field : null });
  }
  redraw();
  return !outcomes.get(id)?.problem;
}

/** @param {string} name */
export function fieldLabel(name) {
  return name.startsWith(TIER) ? t("tier", { tier: name.slice(TIER.length) }) : (t.optional(name) ?? name);
}

/** @param {(readonly [string, string])[]} changes */
function ratesOf(changes) {
  const tiers = changes.filter(([name]) => name.startsWith(TIER));
  const others = changes.filter(([name]) => !name.startsWith(TIER));
  return {
    ...Object.fromEntries(others.map(([name, text]) => [name, text || null])),
    tier_multipliers: Object.fromEntries(tiers.map(([name, text]) => [name.slice(TIER.length), text || null])),
  };
}
