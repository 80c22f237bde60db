// Pixel icons, drawn here as text: rows are separated by spaces, and # is a lit pixel.

import { h } from "./dom.js";

const ICONS = {
  office: "...#... ..###.. .#####. ####### .#...#. .#.#.#. .#.#.#.",
  list: "#.##### ....... #.##### ....... #.##### ....... #.#####",
  dashboard: "###.### ###.### ###.### ....... ###.### ###.### ###.###",
  sessions: "####### #.....# #.###.# #.....# ####### .##.... .#.....",
  cost: "......# ......# ..#...# ..#.#.# #.#.#.# #.#.#.# #.#.#.#",
  waits: "####### .#...#. ..#.#.. ...#... ..###.. .#####. #######",
  settings: ".##.... ####### .##.... ....... ....##. ####### ....##.",
  working: ".#..... .###... .####.. .#####. .####.. .###... .#.....",
  blocked: "..##... ..##... ..##... ..##... ....... ..##... ..##...",
  waiting: ".#.#... ....... ####### #####.# ####### #####.. .###...",
  rate_limited: "..###.. .###... ###.... ###.... ####..# .###### ..####.",
  error: "##...## ###.### .#####. ..###.. .#####. ###.### ##...##",
  check: "....... ......# .....## #...##. ##.##.. .###... ..#....",
  close: "....... .#...#. ..#.#.. ...#... ..#.#.. .#...#. .......",
  terminal: "....... #...... .#..... ..#.... .#..... #..#### .......",
  pencil: ".....#. ....### ...###. ..###.. .###... #.#.... ##.....",
  peer: "####### #.....# #.....# #.....# ####### ...#... .#####.",
  remote: "####### #.#...# ####### ....... ####### #.#...# #######",
  copy: "#####.. #...... #.##### #.#...# #.#...# ..#...# ..#####",
  changes: "...#... ...#... .#####. ...#... ...#... ....... .#####.",
  download: "...#... ...#... .#####. ..###.. ...#... #.....# #######",
  more: "....... ....... ....... #..#..# ....... ....... .......",
  left: "....... ....#.. ...##.. ..###.. ...##.. ....#.. .......",
  right: "....... ..#.... ..##... ..###.. ..##... ..#.... .......",
  down: "....... ....... .#####. ..###.. ...#... ....... .......",
};

/** @type {Map<string, string>} */
const paths = new Map();

/** @param {string} drawing */
export function pixelPath(drawing) {
  const runs = (/** @type {string} */ row, /** @type {number} */ y) =>
    [...row.matchAll(/#+/g)].map((run) => `M${run.index} ${y}h${run[0].length}v1h-${run[0].length}z`);
  const path = paths.get(drawing) ?? drawing.split(" ").flatMap(runs).join("");
  paths.set(drawing, path);
  return path;
}

/**
 * Decoration only: the words beside it, or its button's label, carry the meaning.
 * @param {keyof typeof ICONS} name
 */
export function icon(name) {
  return h(
    "svg.icon",
    { viewBox: "0 0 7 7", "aria-hidden": true, "data-icon": name },
    h("path", { d: pixelPath(ICONS[name]) }),
  );
}
