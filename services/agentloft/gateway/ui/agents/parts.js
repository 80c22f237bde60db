// The pieces that rows, cards, the strip and Needs you show an agent with.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { age, compact, percent } from "../core/format.js";
import { icon } from "../core/icons.js";
import { href, navigate } from "../core/router.js";
import { toastError } from "../core/toast.js";
import { iconButton, meter } from "../core/widgets.js";
import { portrait } from "../office/portrait.js";
import { t } from "./messages.js";
import { statusText, subagentName } from "./words.js";

/** @import { Agent, Status, Subagent } from "../core/types.js" */

/** @type {Status[]} */
const BY_URGENCY = ["blocked", "error", "working", "waiting", "rate_limited"];

/**
 * @param {string} key An agent's id or a subagent's key.
 * @param {1 | 2} [scale]
 */
export function avatar(key, scale = 2) {
  return h("span.avatar", {
    key: `avatar ${key}`,
    "data-scale": scale,
    "aria-hidden": true,
    mounted: (/** @type {HTMLElement} */ frame) => frame.append(portrait(key, scale)),
  });
}

/**
 * @param {Agent} agent
 * @param {Subagent} subagent
 */
export function subagentKey(agent, subagent) {
  return `${agent.id}:${subagent.toolId}`;
}

export function subagentTitle() {
  return h("span.subagent-title", null, h("span.truncate", null, subagentName()), h("span.sub-badge", null, "SUB"));
}

/** @param {Agent} agent */
export function statusBadge(agent) {
  return h("span.status-badge", { "data-tone": agent.status }, icon(agent.status), statusText(agent));
}

/** @param {Agent} agent */
export function statusAge(agent) {
  return h(
    "span.status-age",
    null,
    h("span.number", null, age(agent.since)),
    agent.inferred && h("span.tag.inferred", { title: t("inferred.help") }, t("inferred")),
  );
}

/** @param {Agent[]} agents */
export function statusCounts(agents) {
  const counts = BY_URGENCY.map((status) => {
    const count = agents.filter((agent) => agent.status === status).length;
    return count > 0 && h("span", { "data-tone": status }, icon(status), t(`count.${status}`, { count }));
  });
  return h("span.status-counts", null, counts);
}

/** @param {Agent} agent The command or question that it waits on, or its error. */
export function detailLine({ detail, reason, status }) {
  const tag = reason === "permission" ? "code" : "span";
  return detail && h(`${tag}.agent-detail`, { "data-tone": status, title: detail }, detail);
}

/** @param {Agent} agent */
export function contextGauge({ context }) {
  if (!context) return null;
  const { tokens, window } = context;
  if (!window) return h("span.faint.number", { title: t("context") }, compact(tokens));
  const used = (100 * tokens) / window;
  return h(
    "span.context-gauge",
    { title: t("contextOf", { tokens: compact(tokens), window: compact(window) }) },
    meter(used),
    h("span.number", null, percent(used)),
  );
}

/** @param {Agent} agent */
export function paneButton({ id, label, tmuxPane }) {
  const onclick = () => send("POST", `/api/agents/${encodeURIComponent(id)}/focus`).catch(toastError);
  return tmuxPane && iconButton("terminal", t("goToPane", { name: label }), { onclick });
}

/**
 * Lets a whole row or card open a transcript. Its name is the link for the keyboard.
 * @param {string} id
 */
export function openOnClick(id) {
  return (/** @type {MouseEvent} */ event) => {
    const isControl = event.target instanceof Element && event.target.closest("a, button, input");
    if (!isControl && getSelection()?.isCollapsed) navigate(href("sessions", id));
  };
}
