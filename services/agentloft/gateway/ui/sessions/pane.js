// What stands beside the sidebar: a transcript, or why there is none.

import { detailLine } from "../agents/parts.js";
import { doingText, statusText } from "../agents/words.js";
import { h } from "../core/dom.js";
import { age, joined } from "../core/format.js";
import { icon } from "../core/icons.js";
import { state } from "../core/store.js";
import { conversation } from "./conversation.js";
import { errorNotice } from "./elements.js";
import { t } from "./messages.js";
import { costText, reasonText } from "./words.js";

/** @import { Agent } from "../core/types.js" */
/** @import { LoadedTranscript } from "./loaded-transcript.js" */
/** @import { Session } from "./types.js" */

export function nothingShown() {
  const follow = state.status?.follow;
  if (follow?.cause === "no_log_yet") return placard(t("blank.title"), reasonText(follow));
  return follow && placard(t("idle.title"), reasonText(follow), t("idle.help"));
}

/**
 * @param {LoadedTranscript} transcript
 * @param {Session | undefined} session
 * @param {Agent | undefined} agent
 */
export function transcriptPane(transcript, session, agent) {
  const { page, condition, error } = transcript;
  const isBlank = condition === "unknown" ? !!agent : page && !page.entries.length && !page.start && !page.more;
  return [
    condition === "deleted" && placard(t("deleted.title"), session && t("deleted.cost", { cost: costText(session) })),
    condition === "unknown" && !agent && placard(t("unknown.title"), t("unknown.help")),
    isBlank && placard(t("blank.title"), agent && t("blank.help")),
    !!page?.start && h("p.divider.loading", null, t("loading")),
    page && conversation(transcript, page, agent, session?.folder ?? null),
    page?.more && h("p.divider.loading", null, t("loading")),
    page && !page.more && agent && presentLine(agent),
    page && !page.more && !agent && whyNothingFollows(),
    error && errorNotice(error),
  ];
}

/** A followed session stays on the page after it ends. */
function whyNothingFollows() {
  const follow = state.status?.follow;
  return !state.route.id && follow && !follow.id && h("p.divider", { role: "status" }, reasonText(follow));
}

/** @param {Agent} agent What it is doing now, which its log cannot say yet. */
function presentLine(agent) {
  const { status, activity, toolSince, since } = agent;
  // Nothing says when it began to think, and the age of its whole turn would pass for that.
  const hasAge = status !== "waiting" && activity?.kind !== "think";
  return h(
    "div.present",
    { "data-tone": status },
    status === "working" ? h("span.pulse") : icon(status),
    h("strong", null, statusText(agent)),
    h("span.faint.truncate", null, joined(doingText(agent), hasAge && age(toolSince ?? since))),
    status === "blocked" && detailLine(agent),
  );
}

/**
 * @param {string} title
 * @param {(string | undefined)[]} lines
 */
function placard(title, ...lines) {
  const paragraphs = lines.map((line) => line && h("p", null, line));
  return h("div.placard", { role: "status" }, icon("sessions"), h("h2", null, title), paragraphs);
}
