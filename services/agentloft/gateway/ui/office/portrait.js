/** A character's head and shoulders, for use outside the office. */

import { STANDING } from "./art/bodies.js";
import { Look } from "./looks.js";
import { blank, stamp } from "./pixels.js";

const SIZE = 20;

/**
 * @param {string} key An agent's id, or `${agent.id}:${toolId}` for a subagent.
 * @param {number} scale The canvas is 20 times this many pixels square.
 * @returns {HTMLCanvasElement}
 */
export function portrait(key, scale) {
  const pen = blank(SIZE * scale, SIZE * scale);
  pen.imageSmoothingEnabled = false;
  pen.scale(scale, scale);
  stamp(pen, new Look(key).sprite(STANDING), 2, 3);
  pen.canvas.style.imageRendering = "pixelated";
  return pen.canvas;
}
