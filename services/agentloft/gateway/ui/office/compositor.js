/**
 * Puts frames together in memory. All that stands still is drawn and lit once, with its depth noted for each pixel,
 * so that a frame is one copy and the few sprites that move, each hidden by whatever stands in front of it.
 */

/** @import { Pen, Sprite } from "./pixels.js" */
/** @typedef {{sprite: Sprite, x: number, y: number, depth: number}} Figure What is deeper is nearer the viewer. */

const pixelsOf = (/** @type {ImageData} */ image) => new Int32Array(image.data.buffer);
const imageOf = (/** @type {Pen} */ pen) => pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
const byDepth = (/** @type {Figure} */ a, /** @type {Figure} */ b) => a.depth - b.depth;

export class Compositor {
  #image;
  #pixels;
  #still;
  #depths;
  #light;

  /** @param {Pen} backdrop @param {Figure[]} fixtures @param {Pen | null} light What each pixel is multiplied by. */
  constructor(backdrop, fixtures, light) {
    this.#image = imageOf(backdrop);
    this.#pixels = pixelsOf(this.#image);
    this.#depths = new Float32Array(this.#pixels.length);
    for (const fixture of fixtures.toSorted(byDepth)) this.#draw(fixture, null, this.#depths);
    const lit = light && pixelsOf(imageOf(light));
    this.#light = lit;
    this.#still = lit ? this.#pixels.map((pixel, at) => multiplied(pixel, lit[at])) : this.#pixels.slice();
  }

  /** @param {Figure[]} figures @param {Figure[]} glowing Drawn last, and never dimmed. */
  compose(figures, glowing) {
    this.#pixels.set(this.#still);
    for (const figure of figures.toSorted(byDepth)) this.#draw(figure, this.#light, null);
    for (const figure of glowing) this.#draw(figure, null, null);
    return this.#image;
  }

  /** @param {Figure} figure @param {Int32Array | null} light @param {Float32Array | null} noted Takes its depth. */
  #draw({ sprite, x, y, depth }, light, noted) {
    const pixels = this.#pixels;
    const depths = this.#depths;
    const { width, height } = this.#image;
    const left = x + sprite.x;
    const top = y + sprite.y;
    const first = Math.max(0, left);
    const length = Math.min(width, left + sprite.width) - first;
    for (let row = Math.max(0, top); row < Math.min(height, top + sprite.height); row++) {
      // `| 0` keeps the inner loop on integers.
      let from = ((row - top) * sprite.width + first - left) | 0;
      for (let at = (row * width + first) | 0, end = (at + length) | 0; at < end; at++) {
        const pixel = sprite.pixels[from++];
        if (pixel === 0 || depths[at] > depth) continue;
        pixels[at] = light ? multiplied(pixel, light[at]) : pixel;
        if (noted) noted[at] = depth;
      }
    }
  }
}

/** @param {number} colour @param {number} light */
function multiplied(colour, light) {
  const red = ((colour & 255) * ((light & 255) + 1)) >> 8;
  const green = (((colour >> 8) & 255) * (((light >> 8) & 255) + 1)) >> 8;
  const blue = (((colour >> 16) & 255) * (((light >> 16) & 255) + 1)) >> 8;
  return 0xff000000 | (blue << 16) | (green << 8) | red;
}
