// The Cost view. Its ledger, period, stacking and machine are in the URL.

import { missingNotes } from "../agents/remotes.js";
import { h, render } from "../core/dom.js";
import { withCode } from "../core/inline-code.js";
import { prefer } from "../core/preferences.js";
import { navigate } from "../core/router.js";
import { onHint, redraw, settingValue, state, watch } from "../core/store.js";
import { select } from "../core/widgets.js";
import { unpricedPanel } from "../prices/unpriced.js";
import { breakdown } from "./breakdown.js";
import { budgetsPanel } from "./budgets.js";
import { chartPanel } from "./chart.js";
import { t } from "./messages.js";
import { costNotes } from "./notes.js";
import { currentChoice, hrefWith, PERIODS, ReportLoader } from "./reports.js";
import { historyProgress, summaryTiles } from "./summary.js";

/** @import { Choice, Reports } from "./reports.js" */

/** @param {HTMLElement} container */
export function createCostView(container) {
  const loader = new ReportLoader();
  const markStale = () => loader.markStale();
  watch(["spend", "remotes"], markStale);
  onHint("ledgerChanged", markStale);
  onHint("connected", markStale);
  document.addEventListener("visibilitychange", () => (document.hidden ? loader.cancel() : redraw()));

  function draw() {
    if (state.connection === "live") loader.loadIfDue();
    const { reports, error } = loader;
    const isTeam = currentChoice().ledger === "team";
    render(
      container,
      h(
        "div.page",
        null,
        toolbar(reports),
        error && h("p.problem", { role: "alert" }, withCode(error)),
        reports && missingNotes(reports.missing),
        !isTeam && state.ingest?.loading && historyProgress(state.ingest),
        reports
          ? content(reports, () => loader.load())
          : !error && h("p.faint", null, t(isTeam ? "loading.team" : "loading")),
      ),
    );
  }

  return { draw, enter: markStale, leave: () => loader.cancel() };
}

/** @param {Reports | null} reports */
function toolbar(reports) {
  const choice = currentChoice();
  const periods = PERIODS.map((period) =>
    h("a", { href: hrefWith({ period }), "aria-current": period === choice.period }, t(`period.${period}`)),
  );
  const known = reports?.by.machine.rows.map((row) => row.key) ?? [];
  const machines = [...new Set([...known, choice.machine])].filter(Boolean);
  const onchange = (/** @type {{ target: HTMLSelectElement }} */ event) =>
    navigate(hrefWith({ machine: event.target.value }));
  const notes = [t("listPrices"), ...(reports ? costNotes(reports) : [])];
  return h(
    "div.cost-toolbar",
    null,
    (settingValue("upstream_url") || choice.ledger) && ledgerSwitch(choice.ledger),
    h("nav.segments", { "aria-label": t("period") }, periods),
    !choice.ledger && state.remotes.length > 0 && remotesSwitch(choice),
    (machines.length > 1 || choice.machine) &&
      select({ "aria-label": t("machine"), onchange }, choice.machine, [
        ["", t("machine.all")],
        ...machines.map((name) => [name, name]),
      ]),
    h("p.faint", null, notes.join(" ")),
  );
}

/** @param {Choice} choice */
function remotesSwitch({ withRemotes, machine }) {
  const onchange = () => {
    prefer("remoteCosts", !withRemotes);
    if (machine) navigate(hrefWith({ machine: "" }));
  };
  const input = h("input.switch", { type: "checkbox", role: "switch", checked: withRemotes, onchange });
  return h("label.cost-remotes", null, input, t("remotes"));
}

/** @param {Choice["ledger"]} chosen */
function ledgerSwitch(chosen) {
  const links = /** @type {const} */ (["", "team"]).map((ledger) =>
    h(
      "a",
      { href: hrefWith({ ledger, machine: "" }), "aria-current": ledger === chosen },
      t(`ledger.${ledger || "own"}`),
    ),
  );
  return h("nav.segments", { "aria-label": t("ledger") }, links);
}

/**
 * @param {Reports} reports
 * @param {() => void} reload
 */
function content(reports, reload) {
  const { by } = reports;
  return [
    summaryTiles(reports),
    h("div.cost-middle", null, chartPanel(reports), budgetsPanel(reports, reload)),
    unpricedPanel(by.model, reports.choice, reload),
    h(
      "div.breakdowns",
      null,
      breakdown("model", by.model),
      breakdown("project", by.project),
      breakdown("source", by.source),
      by.machine.rows.length > 1 && breakdown("machine", by.machine),
      breakdown("session", by.session),
    ),
  ];
}
