/** A furnished room for one seating and one window, and the drawing of a frame in it. */

import { FEET } from "./actor.js";
import { POSES } from "./art/bodies.js";
import { SCREEN } from "./art/desks.js";
import { CLOCK, DOOR_OPEN, DOOR_SHUT } from "./art/hangings.js";
import { CAT, STEAM } from "./art/lounge.js";
import { BUBBLES, PUFF } from "./art/marks.js";
import { PALETTE, RUGS } from "./art/palette.js";
import { SCREENS } from "./art/screens.js";
import { paintBackdrop, SHADOW } from "./backdrop.js";
import { PUFF_MS } from "./cast.js";
import { Decor } from "./decor.js";
import { paintNight } from "./lighting.js";
import { Floor } from "./paths.js";
import { fill, oval, spriteOf, stamp } from "./pixels.js";
import { Plan } from "./plan.js";

/** @import { Actor } from "./actor.js" */
/** @import { Cast } from "./cast.js" */
/** @import { Viewport } from "./fit.js" */
/** @import { Pen, Sprite } from "./pixels.js" */
/** @import { Seating, Zone } from "./seating.js" */
/** @typedef {{sprite: Sprite, x: number, y: number, depth: number}} Figure */

/** The bars above the office come and go. The floor runs on this far (CSS pixels), so the desks need not move. */
const SPARE_FLOOR = 130;
const DOOR_REACH = 14;

/** An empty office still has a desk. @type {Zone} */
const VACANT = { key: "", isPeer: false, rug: RUGS[0], bays: [], heldAt: 0 };

export class Room {
  /** @type {{isNight: boolean, backdrop: HTMLCanvasElement, light: HTMLCanvasElement | null} | null} */
  #paint = null;
  #shape;
  #viewport;

  /** @param {Seating} seating @param {Viewport} viewport */
  constructor(seating, viewport) {
    this.#shape = seating.shape;
    this.#viewport = viewport;
    this.plan = new Plan(seating.zones.length ? seating.zones : [VACANT], viewport);
    const { width, scale } = this.plan.measures;
    this.height = this.plan.height + Math.ceil(SPARE_FLOOR / scale);
    this.decor = new Decor(this.plan);
    this.floor = new Floor(width, this.plan.height, this.decor.pieces);
    /** @type {Figure[]} */
    this.furniture = this.decor.pieces.map(({ art, x, y, depth }) => ({ sprite: spriteOf(art), x, y, depth }));
  }

  /** @param {Seating} seating @param {Viewport} viewport @param {boolean} isWatched */
  suits(seating, { width, height, pixelRatio }, isWatched) {
    const planned = this.#viewport;
    const grown = height - planned.height;
    const fitsHeight = grown >= 0 && grown <= (isWatched ? SPARE_FLOOR : 0);
    return fitsHeight && width === planned.width && pixelRatio === planned.pixelRatio && seating.shape === this.#shape;
  }

  /** @param {Pen} pen @param {Cast} cast @param {number | null} beat Null for a still picture. @param {boolean} isNight */
  draw(pen, cast, beat, isNight) {
    const { backdrop, light } = this.#paintFor(isNight);
    const { door, doorstep, kitchen, cat } = this.decor;
    /** @template T @param {readonly T[]} frames */
    const now = (frames, phase = 0) => frames[beat === null ? 0 : (beat + phase) % frames.length];
    const everyone = [...cast.actors.values(), ...cast.leavers];
    const walkers = everyone.filter((actor) => actor.isWalking);

    pen.drawImage(backdrop, 0, 0);
    this.#drawClockHands(pen);
    const isOpen = walkers.some(({ feet }) => Math.hypot(feet.x - doorstep.x, feet.y - doorstep.y) < DOOR_REACH);
    stamp(pen, spriteOf(isOpen ? DOOR_OPEN : DOOR_SHUT), door.x, door.y);
    for (const { feet } of walkers) oval(pen, SHADOW, Math.round(feet.x), Math.round(feet.y), 7, 2);

    const userOf = new Map([...cast.actors.values()].map((actor) => [actor.desk, actor]));
    const figures = [
      ...this.furniture,
      { sprite: spriteOf(now(STEAM), false), x: kitchen.x, y: kitchen.y, depth: kitchen.depth },
      { sprite: spriteOf(now(CAT)), ...cat, depth: cat.y + 8 },
      ...this.plan.desks.map(({ x, y, place }) => {
        const user = userOf.get(place);
        const sprite = spriteOf(now(SCREENS[user?.act.screen ?? "off"], user?.phase), false);
        return { sprite, x: x + SCREEN.x, y: y + SCREEN.y, depth: place.depth };
      }),
      ...everyone.map((actor) => figureOf(actor, now(POSES[actor.pose], actor.phase))),
    ];
    for (const { sprite, x, y } of figures.sort((a, b) => a.depth - b.depth)) stamp(pen, sprite, x, y);

    if (light) {
      pen.globalCompositeOperation = "multiply";
      pen.drawImage(light, 0, 0);
      pen.globalCompositeOperation = "source-over";
    }
    for (const { act, place, isWalking, phase } of cast.actors.values()) {
      if (act.bubble && place && !isWalking) stamp(pen, spriteOf(now(BUBBLES[act.bubble], phase)), place.x, place.y);
    }
    for (const { x, y, age } of cast.puffs) {
      stamp(pen, spriteOf(PUFF[Math.floor((age / PUFF_MS) * PUFF.length)], false), x, y);
    }
  }

  /** @param {boolean} isNight */
  #paintFor(isNight) {
    if (this.#paint?.isNight === isNight) return this.#paint;
    const backdrop = paintBackdrop(this.plan, this.decor, this.height, isNight);
    this.#paint = { isNight, backdrop, light: isNight ? paintNight(this.plan, this.decor, this.height) : null };
    return this.#paint;
  }

  /** @param {Pen} pen */
  #drawClockHands(pen) {
    const time = new Date();
    const hours = time.getHours() + time.getMinutes() / 60;
    for (const { x, y } of this.decor.hangings.filter(({ art }) => art === CLOCK)) {
      for (const [turns, length] of [
        [hours, 5],
        [hours / 12, 3],
      ]) {
        const [across, up] = [Math.sin(turns * 2 * Math.PI), Math.cos(turns * 2 * Math.PI)];
        for (let step = 0; step <= length; step++) {
          fill(pen, PALETTE.k, x + 7 + Math.round(across * step), y + 7 - Math.round(up * step), 1, 1);
        }
      }
    }
  }
}

/** @param {Actor} actor @param {import("./art/bodies.js").Frame} frame @returns {Figure} */
function figureOf({ look, feet, place, isWalking }, frame) {
  // The last step to a sofa is taken in front of it.
  const isAtSofa = place?.kind === "sofa" && Math.abs(feet.x - place.approach.x) < 1 && feet.y > place.y + 20;
  const depth = place && (!isWalking || isAtSofa) ? Math.max(place.depth, feet.y) : feet.y;
  return { sprite: look.sprite(frame), x: Math.round(feet.x - FEET.x), y: Math.round(feet.y - FEET.y), depth };
}
