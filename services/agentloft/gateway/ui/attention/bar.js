// The Needs you row. It keeps its height when empty, so that the view below does not jump.

import { avatar, paneButton, statusCounts } from "../agents/parts.js";
import { details } from "../agents/words.js";
import { h } from "../core/dom.js";
import { age } from "../core/format.js";
import { icon } from "../core/icons.js";
import { markSeen } from "../core/preferences.js";
import { href } from "../core/router.js";
import { redraw, state } from "../core/store.js";
import { iconButton } from "../core/widgets.js";
import { t } from "./messages.js";
import { currentNeeds, isDismissible } from "./needs.js";
import { whatText, whoText, whyText } from "./words.js";

/** @import { Need } from "./needs.js" */

const CARD_WIDTH = 290;
const LABEL_AND_BUTTON_WIDTH = 250;
// Peers decide how long the list is, and must not be able to stall the page.
const MOST_SHOWN = 120;

let expanded = false;

export function needsYouBar() {
  const needs = currentNeeds();
  const fitting = Math.max(1, Math.floor((innerWidth - LABEL_AND_BUTTON_WIDTH) / CARD_WIDTH));
  if (needs.length <= fitting) expanded = false;
  const shown = needs.slice(0, expanded ? MOST_SHOWN : fitting);
  return h(
    "section.needs",
    { "aria-label": t("title"), "data-count": needs.length, style: { "--columns": fitting } },
    h("h2.needs-title", null, h("span", null, t("title")), h("span.needs-count.number", null, needs.length)),
    needs.length
      ? h("ul.plain-list.needs-list", { tabindex: expanded ? 0 : null }, shown.map(card))
      : h("div.needs-none", null, h("p", null, icon("check"), t("none")), statusCounts(state.agents)),
    needs.length > fitting && overflowButtons(needs, needs.length - fitting),
  );
}

/**
 * @param {Need[]} needs
 * @param {number} hidden
 */
function overflowButtons(needs, hidden) {
  const marks = needs.filter(isDismissible).map((need) => need.mark);
  const toggle = () => {
    expanded = !expanded;
    redraw();
  };
  return h(
    "div.needs-buttons",
    null,
    h(
      "button.button",
      { type: "button", "aria-expanded": expanded, onclick: toggle },
      expanded ? t("fewer") : t("more", { count: hidden }),
    ),
    expanded &&
      marks.length > 0 &&
      h("button.button", { type: "button", onclick: () => markSeen(...marks) }, t("dismissAll")),
  );
}

/** @param {Need} need */
function card(need) {
  const { agent, kind, peer } = need;
  const what = whatText(need);
  const isCommand = agent.reason === "permission" && agent.detail;
  return h(
    "li.need",
    { key: agent.id, "data-key": agent.id, "data-kind": kind, "data-tone": kind === "finished" ? "waiting" : kind },
    h(
      peer ? "div.need-body" : "a.need-body",
      { href: peer ? null : href("sessions", agent.id), title: details(agent, null, peer?.name ?? null).join("\n") },
      avatar(agent.id),
      h(
        "span.need-line",
        null,
        h("strong.truncate", null, whoText(need)),
        h("span.need-age.number", null, age(need.since)),
      ),
      h(
        "span.need-line",
        null,
        h("span.need-why", null, whyText(need)),
        h(isCommand ? "code.truncate" : "span.truncate", null, what),
      ),
    ),
    paneButton(agent),
    isDismissible(need) &&
      iconButton("close", t("dismiss", { name: agent.label }), { onclick: () => markSeen(need.mark) }),
  );
}
