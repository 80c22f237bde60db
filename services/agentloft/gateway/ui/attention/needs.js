// Who needs the user, most urgent first.

import { markSeen } from "../core/preferences.js";
import { state, watch } from "../core/store.js";

/** @import { Agent, Peer } from "../core/types.js" */

/**
 * @typedef {object} Need
 * @property {(typeof KINDS)[number]} kind
 * @property {Agent} agent
 * @property {Peer | null} peer
 * @property {string | null} since
 * @property {string} mark Differs for each new prompt, failure or finished turn.
 */

const KINDS = /** @type {const} */ (["blocked", "error", "finished"]);

/** This machine's agents come first, then each peer's. */
export function currentNeeds() {
  return [...needsOf(state.agents, null), ...state.peers.flatMap((peer) => needsOf(peer.agents, peer))];
}

/**
 * A blocked agent stays until it is answered.
 * @param {Need} need
 */
export function isDismissible(need) {
  return need.kind !== "blocked";
}

/** Looking at an agent's transcript is seeing its finished turn, whichever way one came there. */
export function markOpenedTurns() {
  const mark = () => {
    if (document.hidden || state.route.view !== "sessions") return;
    const agent = state.agents.find((each) => each.id === state.route.id);
    const need = agent && needOf(agent, null);
    if (need?.kind === "finished") markSeen(need.mark);
  };
  watch(["route", "agents"], mark);
  document.addEventListener("visibilitychange", mark);
}

/**
 * @param {Agent[]} agents
 * @param {Peer | null} peer
 */
function needsOf(agents, peer) {
  const began = (/** @type {Need} */ need) => (need.since ? Date.parse(need.since) : Number.MAX_SAFE_INTEGER);
  return agents
    .flatMap((agent) => needOf(agent, peer) ?? [])
    .filter((need) => !state.preferences.seen.includes(need.mark))
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || began(a) - began(b));
}

/**
 * @param {Agent} agent
 * @param {Peer | null} peer
 * @returns {Need | null}
 */
function needOf(agent, peer) {
  const isFinished = agent.status === "waiting" && agent.finishedAt !== null;
  const kind = isFinished ? "finished" : agent.status;
  if (kind !== "blocked" && kind !== "error" && kind !== "finished") return null;
  const since = isFinished ? agent.finishedAt : agent.since;
  return { kind, agent, peer, since, mark: `${agent.id} ${kind} ${since}` };
}
