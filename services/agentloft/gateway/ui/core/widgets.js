import { download } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { toastError } from "./toast.js";

/** @import { Child, Props } from "./dom.js" */

export const WARNING_PERCENT = 80;

/**
 * Decoration only: put the figure beside it.
 * @param {number} percent
 * @param {string} [tone]
 */
export function meter(percent, tone = toneOfUse(percent)) {
  const filled = `${Math.max(0, Math.min(100, percent)).toFixed(1)}%`;
  return h("span.meter", { "data-tone": tone, style: { "--filled": filled } });
}

/** @param {number} percent How much of an allowance is used. */
export function toneOfUse(percent) {
  if (percent >= 100) return "error";
  return percent >= WARNING_PERCENT ? "blocked" : "working";
}

/**
 * @param {Parameters<typeof icon>[0]} name
 * @param {string} label
 * @param {Props} props
 */
export function iconButton(name, label, props) {
  return h("button.icon-button", { type: "button", "aria-label": label, title: label, ...props }, icon(name));
}

/**
 * The props of a link that saves this route's answer.
 * @param {string} path
 * @param {string} [name]
 */
export function downloading(path, name) {
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    download(path, name).catch(toastError);
  };
  return { href: path, download: true, onclick };
}

/**
 * @param {Props} props
 * @param {string} value
 * @param {string[][]} choices Pairs of a value and its label.
 */
export function select(props, value, choices) {
  const options = choices.map(([choice, label]) => h("option", { key: choice, value: choice }, label));
  return h("select.field", { ...props, value }, options);
}

/**
 * A day that is half typed or out of bounds is not chosen, and does not stay to contradict the figures.
 * @param {Props} props With `min`, since a year that is being typed passes through 0002 and 0020.
 * @param {(day: string) => void} choose
 */
export function dayField(props, choose) {
  /** @typedef {{ target: HTMLInputElement }} Change */
  const onchange = (/** @type {Change} */ { target }) => target.validity.valid && choose(target.value);
  const onblur = (/** @type {Change} */ { target }) => {
    if (!target.validity.valid) target.value = props.value;
  };
  return h("input.field", { type: "date", ...props, onchange, onblur });
}

/**
 * @param {string} name Its class, and its key.
 * @param {string} title
 * @param {Child} tools Shown beside the title.
 * @param {Child[]} body
 */
export function panel(name, title, tools, ...body) {
  return h(
    "section.panel",
    { key: name, class: name, "aria-label": title },
    h("div.panel-heading", null, h("h2", null, title), tools),
    h("div.panel-body", null, body),
  );
}
