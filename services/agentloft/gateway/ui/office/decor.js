/** Everything that makes the plan a loft: the kitchen, the door, the windows, and whatever fits on the free floor. */

import * as props from "./art/furniture.js";
import { KITCHEN } from "./art/lounge.js";
import { CLOCK, KITCHEN_SHELF, NEON, RADIATOR, ROCKET_PRINT, SUNSET_PRINT, WHITEBOARD } from "./art/wall-items.js";
import { WALL_HEIGHT } from "./fit.js";
import { sizeOf } from "./pixels.js";
import { standing } from "./plan.js";

/** @import { Layer, Point, Rect } from "./pixels.js" */
/** @import { Piece, Plan } from "./plan.js" */

const PROPS_APART = 5;
const TWINS_APART = 70;
const WINDOW = { y: 9, width: 40, height: 32 };
const BETWEEN_WINDOWS = [props.BOOKCASE, CLOCK, WHITEBOARD, SUNSET_PRINT, props.BOOKCASE, ROCKET_PRINT];
/** In the order in which they get the largest gap that is left. */
const FLOOR_PROPS = [
  props.TABLE_TENNIS,
  props.LUNCH_TABLE,
  props.AQUARIUM,
  props.FIG_TREE,
  props.RECORD_PLAYER,
  props.ARCADE,
  props.MONSTERA,
  props.FLOOR_LAMP,
  props.PRINTER,
  props.FIG_TREE,
  props.PARCELS,
  props.MONSTERA,
  props.SNAKE_PLANT,
  props.FLOOR_LAMP,
  props.MONSTERA,
  props.SNAKE_PLANT,
];

export class Decor {
  /** @type {Rect[]} */
  windows = [];
  /** @type {(Point & {art: Layer[]})[]} */
  hangings = [{ art: KITCHEN_SHELF, x: 24, y: 14 }];
  kitchen = standing(KITCHEN, 3, WALL_HEIGHT - 27);
  door = { x: 76, y: WALL_HEIGHT - 37 };
  doorstep = { x: this.door.x + 13, y: WALL_HEIGHT + 2 };

  /** @param {Plan} plan */
  constructor(plan) {
    const { lounge, measures } = plan;
    /** The plan's and its own. @type {Piece[]} */
    this.pieces = [...plan.pieces, this.kitchen];
    this.#lineWall(this.door.x + 30, measures.width - 2);
    this.cat = measures.isNarrow
      ? { x: lounge.x + lounge.width + 18, y: lounge.y + 12 }
      : { x: lounge.x + lounge.width - 23, y: lounge.y + 22 + measures.labelHeight };
    /** @type {Rect[]} */
    const taken = [
      { x: 0, y: 0, width: this.door.x + 36, height: lounge.y },
      { ...this.cat, width: 18, height: 8 },
      lounge,
      { x: lounge.x + lounge.width, y: 0, width: 6, height: lounge.y + lounge.height },
      ...plan.areas.flatMap((area) => [area.rug, area.sign]),
      ...this.pieces.slice(plan.pieces.length),
    ];
    for (const art of FLOOR_PROPS) {
      const twins = this.pieces.filter((piece) => piece.art === art).map((piece) => grown(piece, TWINS_APART));
      const spot = largestGap(sizeOf(art), [...taken, ...twins], measures.width, plan.height);
      if (!spot) continue;
      this.pieces.push(standing(art, spot.x, spot.y));
      taken.push(grown(spot, PROPS_APART));
    }
  }

  /** Windows and what goes between them, evenly spread. @param {number} left @param {number} right */
  #lineWall(left, right) {
    /** @type {(Layer[] | null)[]} */
    const line = [];
    const widthOf = (/** @type {Layer[] | null} */ art) => (art ? sizeOf(art).width : WINDOW.width);
    let free = right - left;
    for (let next = null; widthOf(next) + 6 * (line.length + 1) <= free; ) {
      line.push(next);
      free -= widthOf(next);
      const between = line.length === 1 ? NEON : BETWEEN_WINDOWS[((line.length >> 1) - 1) % BETWEEN_WINDOWS.length];
      next = next ? null : between;
    }
    const gap = free / line.length;
    let at = left + gap / 2;
    for (const art of line) {
      this.#hang(art, Math.round(at));
      at += widthOf(art) + gap;
    }
  }

  /** @param {Layer[] | null} art Null for a window. @param {number} x */
  #hang(art, x) {
    if (art === null) {
      this.windows.push({ x, ...WINDOW });
      this.hangings.push({ art: RADIATOR, x: x + 7, y: WALL_HEIGHT - 7 });
    } else if (art === props.BOOKCASE) {
      this.pieces.push(standing(art, x, WALL_HEIGHT - 27));
    } else {
      this.hangings.push({ art, x, y: (art === NEON ? 20 : 24) - (sizeOf(art).height >> 1) });
      if (art === NEON) this.pieces.push(standing(props.WATER_COOLER, x + 7, WALL_HEIGHT - 21));
      if (art === CLOCK) this.pieces.push(standing(props.SNAKE_PLANT, x + 2, WALL_HEIGHT - 14));
    }
  }
}

/** @param {Rect} rect @param {number} by @returns {Rect} */
function grown({ x, y, width, height }, by) {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

/**
 * Where something is furthest from all else, if that leaves room to walk round it.
 * @param {{width: number, height: number}} size @param {Rect[]} taken @param {number} right @param {number} bottom
 */
function largestGap({ width, height }, taken, right, bottom) {
  // A table needs room all round; the rest look best against a wall.
  const isTable = width > 40;
  const top = isTable ? WALL_HEIGHT + 6 : WALL_HEIGHT + 2;
  /** @type {Rect | null} */
  let best = null;
  let widest = isTable ? 7 : 4;
  for (let y = bottom - height - 3; y >= top; y -= 4) {
    for (let x = right - width - 3; x >= 3; x -= 4) {
      let gap = isTable ? 2 * Math.min(x, right - x - width, y - top, bottom - y - height) : Infinity;
      for (const other of taken) {
        const across = Math.max(other.x - x - width, x - other.x - other.width);
        gap = Math.min(gap, Math.max(across, other.y - y - height, y - other.y - other.height));
        if (gap <= widest) break;
      }
      if (gap > widest) [best, widest] = [{ x, y, width, height }, gap];
    }
  }
  return best;
}
