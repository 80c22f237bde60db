/** The night: a map of the light that reaches each pixel, by which the finished frame is multiplied. */

import { SCREEN } from "./art/desks.js";
import { NEON } from "./art/hangings.js";
import { AQUARIUM, ARCADE, FLOOR_LAMP } from "./art/props.js";
import { blank, fill, oval } from "./pixels.js";
import { bulbs, glass } from "./wall.js";

/** @import { Decor } from "./decor.js" */
/** @import { Plan } from "./plan.js" */

const DUSK = "#69649a";
const LAMPLIGHT = "#1d1404";
const GLOWS = new Map([
  [FLOOR_LAMP, "#281c06"],
  [AQUARIUM, "#0a1a1c"],
  [ARCADE, "#1a0e1a"],
]);

/** @param {Plan} plan @param {Decor} decor @param {number} height */
export function paintNight(plan, decor, height) {
  const { width, deskPitch } = plan.measures;
  const pen = blank(width, height);
  fill(pen, DUSK, 0, 0, width, height);
  pen.globalCompositeOperation = "lighter";

  /** Light falls off in steps, as pixel art has it. @param {string} step @param {number} x @param {number} y @param {number} across @param {number} down */
  const glow = (step, x, y, across, down) => {
    for (const reach of [1, 0.84, 0.68, 0.5]) oval(pen, step, x, y, across * reach, Math.round(down * reach));
  };
  for (const { x, y } of plan.desks) glow(LAMPLIGHT, x + 16, y - 2, deskPitch * 0.72, 27);
  for (const { x, y } of plan.areas.flatMap((area) => area.bays.flatMap((bay) => bay.poufs))) {
    glow("#120e06", x + 8, y + 12, 18, 20);
  }
  for (const { x, y } of plan.sofaSeats) glow("#181002", x + 8, y + 16, 30, 30);
  glow(LAMPLIGHT, decor.kitchen.x + 42, decor.kitchen.y + 10, 44, 28);
  glow(LAMPLIGHT, decor.door.x + 13, decor.door.y + 14, 18, 20);
  for (const piece of decor.pieces) {
    const step = GLOWS.get(piece.art);
    if (step) glow(step, piece.x + (piece.width >> 1), piece.y + 12, 32, 28);
  }
  for (const { art, x, y } of decor.hangings) if (art === NEON) glow("#301418", x + 13, y + 5, 26, 17);
  for (const { x, y } of bulbs(width)) {
    glow("#140e02", x + 1, y + 2, 9, 8);
    fill(pen, "#fff", x, y, 2, 2);
  }
  for (const row of decor.windows.flatMap((frame) => glass(frame))) fill(pen, "#fff", row.x, row.y, row.width, 1);
  for (const { x, y } of plan.desks) fill(pen, "#fff", x + SCREEN.x, y + SCREEN.y, SCREEN.width, SCREEN.height);
  return pen.canvas;
}
