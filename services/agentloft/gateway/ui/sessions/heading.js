// The bar above a transcript: what the session is, and what can be done with it.

import { paneButton, statusBadge } from "../agents/parts.js";
import { h } from "../core/dom.js";
import { clockTime, joined, sourceName } from "../core/format.js";
import { icon } from "../core/icons.js";
import { remoteOf, withRemote } from "../core/remotes.js";
import { href } from "../core/router.js";
import { redraw } from "../core/store.js";
import { downloading, iconButton } from "../core/widgets.js";
import { sessionPath } from "./catalog.js";
import { changesHref } from "./changes.js";
import { t } from "./messages.js";
import { costText, sessionOf, titleText } from "./words.js";

/** @import { Agent } from "../core/types.js" */
/** @import { Catalog } from "./catalog.js" */
/** @import { Session } from "./types.js" */

const COPIED_MS = 2000;

/** @type {{ command: string, worked: boolean } | null} */
let copied = null;
/** @type {string | null} The session whose actions are unfolded. A phone has no room to show them always. */
let unfolded = null;

/**
 * @param {Catalog} catalog
 * @param {string | null} id
 * @param {Agent | undefined} agent
 * @param {() => void} openDrawer
 */
export function heading(catalog, id, agent, openDrawer) {
  const detail = id ? catalog.detail(id) : null;
  const session = detail?.session ?? (agent && sessionOf(agent));
  const parent = session?.parent ? catalog.detail(session.parent)?.session : null;
  const command = detail?.resumeCommand;
  const toggleActions = () => {
    unfolded = unfolded === id ? null : id;
    redraw();
  };
  return h(
    "header.session-heading",
    { "data-empty": !session },
    h("span.drawer-button", null, iconButton("list", t("sessions"), { onclick: openDrawer })),
    session && [
      h(
        "div.session-about",
        null,
        h(
          "div.session-name",
          null,
          parent && h("a.parent-link.truncate", { href: href("sessions", parent.id) }, titleText(parent)),
          parent && icon("right"),
          h("h2.truncate", { title: titleText(session, agent) }, withRemote(session.id, titleText(session, agent))),
          agent && statusBadge(agent),
        ),
        facts(session, agent),
      ),
      h("strong.session-total.number", null, costText(session, agent)),
      iconButton("more", t("actions"), {
        class: "actions-button",
        "aria-expanded": unfolded === id,
        onclick: toggleActions,
      }),
      h(
        "div.session-actions",
        null,
        agent && paneButton(agent),
        detail?.file &&
          h(
            "a.button",
            { href: changesHref(session.id), title: t("changes"), onclick: () => unfolded === id && toggleActions() },
            labelled("changes", t("changes")),
          ),
        command && copyButton(command, remoteOf(session.id)),
        detail?.file &&
          h(
            "a.button",
            { ...downloading(`${sessionPath(session.id)}/export`), title: t("export.help") },
            labelled("download", t("export")),
          ),
      ),
      copied && copied.command === command && !copied.worked && h("code.code-block", null, command),
    ],
  );
}

/**
 * @param {Session} session
 * @param {Agent | undefined} agent
 */
function facts({ source, project, folder, startedAt, shortId }, agent) {
  const started = startedAt && clockTime(startedAt);
  const text = joined(sourceName(source), agent?.model, project, agent?.branch, started, shortId);
  return h("p.session-facts.truncate", { title: folder }, text);
}

/**
 * @param {string} command
 * @param {string | null} remote
 */
function copyButton(command, remote) {
  const isCopied = copied?.command === command && copied.worked;
  const props = { type: "button", title: command, onclick: () => copy(command) };
  const label = remote === null ? t("copyResume") : t("copyResume.remote", { name: remote });
  return h("button.button", props, isCopied ? labelled("check", t("copied")) : labelled("copy", label));
}

/**
 * @param {Parameters<typeof icon>[0]} iconName
 * @param {string} label Out of sight where the actions share a narrow line with the title.
 */
function labelled(iconName, label) {
  return [icon(iconName), h("span.action-label", null, label)];
}

/** @param {string} command */
async function copy(command) {
  try {
    await navigator.clipboard.writeText(command);
    copied = { command, worked: true };
    setTimeout(() => {
      copied = null;
    }, COPIED_MS);
  } catch {
    // Over plain HTTP from another machine there is no clipboard, so the command is shown instead.
    copied = { command, worked: false };
  }
  redraw();
}
