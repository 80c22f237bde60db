// The Waits view: how long this machine's agents stood blocked and on what, and each agent's day.

import { h, render } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { withCode } from "../core/inline-code.js";
import { state } from "../core/store.js";
import { t } from "./messages.js";
import { currentChoice, hrefWith, Loader, PERIODS, SINCE } from "./reports.js";
import { summary } from "./summary.js";
import { timelinePanel } from "./timeline.js";

/** @import { Timeline, WaitReport } from "./reports.js" */

/** @param {HTMLElement} container */
export function createWaitsView(container) {
  /** @type {Loader<WaitReport>} */
  const report = new Loader("/api/waits");
  /** @type {Loader<Timeline>} */
  const timeline = new Loader("/api/waits/timeline");

  function draw() {
    const { period, day, project } = currentChoice();
    if (state.connection === "live") {
      report.loadIfDue({ since: SINCE[period], project });
      timeline.loadIfDue({ day, project });
    }
    const note = report.error
      ? h("p.problem", { role: "alert" }, withCode(report.error))
      : h("p.faint", null, t("loading"));
    render(
      container,
      h(
        "div.page",
        null,
        toolbar(period, project),
        report.answer ? summary(report.answer, report.isBehind) : note,
        !report.error && timelinePanel(day, timeline),
      ),
    );
  }

  return { draw };
}

/**
 * @param {string} chosen
 * @param {string} project
 */
function toolbar(chosen, project) {
  const periods = PERIODS.map((period) =>
    h("a", { href: hrefWith({ period }), "aria-current": period === chosen }, t(`period.${period}`)),
  );
  const clear = { href: hrefWith({ project: "" }), title: t("allProjects") };
  return h(
    "div.waits-toolbar",
    null,
    h("nav.segments", { "aria-label": t("period") }, periods),
    project && h("a.button", clear, h("span.truncate", null, project), icon("close")),
  );
}
