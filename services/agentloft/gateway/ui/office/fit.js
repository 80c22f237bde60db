/** Chooses how large to draw the room and how closely to seat people: as large as lets everyone in. */

import { pack, shapesOf } from "./packing.js";

/** @import { Packing } from "./packing.js" */
/** @import { Rect } from "./pixels.js" */
/** @import { Zone } from "./seating.js" */
/** @typedef {{width: number, height: number, pixelRatio: number}} Viewport In CSS pixels. */
/** @typedef {typeof ROOMY} Style */
/** @typedef {ReturnType<typeof measure>} Measures In art pixels. */
/** @typedef {{bay: number, hasDesk: boolean, firstPouf: number, poufs: number, width: number}} Run Seats in a row. */
/** @typedef {{measures: Measures, runs: Run[][], packing: Packing}} Fit `runs` has a list for each zone. */

export const WALL_HEIGHT = 52;
export const LOUNGE_WIDTH = 112;
export const RUG_MARGIN = 3;

const SMALLEST_SCALE = 1.5;
const LARGEST_SCALE = 6;
const NARROW_WINDOW = 640;
const LONGEST_RUN = 170;

const ROOMY = { deskWidth: 50, labelLines: 2, sparePoufs: 1, headroom: 23, aisle: 6 };
/** From the most generous. */
const STYLES = [ROOMY, { ...ROOMY, sparePoufs: 0 }, { ...ROOMY, sparePoufs: 0, deskWidth: 37 }];
const CROWDED = { ...ROOMY, sparePoufs: 0, deskWidth: 37, labelLines: 1 };
const CROWDED_STYLES = [CROWDED, { ...CROWDED, headroom: 21, aisle: 1 }];

/** @param {Zone[]} zones @param {Viewport} viewport @returns {Fit} */
export function fit(zones, viewport) {
  const choices = scalesFor(viewport).flatMap((scale) =>
    [...(scale >= 2 ? STYLES : []), ...(scale < 2.5 ? CROWDED_STYLES : [])].map((style) =>
      measure(viewport, scale, style),
    ),
  );
  for (const measures of choices) {
    const tried = attempt(zones, measures, 1);
    if (fits(tried))
      return mostEven([tried, ...[0.85, 0.7, 0.55, 0.4].map((share) => attempt(zones, measures, share))]);
  }
  // The room has to scroll. A phone does so readily, and then has no need to squeeze its labels.
  const roomy = choices.findLast((measures) => measures.isNarrow && measures.labelLines === 2);
  return attempt(zones, roomy ?? choices[choices.length - 1], 1);
}

/** CSS pixels to an art pixel, largest first. Each is a whole number of the screen's own. @param {Viewport} viewport */
function scalesFor({ width, pixelRatio }) {
  const largest = Math.min(LARGEST_SCALE, width / (width <= NARROW_WINDOW ? 156 : 280));
  const least = Math.ceil(SMALLEST_SCALE * pixelRatio);
  const most = Math.max(least, Math.floor(largest * pixelRatio));
  return Array.from({ length: most - least + 1 }, (_, step) => (most - step) / pixelRatio);
}

/** Text keeps its size whatever the scale. @param {Viewport} viewport @param {number} scale @param {Style} style */
function measure(viewport, scale, style) {
  const art = (/** @type {number} */ cssPixels) => Math.ceil(cssPixels / scale);
  const [width, height] = [art(viewport.width), Math.floor(viewport.height / scale)];
  const isNarrow = viewport.width <= NARROW_WINDOW;
  const fontSize = scale >= 4 ? 13 : scale >= 2.5 ? 11 : 10;
  const labelHeight = art(style.labelLines * (fontSize + 2) + 4);
  const labelDrop = style.labelLines === 1 ? 10 : scale < 3 ? 12 : 15;
  const left = isNarrow ? 2 : LOUNGE_WIDTH;
  const top = WALL_HEIGHT + (isNarrow ? 39 + labelHeight : 6);
  return {
    ...style,
    scale,
    width,
    height,
    isNarrow,
    fontSize,
    labelHeight,
    /** From the top of a desk to its label. */
    labelDrop,
    signHeight: art(fontSize + 7),
    deskPitch: Math.max(style.deskWidth + 2, art(66)),
    poufPitch: Math.max(24, art(fontSize * 5 + 4)),
    rowHeight: style.headroom + labelDrop + labelHeight + 1,
    /** @type {Rect} */
    workArea: { x: left, y: top, width: width - left - 3, height: height - top },
  };
}

/** @param {Zone[]} zones @param {Measures} measures @param {number} share Of the width. @returns {Fit} */
function attempt(zones, measures, share) {
  const { workArea, rowHeight, signHeight, aisle } = measures;
  const extraWidth = 2 * RUG_MARGIN + aisle;
  const limit = workArea.width * share;
  const runs = zones.map((zone) => runsOf(zone, measures, Math.min(LONGEST_RUN, workArea.width - extraWidth)));
  const blocks = runs.map((each) =>
    shapesOf(
      each.map((run) => run.width),
      limit - extraWidth,
    ),
  );
  return { measures, runs, packing: pack(blocks, limit, { rowHeight, extraWidth, extraHeight: signHeight + 3 }) };
}

/** @param {Fit} tried */
function fits({ measures: { workArea }, packing }) {
  return packing.height <= workArea.height && packing.width <= workArea.width;
}

/** The one that fills the floor in both directions. @param {Fit[]} tried */
function mostEven(tried) {
  const filled = (/** @type {Fit} */ { measures: { workArea }, packing }) =>
    Math.min(packing.width / workArea.width, packing.height / workArea.height);
  return tried.filter(fits).reduce((best, each) => (filled(each) > filled(best) ? each : best));
}

/**
 * A desk and its poufs stay together, as far as a row has room for them. An idle peer keeps one desk.
 * @param {Zone} zone @param {Measures} measures @param {number} longest @returns {Run[]}
 */
function runsOf(zone, { deskPitch, poufPitch, sparePoufs }, longest) {
  const counts = zone.bays.length ? zone.bays.map((bay) => Math.max(bay.poufs.length, sparePoufs)) : [0];
  return counts.flatMap((count, bay) => {
    const runs = [{ bay, hasDesk: true, firstPouf: 0, poufs: 0, width: deskPitch }];
    for (let pouf = 0; pouf < count; pouf++) {
      if (runs[runs.length - 1].width + poufPitch > longest) {
        runs.push({ bay, hasDesk: false, firstPouf: pouf, poufs: 0, width: 0 });
      }
      runs[runs.length - 1].poufs += 1;
      runs[runs.length - 1].width += poufPitch;
    }
    return runs;
  });
}
