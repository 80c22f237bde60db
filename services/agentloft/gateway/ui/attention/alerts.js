// Sound and desktop notifications: both opt-in, once for each change, and never for what a reload finds.

import { href, navigate } from "../core/router.js";
import { onHint, state, watch } from "../core/store.js";
import { crossingText } from "../cost/words.js";
import { chime } from "./chime.js";
import { t } from "./messages.js";
import { currentNeeds } from "./needs.js";
import { whatText, whoText, whyText } from "./words.js";

// A peer with many agents, or a laptop that wakes, must not bury the desktop.
const MOST_AT_ONCE = 3;
const MARKS_KEPT = 5000;

export function startAlerts() {
  const openedAt = Date.now();
  /** @type {Set<string>} */
  const announced = new Set();

  watch(["agents", "peers"], () => {
    // By when it began, not by when we heard of it: services that restart send everything again.
    const fresh = currentNeeds().filter(
      (need) => need.since !== null && Date.parse(need.since) > openedAt && !announced.has(need.mark),
    );
    if (!fresh.length) return;
    for (const need of fresh) announced.add(need.mark);
    for (const mark of [...announced].slice(0, -MARKS_KEPT)) announced.delete(mark);
    if (state.preferences.sound) chime(fresh.some((need) => need.kind !== "finished"));
    for (const need of fresh.slice(0, MOST_AT_ONCE)) {
      const target = need.peer ? href("list") : href("sessions", need.agent.id);
      notify(`${whoText(need)}: ${whyText(need)}`, whatText(need), need.mark, target);
    }
  });

  onHint("budgetCrossed", ({ budget, threshold }) => {
    if (state.preferences.sound) chime(true);
    notify(t("budget"), crossingText(budget), `budget ${budget.id} ${threshold} ${budget.resetsAt}`, href("cost"));
  });
}

/**
 * @param {string} title
 * @param {string} body
 * @param {string} tag With several tabs open, the browser shows only one notification of each tag.
 * @param {string} target
 */
function notify(title, body, tag, target) {
  if (!state.preferences.desktop || globalThis.Notification?.permission !== "granted") return;
  try {
    const notification = new Notification(title, { body, tag });
    notification.onclick = () => {
      window.focus();
      navigate(target);
      notification.close();
    };
  } catch {
    // Android grants the permission, then allows notifications only from a service worker.
  }
}
