/** Paints the back wall: bricks, windows on the city, and a string of lights. */

import { WALL_HEIGHT } from "./fit.js";
import { darker, fill, grid, lighter, oval } from "./pixels.js";
import { hash, pick } from "./stable-random.js";

/** @import { Decor } from "./decor.js" */
/** @import { Pen, Point, Rect } from "./pixels.js" */

const BRICKS = "#b55f45 #b55f45 #ad573f #bd694b #a6513e #b9644a #c47655 #9c4c3c".split(" ");
const MORTAR = "#8a4c3e";
const STEEL = "#33303f";
const SWAG = 36;
const MOON = grid(17, 12, "..III.. .III... III.... III.... IIII..I .IIIIII ..IIII.");
const VIEWS = {
  day: { sky: ["#7fc4ee", "#97d2f2", "#b4e0f3", "#d8eff0"], far: "#a9c6dd", near: "#839fc2", lit: "#d3e6f2" },
  night: { sky: ["#141838", "#1d2150", "#2e2c66", "#4d3a78"], far: "#2b2a58", near: "#191a38", lit: "#ffd777" },
};

/** @param {Pen} pen @param {Decor} decor @param {boolean} isNight */
export function paintWall(pen, decor, isNight) {
  const { width } = pen.canvas;
  paintBricks(pen, width);
  decor.windows.forEach((frame, index) => {
    paintWindow(pen, frame, index, isNight);
  });
  for (let x = 0; x < width; x++) fill(pen, "#3a2830", x, sag(x), 1, 1);
  for (const { x, y } of bulbs(width)) fill(pen, pick(["#ffe391", "#fff4d0", "#ffc96b"], x), x, y, 2, 2);
}

const sag = (/** @type {number} */ x) => 4 + Math.round(4 * Math.sin(((x % SWAG) / SWAG) * Math.PI));

/** @param {number} width @returns {Point[]} */
export function bulbs(width) {
  return Array.from({ length: Math.ceil(width / 9) }, (_, index) => ({ x: index * 9 + 4, y: sag(index * 9 + 4) + 1 }));
}

/** @param {Pen} pen @param {number} width */
function paintBricks(pen, width) {
  fill(pen, MORTAR, 0, 0, width, WALL_HEIGHT);
  for (let y = 0; y < WALL_HEIGHT; y += 4) {
    for (let x = y % 8 ? -5 : 0; x < width; x += 10) {
      const brick = pick(BRICKS, x, y);
      fill(pen, brick, x, y, 9, 3);
      fill(pen, lighter(brick, 0.1), x, y, 3 + (hash(y, x) % 6), 1);
    }
  }
  fill(pen, "#573527", 0, 0, width, 4);
  fill(pen, "#6f452e", 0, 1, width, 1);
  fill(pen, "#34183a40", 0, 4, width, 2);
  fill(pen, "#34183a1c", 0, 6, width, 3);
  fill(pen, "#6f452e", 0, WALL_HEIGHT - 4, width, 4);
  fill(pen, "#8f5d3a", 0, WALL_HEIGHT - 4, width, 1);
}

/** How far the arch cuts into a window, row by row. */
const ARCH = [13, 8, 5, 3, 2, 1, 1];

/** The glass of a window, row by row. @param {Rect} frame @param {number} grown @returns {Rect[]} */
export function glass({ x, y, width, height }, grown = 0) {
  return Array.from({ length: height + grown }, (_, row) => {
    const cut = (ARCH[row] ?? 0) - grown;
    return { x: x + cut, y: y + row - grown, width: width - 2 * cut, height: 1 };
  });
}

/** @param {Pen} pen @param {Rect} frame @param {number} index @param {boolean} isNight */
function paintWindow(pen, frame, index, isNight) {
  const { x, y, width, height } = frame;
  /** @param {number} grown */
  const trace = (grown) => {
    pen.beginPath();
    for (const row of glass(frame, grown)) pen.rect(row.x, row.y, row.width, 1);
  };
  for (const [grown, colour] of /** @type {const} */ ([
    [3, darker(MORTAR, 0.15)],
    [1, STEEL],
  ])) {
    trace(grown);
    pen.fillStyle = colour;
    pen.fill();
  }
  pen.save();
  trace(0);
  pen.clip();
  paintView(pen, frame, index, isNight);
  for (const across of [13, 26]) fill(pen, STEEL, x + across, y, 1, height);
  for (const down of [10, 21]) fill(pen, STEEL, x, y + down, width, 1);
  pen.restore();
  fill(pen, "#efdfc0", x - 3, y + height, width + 6, 2);
  fill(pen, "#6b3a34", x - 3, y + height + 2, width + 6, 1);
}

/** @param {Pen} pen @param {Rect} frame @param {number} index @param {boolean} isNight */
function paintView(pen, { x, y, width, height }, index, isNight) {
  const view = isNight ? VIEWS.night : VIEWS.day;
  view.sky.forEach((colour, band) => {
    fill(pen, colour, x, y + band * 7, width, height);
  });
  if (isNight) {
    for (let star = 0; star < 7; star++) fill(pen, "#dfe3ff", x + (hash(index, star) % width), y + star * 2, 1, 1);
    if (index === 0) for (const [, across, down] of MOON) fill(pen, "#fff4d0", x + across, y + down, 1, 1);
  } else {
    const [left, top] = [x + 6 + (hash(index, "cloud") % 26), y + 7 + (hash(index) % 7)];
    oval(pen, "#ffffff", left, top, 8, 2);
    oval(pen, "#ffffff", left + 1, top - 2, 4, 2);
  }
  for (const [colour, tallest] of /** @type {const} */ ([
    [view.far, 18],
    [view.near, 13],
  ])) {
    for (let left = x - (tallest % 5); left < x + width; left += 8) {
      const top = y + height - tallest + (hash(left, tallest) % 9);
      fill(pen, colour, left, top, 7, height);
      if (colour === view.far) continue;
      for (let pane = 0; pane < 12; pane++) {
        if (hash(left, pane) % 5 < 2)
          fill(pen, view.lit, left + 1 + (pane % 3) * 2, top + 2 + Math.floor(pane / 3) * 3, 1, 1);
      }
    }
  }
}
