// What is running, what it reads and what it sends.

import { noPeers, sourceList } from "../agents/empty.js";
import { h } from "../core/dom.js";
import { whole } from "../core/format.js";
import { icon } from "../core/icons.js";
import { withCode } from "../core/inline-code.js";
import { messageText } from "../core/server-messages/index.js";
import { state } from "../core/store.js";
import { panel } from "../core/widgets.js";
import { t } from "./messages.js";

/** @import { Service, Sharing, SystemStatus } from "../core/types.js" */

const LOOKS = /** @type {const} */ ({
  running: { tone: "working", iconName: "check" },
  degraded: { tone: "blocked", iconName: "blocked" },
  stopped: { tone: "error", iconName: "error" },
});

/** @param {SystemStatus} status */
export function healthPanels({ services, sources, version }) {
  return [
    panel(
      "services",
      t("services"),
      h("span.faint.version", null, `agentloft ${version}`),
      h("ul.plain-list", null, services.map(serviceItem)),
    ),
    sources.length > 0 && panel("sources", t("sources"), null, sourceList(sources)),
    state.sharing && datagramPanel(state.sharing),
  ];
}

/** @param {Service} service */
function serviceItem(service) {
  const { tone, iconName } = LOOKS[service.state];
  const counters = Object.entries(service.counters).filter(([, count]) => count);
  return h(
    "li.service",
    { key: service.name, "data-service": service.name },
    h("strong", null, service.name),
    h("span.faint.number", null, service.pid && `pid ${service.pid}`),
    h("span.status-badge", { "data-tone": tone }, icon(iconName), t(`service.${service.state}`)),
    service.messages.map((problem) => h("p.problem", null, withCode(messageText(problem)))),
    counters.length > 0 && h("p.faint", null, counters.map(([name, count]) => `${name} ${whole(count)}`).join(" · ")),
  );
}

/** @param {Sharing} sharing */
function datagramPanel({ enabled, datagram }) {
  return panel(
    "datagram",
    t("datagram"),
    null,
    h("p.faint", null, t(enabled ? "datagram.on" : "datagram.off")),
    h(
      "pre.code-block",
      { tabindex: 0 },
      // Each agent is set apart for reading, without a character being added.
      datagram.split(/(?=\{"id":)/).map((part) => h("span", null, part)),
    ),
    !state.peers.length && noPeers(),
  );
}
