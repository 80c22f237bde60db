/** Turns the text in `art/` into canvases. */

import { PALETTE } from "./art/palette.js";

/** @typedef {[letter: string, x: number, y: number, width: number, height: number]} Patch */
/** @typedef {Patch[]} Layer */
/** @typedef {{x: number, y: number, width: number, height: number}} Rect */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{canvas: HTMLCanvasElement, x: number, y: number}} Sprite Its canvas starts at x, y from its origin. */
/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * Rows of palette letters, with "." for nothing.
 * @param {number} x @param {number} y @param {string} text @returns {Layer}
 */
export function grid(x, y, text) {
  return text
    .trim()
    .split(/\s+/)
    .flatMap((row, down) =>
      [...row].flatMap((letter, across) =>
        letter === "." ? [] : [/** @type {Patch} */ ([letter, x + across, y + down, 1, 1])],
      ),
    );
}

/**
 * Rectangles, as "letter x y width height", between commas.
 * @param {string} text @returns {Layer}
 */
export function boxes(text) {
  return text.split(",").map((box) => {
    const [letter, ...numbers] = box.trim().split(/\s+/);
    const [x, y, width, height] = numbers.map(Number);
    return [letter, x, y, width, height];
  });
}

/** @param {Layer} layer @param {number} right @param {number} down @returns {Layer} */
export function moved(layer, right, down) {
  return layer.map(([letter, x, y, width, height]) => [letter, x + right, y + down, width, height]);
}

/** @param {string} from @param {string} to @param {number} share Of `to`, from 0 to 1. */
export function mix(from, to, share) {
  const channels = [1, 3, 5].map((at) => {
    const [start, end] = [from, to].map((colour) => Number.parseInt(colour.slice(at, at + 2), 16));
    return Math.round(start + (end - start) * share);
  });
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** Shadows lean to plum and lights to cream, which keeps the room warm. @param {string} colour */
export const darker = (colour, share = 0.25) => mix(colour, "#34183a", share);
/** @param {string} colour */
export const lighter = (colour, share = 0.25) => mix(colour, "#fff4d6", share);

/** @param {number} width @param {number} height @returns {Pen} */
export function blank(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return /** @type {Pen} */ (canvas.getContext("2d"));
}

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
export function fill(pen, colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

/**
 * An ellipse with hard edges, which `arc` would blur.
 * @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} across @param {number} down
 */
export function oval(pen, colour, x, y, across, down) {
  pen.fillStyle = colour;
  for (let row = -down; row < down; row++) {
    const half = Math.round(across * Math.sqrt(1 - ((row + 0.5) / down) ** 2));
    pen.fillRect(x - half, y + row, half * 2, 1);
  }
}

/** How far a piece of art reaches from its origin. @param {Layer[]} art */
export function sizeOf(art) {
  const patches = art.flat();
  return {
    width: Math.max(...patches.map(([, x, , width]) => x + width)),
    height: Math.max(...patches.map(([, , y, , height]) => y + height)),
  };
}

/**
 * Stacks layers, first lowest, and outlines them in a dark shade of whatever the line touches.
 * @param {Layer[]} layers @param {{colours?: Record<string, string>, outlined?: boolean}} options @returns {Sprite}
 */
export function sprite(layers, { colours = {}, outlined = true } = {}) {
  const patches = layers.flat();
  const left = Math.min(...patches.map(([, x]) => x)) - 1;
  const top = Math.min(...patches.map(([, , y]) => y)) - 1;
  const size = sizeOf(layers);
  const [right, bottom] = [size.width + 1, size.height + 1];
  const pen = blank(right - left, bottom - top);
  const image = pen.createImageData(right - left, bottom - top);
  const painted = patches.map(([letter]) => Number.parseInt((colours[letter] ?? PALETTE[letter]).slice(1), 16));
  patches.forEach(([, x, y, width, height], index) => {
    const rgba = [painted[index] >> 16, (painted[index] >> 8) & 255, painted[index] & 255, 255];
    for (let row = y - top; row < y - top + height; row++) {
      for (let column = x - left; column < x - left + width; column++) {
        image.data.set(rgba, (row * image.width + column) * 4);
      }
    }
  });
  if (outlined) outline(image);
  pen.putImageData(image, 0, 0);
  return { canvas: pen.canvas, x: left, y: top };
}

/** @param {ImageData} image */
function outline({ data, width }) {
  const plain = data.slice();
  for (let at = 0; at < data.length; at += 4) {
    if (plain[at + 3]) continue;
    const touched = [at - width * 4, at + width * 4, at - 4, at + 4].find((other) => plain[other + 3]);
    if (touched === undefined) continue;
    data.set([plain[touched] * 0.24 + 26, plain[touched + 1] * 0.2 + 14, plain[touched + 2] * 0.22 + 24, 255], at);
  }
}

/** @type {WeakMap<Layer[], Sprite>} */
const sprites = new WeakMap();

/** The sprite of a piece of art in the shared palette, made once. @param {Layer[]} art */
export function spriteOf(art, outlined = true) {
  const made = sprites.get(art) ?? sprite(art, { outlined });
  sprites.set(art, made);
  return made;
}

/** @param {Pen} pen @param {Sprite} drawn @param {number} x @param {number} y */
export function stamp(pen, drawn, x, y) {
  pen.drawImage(drawn.canvas, x + drawn.x, y + drawn.y);
}
