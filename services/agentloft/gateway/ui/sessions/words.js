import { costText as liveCostText } from "../agents/words.js";
import { dateText, knownCost } from "../core/format.js";
import { state } from "../core/store.js";
import { t } from "./messages.js";

/** @import { Agent, Follow } from "../core/types.js" */
/** @import { Session } from "./types.js" */

/**
 * A live session as far as its agent describes it, for when it has no log yet.
 * @param {Agent} agent
 * @returns {Session}
 */
export function sessionOf({ id, sessionId, source, project, folder }) {
  const shortId = sessionId?.slice(0, 8) ?? "";
  const unknown = { parent: null, title: null, startedAt: null, lastAt: null };
  return {
    id,
    shortId,
    source: source ?? "",
    project,
    folder,
    ...unknown,
    cost: 0,
    unpricedTokens: 0,
    outputIsFloor: false,
    subagentCount: 0,
  };
}

/**
 * @param {Session} session
 * @param {Agent} [agent]
 */
export function titleText(session, agent) {
  return agent?.label ?? session.title ?? session.shortId;
}

/**
 * @param {Session} session
 * @param {Agent} [agent]
 */
export function costText({ cost, unpricedTokens, outputIsFloor }, agent) {
  if (agent?.usage) return liveCostText(agent);
  return knownCost(cost, unpricedTokens, outputIsFloor);
}

/** @param {string | null} iso */
export function dayText(iso) {
  if (!iso) return t("day.unknown");
  const [day, today] = [new Date(iso), new Date()];
  const yesterday = new Date(today.getFullYear(), today.getMonth(), today.getDate() - 1);
  if (day.toDateString() === today.toDateString()) return t("day.today");
  if (day.toDateString() === yesterday.toDateString()) return t("day.yesterday");
  const isThisYear = day.getFullYear() === today.getFullYear();
  return isThisYear ? dateText(day, "day") : day.toLocaleDateString(state.language, { dateStyle: "medium" });
}

/** @param {Follow} follow The server's own words are English, and say more than its cause does. */
export function reasonText({ reason, cause }) {
  return state.language === "en" ? reason : (t.optional(`cause.${cause}`) ?? reason);
}
