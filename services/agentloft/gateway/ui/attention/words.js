import { detailText, doingText, fromPeer, statusText } from "../agents/words.js";
import { t } from "./messages.js";

/** @import { Need } from "./needs.js" */

/** @param {Need} need */
export function whoText({ agent, peer }) {
  return fromPeer(peer?.name ?? null, agent.label);
}

/** @param {Need} need */
export function whyText({ kind, agent }) {
  return kind === "finished" ? t("finished") : statusText(agent);
}

/** @param {Need} need The command, question or error; failing that, which project it is. */
export function whatText({ kind, agent }) {
  return (kind !== "finished" && (detailText(agent) || doingText(agent))) || agent.project || "";
}
