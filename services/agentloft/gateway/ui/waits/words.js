import { h } from "../core/dom.js";
import { t as common } from "../core/messages.js";
import { t } from "./messages.js";

/**
 * In hours however long it is, since a sum of many agents' time is no number of days.
 * @param {number} seconds
 * @param {boolean} [isFloor]
 */
export function timeSpent(seconds, isFloor = false) {
  const minutes = Math.floor(seconds / 60);
  const parts = [
    minutes >= 60 && common("time.hours", { n: Math.floor(minutes / 60) }),
    minutes % 60 > 0 && common("time.minutes", { n: minutes % 60 }),
    minutes === 0 && common("time.seconds", { n: Math.floor(seconds) }),
  ];
  return (isFloor ? "≥" : "") + parts.filter(Boolean).join(" ");
}

/** @param {import("./reports.js").Cause} cause */
export function causeText({ kind, subjects, certain }) {
  if (!subjects.length) return t(`kind.${kind}`);
  return subjects.length === 1 && !certain ? t("probably", { subject: subjects[0] }) : subjects.join(t("or"));
}

/** @param {import("./reports.js").Cause} cause */
export function causeName(cause) {
  const text = causeText(cause);
  return h(cause.subjects.length ? "code.truncate" : "span.truncate", { title: text }, text);
}
