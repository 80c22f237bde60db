// Which calls the Cost view is about: whose, of which days, and under which filters.

import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { prefer } from "../core/preferences.js";
import { navigate } from "../core/router.js";
import { settingValue, state } from "../core/store.js";
import { dayField, iconButton } from "../core/widgets.js";
import { today } from "./calendar.js";
import { choosing, currentChoice, hrefWith, NO_FILTERS } from "./choice.js";
import { t } from "./messages.js";
import { costNotes } from "./notes.js";
import { lastDaySoFar, neighbour, PERIODS } from "./ranges.js";
import { keyName, rowName, spanText } from "./words.js";

/** @import { Choice, Filter } from "./choice.js" */
/** @import { Reports } from "./reports.js" */

const EARLIEST = "2000-01-01";
const LATEST = "2099-12-31";

/** @param {Reports | null} reports */
export function toolbar(reports) {
  const choice = currentChoice();
  const notes = [t("listPrices"), ...(reports ? costNotes(reports) : [])];
  return h(
    "div.cost-toolbar",
    null,
    (settingValue("upstream_url") || choice.ledger) && ledgerSwitch(choice.ledger),
    periodSwitch(choice),
    choice.period === "dates" && h("div.cost-dates", null, dateField("since", choice), "–", dateField("until", choice)),
    !choice.ledger && state.remotes.length > 0 && remotesSwitch(choice),
    h("p.faint", null, notes.join(" ")),
  );
}

/**
 * It stays in sight, since a row far down the page can change it.
 * @param {Reports | null} reports
 * @param {boolean} isBehind Whether they are still of the choice before.
 */
export function scopeBar(reports, isBehind) {
  const { range, filters } = currentChoice();
  const span = reports?.by.model.span;
  const chips = Object.entries(filters).flatMap(([name, values]) =>
    values.map((value) => chip(/** @type {Filter} */ (name), value, values, reports)),
  );
  /** @type {(direction: -1 | 1, name: "earlier" | "later", isPossible: boolean) => import("../core/dom.js").Child} */
  const step = (direction, name, isPossible) => {
    const onclick = () => navigate(hrefWith(choosing(neighbour(range, direction))));
    return iconButton(direction < 0 ? "left" : "right", t(`period.${name}`), { onclick, disabled: !isPossible });
  };
  return h(
    "div.cost-scope",
    { tabindex: -1, role: "group", "aria-label": t("scope") },
    h(
      "div.cost-span",
      null,
      step(-1, "earlier", range.first > EARLIEST && range.first <= (range.last || today())),
      step(1, "later", Boolean(range.first) && range.first <= range.last && range.last < today()),
      span &&
        h("p", { "aria-busy": isBehind }, h("strong", null, spanText(span)), " ", h("span.faint", null, span.timezone)),
    ),
    chips,
    chips.length > 1 && h("a.link-button", { href: hrefWith(NO_FILTERS), onclick: focusScope }, t("filters.clear")),
  );
}

/** For a link that goes away with its own click, and would take the keyboard's place along. */
export function focusScope() {
  /** @type {HTMLElement | null} */ (document.querySelector(".cost-scope"))?.focus({ preventScroll: true });
}

/**
 * @param {Filter} filter
 * @param {string} value
 * @param {string[]} values
 * @param {Reports | null} reports
 */
function chip(filter, value, values, reports) {
  const session = filter === "session" && reports?.by.session.rows.find((row) => row.key === value);
  const name = session ? rowName(filter, session) : keyName(filter, value);
  const label = t("filters.remove", { filter: t(`group.${filter}`), name });
  const href = hrefWith({ [filter]: values.filter((each) => each !== value) });
  return h(
    "a.cost-chip",
    { key: `${filter} ${value}`, href, title: label, onclick: focusScope },
    h("span", null, t(`group.${filter}`)),
    h("strong.truncate", null, name),
    icon("close"),
  );
}

/** @param {Choice} choice */
function periodSwitch({ period: chosen, range }) {
  /** @type {(period: Choice["period"], since?: string, until?: string) => import("../core/dom.js").Child} */
  const link = (period, since = "", until = "") =>
    h("a", { href: hrefWith({ period, since, until }), "aria-current": period === chosen }, t(`period.${period}`));
  return h(
    "nav.segments",
    { "aria-label": t("period") },
    PERIODS.map((period) => link(period)),
    link("dates", range.first, chosen === "dates" ? range.last : lastDaySoFar(range)),
  );
}

/**
 * @param {"since" | "until"} name
 * @param {Choice} choice
 */
function dateField(name, { range }) {
  // Each typed digit is a change, and Back should not go through them all.
  const choose = (/** @type {string} */ day) => location.replace(hrefWith({ period: "dates", [name]: day }));
  const value = name === "since" ? range.first : range.last;
  return dayField({ value, min: EARLIEST, max: LATEST, "aria-label": t(`period.${name}`) }, choose);
}

/** @param {Choice} choice */
function remotesSwitch({ withRemotes, filters }) {
  const onchange = () => {
    prefer("remoteCosts", !withRemotes);
    if (filters.machine || filters.session) navigate(hrefWith({ machine: "", session: "" }));
  };
  const input = h("input.switch", { type: "checkbox", role: "switch", checked: withRemotes, onchange });
  return h("label.cost-remotes", null, input, t("remotes"));
}

/** @param {Choice["ledger"]} chosen Another ledger has other machines and clients, so the filters stay behind. */
function ledgerSwitch(chosen) {
  const links = /** @type {const} */ (["", "team"]).map((ledger) =>
    h(
      "a",
      { href: hrefWith({ ...NO_FILTERS, ledger }), "aria-current": ledger === chosen },
      t(`ledger.${ledger || "own"}`),
    ),
  );
  return h("nav.segments", { "aria-label": t("ledger") }, links);
}
