// The Settings view. An address can name a panel to go to: `#/settings/clients`.

import { h, render } from "../core/dom.js";
import { state } from "../core/store.js";
import { panel } from "../core/widgets.js";
import { ownPricesPanel } from "../prices/own.js";
import { browserRows } from "./browser.js";
import { clientsPanel, loadProjects } from "./clients.js";
import { settingField } from "./field.js";
import { healthPanels } from "./health.js";
import { t } from "./messages.js";

// A setting that is not named here is shown under General.
const GROUPS = {
  general: ["machine_name", "subagent_name", "auto_start", "follow_process"],
  away: [
    "notify_command",
    "notify_urls",
    "notify_kinds",
    "notify_after",
    "notify_details",
    "allow_answers",
    "hold_subagents",
    "public_url",
    "remotes",
  ],
  sharing: [
    "broadcast_enabled",
    "share_details",
    "peer_name",
    "hidden_projects",
    "team_key",
    "udp_port",
    "heartbeat_interval",
    "broadcast_address",
    "broadcast_interfaces",
  ],
  watching: ["folders", "scan_interval", "process_scan_interval", "file_events", "process_signals"],
  team: ["upstream_url", "upstream_token", "database_url"],
  network: ["host", "port", "allowed_hosts", "api_host", "api_port"],
};
const GROUP_NAMES = /** @type {(keyof typeof GROUPS)[]} */ (Object.keys(GROUPS));
// The last two have panels of their own.
const GROUPED = [...Object.values(GROUPS).flat(), "clients", "prices"];

/** @param {HTMLElement} container */
export function createSettingsView(container) {
  const page = () =>
    h(
      "div.page",
      null,
      h(
        "div.settings-column",
        null,
        panel("group-browser", t("group.browser"), null, browserRows()),
        GROUP_NAMES.map((group) => [groupPanel(group), group === "general" && [clientsPanel(), ownPricesPanel()]]),
      ),
      h("div.settings-column", null, state.status && healthPanels(state.status)),
    );
  /** @type {string | null} */
  let reached = null;

  function draw() {
    render(container, page());
    const { id } = state.route;
    if (id === reached) return;
    // After a reload, the panel comes only with the first snapshot.
    const target = id ? container.querySelector(`section.${CSS.escape(id)}`) : null;
    if (target instanceof HTMLElement) goTo(target);
    reached = target && id;
  }

  function enter() {
    reached = null;
    loadProjects();
  }

  return { draw, enter };
}

/** @param {HTMLElement} section */
function goTo(section) {
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

/** @param {keyof typeof GROUPS} group */
function groupPanel(group) {
  const settings = [
    ...GROUPS[group].flatMap((name) => state.settings.filter((setting) => setting.name === name)),
    ...state.settings.filter((setting) => group === "general" && !GROUPED.includes(setting.name)),
  ];
  return settings.length > 0 && panel(`group-${group}`, t(`group.${group}`), null, settings.map(settingField));
}
