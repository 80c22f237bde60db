// Every view, in the order of the tabs.

import { createDashboardView } from "./agents/dashboard.js";
import { createListView } from "./agents/list.js";
import { createOfficeView } from "./agents/office-view.js";
import { createCostView } from "./cost/view.js";
import { createSessionsView } from "./sessions/view.js";
import { createSettingsView } from "./settings/view.js";

/** @type {import("./core/router.js").ViewEntry[]} */
export const VIEWS = [
  { name: "office", create: createOfficeView },
  { name: "list", create: createListView },
  { name: "dashboard", create: createDashboardView },
  { name: "sessions", create: createSessionsView },
  { name: "cost", create: createCostView },
  { name: "settings", create: createSettingsView },
];
