/** @typedef {Record<string, string | string[] | number | boolean | null | undefined>} Query */

/**
 * A list repeats its name. Values that are null, undefined or empty are left out.
 * @param {string} path
 * @param {Query} query
 */
export function withQuery(path, query) {
  const search = new URLSearchParams();
  for (const [name, given] of Object.entries(query)) {
    for (const value of [given ?? ""].flat()) if (value !== "") search.append(name, String(value));
  }
  return search.size ? `${path}?${search}` : path;
}
