// Each folder keeps its words in a `messages.js` that exports `t = translator({ en, "zh-Hans", "zh-Hant" })`.

import { state } from "./store.js";

/** @typedef {keyof typeof LANGUAGE_NAMES} Language */
export const LANGUAGE_NAMES = { en: "English", "zh-Hans": "简体中文", "zh-Hant": "繁體中文" };

/**
 * In a message, `{name}` stands for a value, and `one|many` is chosen by the value named `count`.
 * @template {string} Key
 * @param {{ en: Record<Key, string> } & Record<Language, Record<NoInfer<Key>, string>>} tables
 */
export function translator(tables) {
  /**
   * @param {Key} key
   * @param {Record<string, string | number>} [values]
   */
  function translate(key, values = {}) {
    const [one, many = one] = tables[state.language][key].split("|");
    return (values.count === 1 ? one : many).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
  }

  /**
   * For keys made from what the server sent, which a newer version may have added to.
   * @param {string} key
   * @param {Record<string, string | number>} [values]
   */
  function optional(key, values) {
    return Object.hasOwn(tables.en, key) ? translate(/** @type {Key} */ (key), values) : null;
  }

  return Object.assign(translate, { optional, tables });
}

/**
 * @param {readonly string[]} tags The browser's languages, best first.
 * @returns {Language}
 */
export function closestLanguage(tags) {
  const tag = tags.find((each) => /^(en|zh)\b/i.test(each)) ?? "en";
  if (!/^zh/i.test(tag)) return "en";
  return /^zh-(hant|tw|hk|mo)\b/i.test(tag) ? "zh-Hant" : "zh-Hans";
}
