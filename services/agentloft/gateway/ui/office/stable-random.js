/** Choices that look random but follow from a name, so that they are the same on every page and reload. */

/** A whole number from 0 to 2^32. @param {...(string | number)} parts */
export function hash(...parts) {
  const text = parts.join("/");
  let value = 2166136261;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 16777619);
  value = Math.imul(value ^ (value >>> 15), 2246822507);
  return (value ^ (value >>> 13)) >>> 0;
}

/** @template T @param {readonly T[]} choices @param {...(string | number)} parts @returns {T} */
export function pick(choices, ...parts) {
  return choices[hash(...parts) % choices.length];
}
