// What the Cost view is asked to show. All of it is in the address, so that Back, reload and bookmarks work.

import { href } from "../core/router.js";
import { settingValue, state } from "../core/store.js";
import { dateOf, dayKey } from "./calendar.js";
import { monthOf, PERIODS, rangeOf } from "./ranges.js";

/** @import { Range } from "./ranges.js" */
/** @typedef {(typeof FILTERS)[number]} Filter */
/** @typedef {Filter | (typeof TIMES)[number]} Grouping */

/**
 * @typedef {object} Choice
 * @property {(typeof PERIODS)[number] | "dates"} period
 * @property {Range} range
 * @property {Partial<Record<Filter, string[]>>} filters Only those that have a value.
 * @property {Grouping} by
 * @property {Grouping | ""} split
 * @property {(typeof STACKS)[number]} stack The chart's colours.
 * @property {"team" | ""} ledger The hub's, or this machine's.
 * @property {string} hub The address of the hub whose ledger it is.
 * @property {boolean} hasClients Whether this machine's ledger is shown, and it has some.
 * @property {boolean} withRemotes Whether the user's other machines are added in.
 */

const FILTERS = /** @type {const} */ ([
  "client",
  "project",
  "branch",
  "session",
  "model",
  "source",
  "account",
  "machine",
]);
const TIMES = /** @type {const} */ (["hour", "day", "week", "month"]);
export const STACKS = /** @type {const} */ (["model", "client", "project", "source", "machine"]);
const NEVER_ON_A_HUB = ["branch", "account"];

/** @returns {Choice} */
export function currentChoice() {
  const { query } = state.route;
  const isTeam = query.get("ledger") === "team";
  const ledger = isTeam ? "team" : "";
  const offered = groupingsOf(ledger);
  const named = (/** @type {string} */ name) => offered.find((each) => each === query.get(name));
  const filters = Object.fromEntries(
    FILTERS.filter((name) => offered.includes(name))
      .map((name) => [name, [...new Set(query.getAll(name))].filter(Boolean)])
      .filter(([, values]) => values.length),
  );
  const dates = { first: daysNamed(query.get("since")).first, last: daysNamed(query.get("until")).last };
  const preset = PERIODS.find((each) => each === query.get("period")) ?? "30d";
  const period = dates.first || dates.last || query.get("period") === "dates" ? "dates" : preset;
  const hasClients = !isTeam && Object.keys(settingValue("clients") ?? {}).length > 0;
  const [usualBy, usualSplit] = usualGroupings(filters, hasClients).filter((each) => offered.includes(each));
  const by = named("by") ?? usualBy ?? "session";
  const split = named("split") ?? (named("by") ? undefined : usualSplit);
  return {
    period,
    range: period === "dates" ? dates : rangeOf(period),
    filters,
    by,
    split: split && split !== by ? split : "",
    stack: STACKS.find((each) => each === query.get("stack")) ?? "model",
    ledger,
    hub: isTeam ? String(settingValue("upstream_url") ?? "") : "",
    hasClients,
    withRemotes: !isTeam && state.preferences.remoteCosts && state.remotes.length > 0,
  };
}

/** What the address asks for in vain. Unsaid, a slip in it would pass for the report that was meant. */
export function unusedParts() {
  const { period, range, filters, by, split, stack, ledger } = currentChoice();
  /** @type {Record<string, string | string[]>} */
  const used = { ...NO_FILTERS, ...filters, period, by, split: [by, split], stack, ledger };
  /** @type {(part: [string, string]) => boolean} */
  const isUnused = ([name, value]) => {
    if (name === "since") return daysNamed(value).first !== range.first || !range.first;
    if (name === "until") return daysNamed(value).last !== range.last || !range.last;
    return Object.hasOwn(used, name) && ![used[name]].flat().includes(value);
  };
  return [...state.route.query].filter((part) => part[1] && isUnused(part)).map((part) => part.join("="));
}

/**
 * @param {Choice["ledger"]} ledger
 * @returns {Grouping[]}
 */
export function groupingsOf(ledger) {
  return [...FILTERS, ...TIMES].filter((each) => ledger !== "team" || !NEVER_ON_A_HUB.includes(each));
}

/**
 * @param {Grouping} grouping
 * @returns {grouping is (typeof TIMES)[number]}
 */
export function isTime(grouping) {
  return TIMES.some((each) => each === grouping);
}

/** @param {Record<string, string | string[]>} changes To the address. An empty value takes its name out. */
export function hrefWith(changes) {
  const { query } = state.route;
  const current = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
  return href("cost", null, { ...current, ...changes });
}

/** The changes that take every filter off. */
export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, ""]));

/** @param {Range} range The changes that choose it: by its name, if it has one. */
export function choosing({ first, last }) {
  const period = PERIODS.find((each) => rangeOf(each).first === first && rangeOf(each).last === last);
  return period ? { period, since: "", until: "" } : { period: "", since: first, until: last };
}

/**
 * Until the user picks their own, each click on a row goes one level down: a client's projects, a project's branches.
 * @param {Choice["filters"]} filters
 * @param {boolean} hasClients
 * @returns {Grouping[]}
 */
function usualGroupings({ client, project, branch, session }, hasClients) {
  if (session) return ["day", "model"];
  if (branch) return ["session"];
  if (project) return ["branch"];
  if (client) return ["project", "branch"];
  return hasClients ? ["client", "project"] : ["project"];
}

/**
 * @param {string | null} text A day or a month. Anything else leaves the range open.
 * @returns {Range}
 */
function daysNamed(text) {
  const isDay = (/** @type {string} */ key) => /^\d{4}-/.test(key) && dayKey(dateOf(key)) === key;
  if (text && isDay(text)) return { first: text, last: text };
  return isDay(`${text}-01`) ? monthOf(`${text}-01`) : { first: "", last: "" };
}
