// Sound and desktop notifications: both opt-in, once for each change, and never for what a reload finds.

import { href, navigate } from "../core/router.js";
import { onHint, state, watch } from "../core/store.js";
import { isFirstWith } from "../core/tabs.js";
import { crossingText } from "../cost/words.js";
import { canChime, chime } from "./chime.js";
import { t } from "./messages.js";
import { currentNeeds } from "./needs.js";
import { whatText, whoText, whyText } from "./words.js";

// A peer with many agents, or a laptop that wakes, must not bury the desktop.
const MOST_AT_ONCE = 3;
const MARKS_KEPT = 5000;

export function startAlerts() {
  let openedAt = Date.now();
  /** @type {Set<string>} */
  const announced = new Set();

  // What began while this tab was not listening, another has announced.
  watch(["connection"], () => {
    if (state.connection === "connecting") openedAt = Date.now();
  });

  watch(["agents", "peers"], () => {
    // By when it began, not by when we heard of it: services that restart send everything again.
    const fresh = currentNeeds()
      // Anyone on the LAN can send a heartbeat.
      .filter((need) => !need.peer || need.peer.trusted)
      .filter((need) => need.since !== null && Date.parse(need.since) > openedAt && !announced.has(need.mark));
    if (!fresh.length) return;
    for (const need of fresh) announced.add(need.mark);
    for (const mark of [...announced].slice(0, -MARKS_KEPT)) announced.delete(mark);
    chimeOnce(fresh.map(({ mark, kind }) => ({ mark, isUrgent: kind !== "finished" })));
    for (const need of fresh.slice(0, MOST_AT_ONCE)) {
      const target = need.peer ? href("list") : href("sessions", need.agent.id);
      notify(`${whoText(need)}: ${whyText(need)}`, whatText(need), need.mark, target);
    }
  });

  onHint("budgetCrossed", ({ budget, threshold }) => {
    const mark = `budget ${budget.id} ${budget.limit} ${threshold} ${budget.session ?? budget.resetsAt}`;
    chimeOnce([{ mark, isUrgent: true }]);
    notify(t("budget"), crossingText(budget), mark, href("cost"));
  });
}

/** @param {{ mark: string, isUrgent: boolean }[]} news Each is sounded by the first tab that can. */
async function chimeOnce(news) {
  if (!state.preferences.sound || !canChime()) return;
  const isFirst = await Promise.all(news.map(({ mark }) => isFirstWith(mark)));
  const ours = news.filter((_, index) => isFirst[index]);
  if (ours.length) chime(ours.some(({ isUrgent }) => isUrgent));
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
