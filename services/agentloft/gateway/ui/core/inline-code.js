import { h } from "./dom.js";

/** @param {string} message Its `backticked` parts become code. */
export function withCode(message) {
  return message.split("`").map((part, index) => (index % 2 ? h("code.inline-code", null, part) : part));
}
