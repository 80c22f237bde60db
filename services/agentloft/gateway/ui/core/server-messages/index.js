// A message from a service, in the page's language.

import { state } from "../store.js";
import { WORDS as HANS } from "./zh-Hans.js";
import { WORDS as HANT } from "./zh-Hant.js";

/** @typedef {{ text: string, code?: string | null, values?: Record<string, string | Message> }} Message */

/** @type {Record<string, Record<string, string> | undefined>} */
export const TRANSLATIONS = { "zh-Hans": HANS, "zh-Hant": HANT };

/**
 * A hub may be of another version, so a code or a value that we lack leaves the English text.
 * @param {Message | string} message
 * @returns {string}
 */
export function messageText(message) {
  if (typeof message === "string") return message;
  const { text, code, values = {} } = message;
  const words = TRANSLATIONS[state.language];
  if (!words || !code) return text;
  if (code === "sentences") return Object.values(values).map(messageText).join("");
  if (!Object.hasOwn(words, code)) return text;
  const parts = words[code].split(/\{(\w+)\}/);
  if (parts.some((name, index) => index % 2 && !Object.hasOwn(values, name))) return text;
  return parts.map((part, index) => (index % 2 ? messageText(values[part]) : part)).join("");
}
