import { sourceName } from "../core/format.js";
import { t } from "./messages.js";

/**
 * @param {string} grouping
 * @param {string} key A report row's.
 */
export function keyName(grouping, key) {
  return (grouping === "source" ? sourceName(key) : key) || t("unnamed");
}
