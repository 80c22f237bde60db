// The count in the tab's title and icon, which must stay right while the tab is hidden.

import { pixelPath } from "../core/icons.js";
import { HOUSE, WINDOWS } from "../core/logo.js";
import { state, watch } from "../core/store.js";
import { t } from "./messages.js";
import { currentNeeds } from "./needs.js";

const DIGITS = [
  ".#. ##. .#. .#. ###",
  "### ..# ### #.. ###",
  "### ..# .## ..# ###",
  "#.# #.# ### ..# ..#",
  "### #.. ### ..# ###",
  "### #.. ### #.# ###",
  "### ..# ..# .#. .#.",
  "### #.# ### #.# ###",
  "### #.# ### ..# ###",
];
const MANY = "... .#. ### .#. ...";
const BADGE_COLOURS = { blocked: "#ffc233", error: "#ff8f85", finished: "#9ccbf5" };

export function keepTabCurrent() {
  const link = /** @type {HTMLLinkElement} */ (document.querySelector("link[rel=icon]"));
  watch(["agents", "peers", "preferences", "connection", "status"], () => {
    const isCutOff = state.connection === "lost" || state.connection === "signedOut";
    const needs = state.connection === "live" ? currentNeeds() : [];
    const name = state.status?.demo ? t("tab.demo") : "agentloft";
    const title = needs.length ? `(${needs.length}) ${name}` : name;
    document.title = isCutOff ? t("tab.disconnected") : title;
    const address = `data:image/svg+xml,${encodeURIComponent(favicon(needs, isCutOff))}`;
    if (link.href !== address) link.href = address;
  });
}

/**
 * @param {import("./needs.js").Need[]} needs
 * @param {boolean} isCutOff
 */
function favicon(needs, isCutOff) {
  const house = `<g transform="translate(2 2)"><path fill="${isCutOff ? "#8c8279" : "#c4562b"}" d="${pixelPath(HOUSE)}"/>
    <path fill="${isCutOff ? "#4a433d" : "#ffd98a"}" d="${pixelPath(WINDOWS)}"/></g>`;
  const badge = needs.length
    ? `<rect x="6" y="2" width="10" height="14" rx="2" fill="${BADGE_COLOURS[needs[0].kind]}"/>
      <path fill="#24140b" transform="translate(8 4) scale(2)" d="${pixelPath(DIGITS[needs.length - 1] ?? MANY)}"/>`
    : "";
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" shape-rendering="crispEdges">${house}${badge}</svg>`;
}
