/** What someone looks like, which follows from their key alone. */

import { TORSOS } from "./art/bodies.js";
import { BACK_OF_HEAD, BEARD, FACES, GLASSES, HAIR_STYLES, HEAD, HEADPHONES } from "./art/heads.js";
import { HAIRS, SKINS, TOPS, TROUSERS } from "./art/palette.js";
import { darker, differ, lighter, mix, moved, sprite } from "./pixels.js";
import { pick } from "./stable-random.js";

/** @typedef {import("./art/bodies.js").Frame} Frame */

const BEARDED_STYLES = [HAIR_STYLES.cropped, HAIR_STYLES.quiff, HAIR_STYLES.beanie, HAIR_STYLES.parted];

export class Look {
  /** @type {Map<Frame, import("./pixels.js").Sprite>} */
  #sprites = new Map();

  /** @param {string} key */
  constructor(key) {
    const skin = pick(SKINS, key, "skin");
    const hairs = HAIRS.filter((colour) => differ(colour, skin));
    const hair = pick(hairs, key, "hair");
    const trousers = pick(TROUSERS, key, "trousers");
    const top = pick(TOPS, key, "top");
    const accents = TOPS.filter((colour) => colour !== top);
    const accent = pick(accents, key, "accent");
    this.top = top;
    this.hair = pick(Object.values(HAIR_STYLES), key, "style");
    this.torso = pick(Object.values(TORSOS), key, "torso");
    const extras = BEARDED_STYLES.includes(this.hair) ? [BEARD, HEADPHONES, GLASSES] : [GLASSES];
    this.extra = pick([...extras, [], [], [], []], key, "extra");
    this.colours = {
      s: skin,
      S: mix(skin, "#8a3c38", 0.24),
      z: mix(skin, "#f0605c", 0.35),
      m: mix(skin, "#6a1f28", 0.6),
      e: "#261a2c",
      h: hair,
      H: darker(hair, 0.32),
      a: lighter(hair, 0.28),
      f: top,
      F: darker(top, 0.28),
      x: lighter(top, 0.3),
      q: trousers,
      Q: darker(trousers, 0.35),
      A: accent,
      C: darker(accent, 0.28),
    };
  }

  /** @param {Frame} frame */
  sprite(frame) {
    const known = this.#sprites.get(frame);
    if (known) return known;
    const head = frame.face ? [HEAD, FACES[frame.face], this.hair, this.extra] : [HEAD, BACK_OF_HEAD, this.hair];
    const layers = [this.torso, moved(head.flat(), 0, frame.nod ?? 0), ...frame.limbs];
    const made = sprite(layers, { colours: this.colours });
    this.#sprites.set(frame, made);
    return made;
  }
}
