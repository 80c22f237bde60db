// The List view: one dense row for each agent, with its subagents beneath it.

import { h, render } from "../core/dom.js";
import { age, burnRate, clockTime, sourceName } from "../core/format.js";
import { icon } from "../core/icons.js";
import { machineGroups } from "./groups.js";
import { t } from "./messages.js";
import { agentName } from "./name.js";
import {
  avatar,
  contextGauge,
  detailLine,
  openOnClick,
  paneButton,
  statusAge,
  statusBadge,
  subagentKey,
  subagentTitle,
} from "./parts.js";
import { activityText, costNotes, costText, doingText, joined, placeText, terminalText, tokensText } from "./words.js";

/** @import { Agent, Subagent } from "../core/types.js" */

const COLUMNS = /** @type {const} */ (["agent", "status", "activity", "terminal", "model", "context", "cost"]);
const CHANGES_SHOWN = 4;

/** @param {HTMLElement} container */
export function createListView(container) {
  return { draw: () => render(container, machineGroups(table)) };
}

/**
 * @param {Agent[]} agents
 * @param {boolean} isRemote
 */
function table(agents, isRemote) {
  const headings = COLUMNS.map((name) => h(`th.cell-${name}`, { scope: "col" }, t(`column.${name}`)));
  return h(
    "table.panel.agent-table",
    { "data-remote": isRemote },
    h("thead", null, h("tr", null, headings)),
    agents.map((agent) =>
      h(
        "tbody",
        { key: agent.id },
        agentRow(agent, isRemote),
        agent.subagents.map((subagent) => subagentRow(agent, subagent, isRemote)),
      ),
    ),
  );
}

/**
 * @param {Agent} agent
 * @param {boolean} isRemote
 */
function agentRow(agent, isRemote) {
  return h(
    "tr.agent-row",
    { "data-key": agent.id, "data-status": agent.status, onclick: isRemote ? null : openOnClick(agent.id) },
    h(
      "td.cell-agent",
      null,
      avatar(agent.id),
      h("div", null, agentName(agent, isRemote), line(placeText(agent), "faint")),
    ),
    h("td.cell-status", null, h("div", null, statusBadge(agent), statusAge(agent)), recentChanges(agent)),
    h("td.cell-activity", null, line(doingText(agent)), detailLine(agent)),
    h(
      "td.cell-terminal",
      null,
      h(
        "div",
        null,
        h("span.truncate.folder", { title: agent.folder }, h("bdi", null, agent.folder)),
        line(terminalText(agent), "faint"),
      ),
      paneButton(agent),
    ),
    h("td.cell-model", null, line(agent.model), line(sourceName(agent.source), "faint")),
    h("td.cell-context", null, contextGauge(agent)),
    h(
      "td.cell-cost.number",
      { title: costNotes(agent).join("\n") || null },
      h("strong", null, costText(agent)),
      h("span.faint", null, joined(agent.burnRate ? burnRate(agent.burnRate) : null, tokensText(agent))),
    ),
  );
}

/**
 * @param {Agent} agent
 * @param {Subagent} subagent
 * @param {boolean} isRemote
 */
function subagentRow(agent, subagent, isRemote) {
  const key = subagentKey(agent, subagent);
  return h(
    "tr.subagent-row",
    { key, "data-key": key, onclick: isRemote ? null : openOnClick(subagent.id ?? agent.id) },
    h("td.cell-agent", null, avatar(key, 1), subagentTitle()),
    h("td.cell-status.faint.number", null, joined(t("status.working"), age(subagent.since))),
    h("td.cell-task", { colspan: COLUMNS.length - 2 }, line(subagent.label), line(activityText(subagent), "faint")),
  );
}

/** @param {Agent} agent */
function recentChanges({ history }) {
  const changes = history.slice(-CHANGES_SHOWN).map(({ status, at }) => {
    const label = `${clockTime(at)} ${t(`status.${status}`)}`;
    return h("span", { role: "img", "data-tone": status, title: label, "aria-label": label }, icon(status));
  });
  return history.length > 1 && h("span.recent-changes", null, changes);
}

/**
 * @param {string | null} text
 * @param {string} [className]
 */
function line(text, className) {
  return text && h("span.truncate", { class: className, title: text }, text);
}
