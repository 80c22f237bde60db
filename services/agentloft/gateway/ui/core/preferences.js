// Choices that belong to this browser rather than to the machine. Every open tab follows them.

import { closestLanguage, LANGUAGE_NAMES } from "./i18n.js";
import { state, update } from "./store.js";

const PREFIX = "agentloft.";
const DEFAULTS = state.preferences;
const SEEN_KEPT = 500;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/**
 * @template {keyof typeof DEFAULTS} Name
 * @param {Name} name
 * @param {(typeof DEFAULTS)[Name]} value
 */
export function prefer(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // With storage blocked or full, the choice lasts until the page is closed.
  }
  apply({ ...state.preferences, [name]: value });
}

/** @param {string[]} marks */
export function markSeen(...marks) {
  const { seen } = state.preferences;
  const fresh = marks.filter((mark) => !seen.includes(mark));
  if (fresh.length) prefer("seen", [...seen, ...fresh].slice(-SEEN_KEPT));
}

export function loadPreferences() {
  load();
  addEventListener("storage", load);
  addEventListener("languagechange", () => apply(state.preferences));
  prefersDark.addEventListener("change", () => apply(state.preferences));
}

function load() {
  const preferences = { ...DEFAULTS };
  for (const [name, fallback] of Object.entries(DEFAULTS)) {
    const stored = read(name);
    Object.assign(preferences, { [name]: stored?.constructor === fallback.constructor ? stored : fallback });
  }
  apply(preferences);
}

/** @param {string} name */
function read(name) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + name) ?? "null");
  } catch {
    return null;
  }
}

/** @param {typeof DEFAULTS} preferences */
function apply(preferences) {
  const chosen = Object.hasOwn(LANGUAGE_NAMES, preferences.language);
  const language = closestLanguage(chosen ? [preferences.language] : navigator.languages);
  const isDark = preferences.theme === "dark" || (preferences.theme !== "light" && prefersDark.matches);
  const theme = isDark ? "dark" : "light";
  const root = document.documentElement;
  if (root.lang !== language || root.dataset.theme !== theme) {
    root.lang = language;
    root.dataset.theme = theme;
    update({ language, theme });
  }
  update({ preferences });
}
