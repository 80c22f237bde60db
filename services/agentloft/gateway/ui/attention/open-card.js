// The open card, which hangs below the row: the whole of what one agent needs.

import { avatar, inferredTag, paneButton } from "../agents/parts.js";
import { accountText, doingText, placeText, statusText, terminalText } from "../agents/words.js";
import { h } from "../core/dom.js";
import { age, joined, sourceName } from "../core/format.js";
import { icon } from "../core/icons.js";
import { href } from "../core/router.js";
import { iconButton } from "../core/widgets.js";
import { t } from "./messages.js";
import { everyAgent, isDismissible, needOf } from "./needs.js";
import { note, requestParts } from "./request.js";
import { closeCard, dismiss, OPEN_CARD_ID, openedCard } from "./selection.js";
import { TONES, whatText, whoText, whyText } from "./words.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Agent, Peer } from "../core/types.js" */
/** @import { Need } from "./needs.js" */

export function openCard() {
  const opened = openedCard();
  if (!opened) return null;
  const found = everyAgent().find(({ agent }) => agent.id === opened.id);
  const need = found && needOf(found.agent, found.peer);
  if (need) {
    opened.wasShown = true;
    return frame(opened.id, TONES[need.kind], heading(need, need), content(need), footer(need, need));
  }
  // It was answered while it was open.
  if (opened.wasShown) {
    closeCard();
    return null;
  }
  // A link that is followed late must say so.
  return found
    ? frame(opened.id, found.agent.status, heading(found, null), note(t("settled")), footer(found, null))
    : frame(opened.id, "waiting", h("h3", null, t("gone")), null, null);
}

/**
 * @param {string} id
 * @param {string} tone
 * @param {Child} head
 * @param {Child} body
 * @param {Child} foot
 */
function frame(id, tone, head, body, foot) {
  return h(
    "section.panel.open-need",
    {
      key: `open ${id}`,
      id: OPEN_CARD_ID,
      "data-key": id,
      "data-tone": tone,
      "aria-label": t("open"),
      tabindex: -1,
      mounted: present,
    },
    h("div.open-need-heading", null, head, iconButton("close", t("close"), { onclick: closeCard })),
    body,
    foot,
  );
}

/** @param {HTMLElement} element It stays below where its card was, since text that is being read must not move. */
function present(element) {
  const card =
    document.querySelector(`[aria-controls="${OPEN_CARD_ID}"]`) ?? document.querySelector(".needs-list, .needs-none");
  element.style.setProperty("--anchor", `${card?.getBoundingClientRect().left ?? 0}px`);
  element.focus({ preventScroll: true });
}

/**
 * @param {{ agent: Agent, peer: Peer | null }} whose
 * @param {Need | null} need
 */
function heading(whose, need) {
  const { agent } = whose;
  return [
    avatar(agent.id),
    h(
      "div",
      null,
      h(
        "div.open-need-title",
        null,
        h("h3", null, whoText(whose)),
        h("span.need-why", null, joined(need ? whyText(need) : statusText(agent), age(need?.since ?? agent.since))),
        inferredTag(agent),
      ),
      h("p", null, joined(placeText(agent), sourceName(agent.source), accountText(agent))),
    ),
  ];
}

/** @param {Need} need A new request is a new element, so that it is read from its top. */
function content(need) {
  const { agent } = need;
  return h(
    "div.open-need-body",
    { key: agent.request?.id ?? need.kind, tabindex: 0, role: "group", "aria-label": whyText(need) },
    need.kind === "blocked" && agent.inferred && note(t("inferred")),
    subject(need),
  );
}

/** @param {Need} need */
function subject(need) {
  const { agent, kind, peer } = need;
  const prose = (/** @type {string | null} */ text) => text && h("p.request-prose", null, text);
  if (peer) return [kind === "blocked" && prose(doingText(agent)), note(t("onPeer", { name: peer.name }))];
  if (kind === "blocked" && agent.request) return requestParts(agent.request);
  if (kind === "finished") return prose(agent.lastMessage) || note(t("noDetail"));
  if (kind === "afterLimit") return prose(whatText(need));
  const reset = kind === "limit" && prose(doingText(agent));
  return agent.detail || reset ? [reset, prose(agent.detail)] : note(t("noDetail"));
}

/**
 * @param {{ agent: Agent, peer: Peer | null }} whose
 * @param {Need | null} need
 */
function footer({ agent, peer }, need) {
  const terminal = terminalText(agent);
  const canDismiss = need && isDismissible(need);
  if (peer && !canDismiss) return null;
  return h(
    "div.open-need-footer",
    null,
    h("p.faint", null, need?.kind === "blocked" ? joined(t("answerThere"), terminal) : terminal, paneButton(agent)),
    h(
      "div.open-need-actions",
      null,
      canDismiss && h("button.button", { type: "button", onclick: () => dismiss(need) }, t("dismiss.short")),
      !peer &&
        h("a.button", { href: href("sessions", agent.id), onclick: closeCard }, icon("sessions"), t("transcript")),
    ),
  );
}
