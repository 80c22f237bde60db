/** The floor plan: where every rug, desk, seat and label goes. Labels cannot overlap, as each has its own patch. */

import { CHAIR, desk, POUFS, TRINKETS } from "./art/desks.js";
import { SNAKE_PLANT } from "./art/furniture.js";
import { COFFEE_TABLE, SOFA_SEAT, SOFAS } from "./art/lounge.js";
import { fit, LOUNGE_WIDTH, RUG_MARGIN, WALL_HEIGHT } from "./fit.js";
import { sizeOf } from "./pixels.js";

/** @import { Measures, Run, Viewport } from "./fit.js" */
/** @import { Layer, Point, Rect } from "./pixels.js" */
/** @import { Zone } from "./seating.js" */

/**
 * Somewhere to sit. Its x and y are those of the character who does.
 * @typedef {object} Place
 * @property {"desk" | "pouf" | "sofa"} kind
 * @property {number} x
 * @property {number} y
 * @property {number} depth What is deeper is drawn later.
 * @property {Point} approach Where someone's feet leave the open floor for it.
 * @property {Rect} label
 */
/** @typedef {Rect & {art: Layer[], depth: number, isOnFloor: boolean}} Piece */
/** @typedef {{zone: Zone, rug: Rect, sign: Rect, bays: {desk: Place, poufs: Place[]}[]}} Area */

const MOST_PADDING = 6;

/** @param {Layer[]} art @param {number} x @param {number} y @returns {Piece} */
export function standing(art, x, y) {
  const size = sizeOf(art);
  return { art, x, y, ...size, depth: y + size.height, isOnFloor: true };
}

export class Plan {
  /** @type {Area[]} */
  areas = [];
  /** @type {Piece[]} */
  pieces = [];
  /** Each desk's corner, and the place at it. @type {(Point & {place: Place})[]} */
  desks = [];
  /** @type {Place[]} */
  sofaSeats = [];
  #poufs = 0;
  #deskArt;

  /** @param {Zone[]} zones @param {Viewport} viewport */
  constructor(zones, viewport) {
    const { measures, runs, packing } = fit(zones, viewport);
    this.measures = measures;
    this.#deskArt = desk(measures.deskWidth);
    this.#layShelves(zones, runs, packing);
    const desksEnd = Math.max(0, ...this.areas.map(({ rug }) => rug.y + rug.height));
    this.height = Math.max(measures.height, desksEnd + 2);
    const locals = zones.flatMap((zone) => (zone.isPeer ? [] : zone.bays)).length;
    this.lounge = measures.isNarrow ? this.#laySofaRow() : this.#layLounge(locals);
    /** Below this there is nothing that has to be seen. */
    this.usedHeight = Math.max(desksEnd, ...this.sofaSeats.map(({ label }) => label.y + label.height));
  }

  /** @param {Zone[]} zones @param {Run[][]} runs @param {import("./packing.js").Packing} packing */
  #layShelves(zones, runs, { shelves, height }) {
    const { workArea, rowHeight, signHeight, aisle, headroom } = this.measures;
    const spareDown = Math.max(0, workArea.height - height) / shelves.length;
    const padDown = Math.min(MOST_PADDING, Math.floor(spareDown / 3));
    let y = workArea.y + (spareDown - padDown) / 2;
    for (const shelf of shelves) {
      const spareAcross = Math.max(0, workArea.width - shelf.width) / shelf.shapes.length;
      const padAcross = Math.min(MOST_PADDING, Math.floor(spareAcross / 4));
      let x = workArea.x + (aisle + spareAcross) / 2 - padAcross;
      for (const shape of shelf.shapes) {
        const index = this.areas.length;
        const rows = shape.rows.map((row) => row.map((run) => runs[index][run]));
        const rug = {
          x: Math.floor(x),
          y: Math.floor(y + signHeight / 2),
          width: shape.width + 2 * (RUG_MARGIN + padAcross),
          height: rows.length * rowHeight + Math.ceil(signHeight / 2) + 1 + padDown,
        };
        const sign = { x: rug.x + 2, y: Math.floor(y), width: rug.width - 4, height: signHeight };
        const area = { zone: zones[index], rug, sign, bays: [] };
        this.areas.push(area);
        rows.forEach((row, down) => {
          const top = sign.y + signHeight + (padDown >> 1) + down * rowHeight + headroom;
          this.#layRow(area, row, rug.x + RUG_MARGIN + padAcross, top, shape.width);
        });
        x += shape.width + 2 * RUG_MARGIN + aisle + spareAcross;
      }
      y += shelf.rows * rowHeight + signHeight + 3 + spareDown;
    }
  }

  /** @param {Area} area @param {Run[]} row @param {number} left @param {number} y @param {number} width */
  #layRow({ bays }, row, left, y, width) {
    const { deskPitch, poufPitch } = this.measures;
    let x = left;
    for (const run of row) {
      if (run.hasDesk) bays[run.bay] = { desk: this.#addDesk(x, y), poufs: [] };
      for (let pouf = run.poufs; pouf > 0; pouf--) {
        bays[run.bay].poufs.push(this.#addPouf(x + run.width - pouf * poufPitch, y));
      }
      x += run.width;
    }
    for (; x + deskPitch <= left + width; x += deskPitch) this.#addDesk(x, y);
    if (x + 20 <= left + width) this.pieces.push(standing(SNAKE_PLANT, (x + left + width - 11) >> 1, y - 4));
  }

  /** @param {number} left @param {number} y */
  #addDesk(left, y) {
    const { deskPitch, deskWidth, labelDrop, labelHeight } = this.measures;
    const x = left + ((deskPitch - deskWidth) >> 1);
    const table = standing(this.#deskArt, x, y);
    this.pieces.push({ ...standing(CHAIR, x, y), isOnFloor: false }, table);
    if (deskWidth >= 50) {
      this.pieces.push({ ...table, art: TRINKETS[this.desks.length % TRINKETS.length], isOnFloor: false });
    }
    /** @type {Place} */
    const place = {
      kind: "desk",
      x: x + 3,
      y: y - 19,
      depth: table.depth + 0.5,
      approach: { x: x + 11, y: y - 6 },
      label: { x: left, y: y + labelDrop, width: deskPitch, height: labelHeight },
    };
    this.desks.push({ x, y, place });
    return place;
  }

  /** @param {number} left @param {number} top That of the desks in its row. @returns {Place} */
  #addPouf(left, top) {
    const { poufPitch, labelDrop, labelHeight } = this.measures;
    const [x, y] = [left + ((poufPitch - 16) >> 1), top + labelDrop - 25];
    const pouf = standing(POUFS[this.#poufs++ % POUFS.length], x, y);
    this.pieces.push(pouf);
    const label = { x: left, y: top + labelDrop, width: poufPitch, height: labelHeight };
    return { kind: "pouf", x, y, depth: pouf.depth + 0.5, approach: { x: x + 8, y: y + 28 }, label };
  }

  /** Down the left side, with more sofas for more agents. @param {number} agents @returns {Rect} */
  #layLounge(agents) {
    const top = WALL_HEIGHT + 22;
    const pitch = 38 + this.measures.labelHeight;
    const room = this.measures.height - top;
    const sofas = Math.max(1, Math.min(Math.ceil(agents / 4), Math.floor((room - 14) / pitch)));
    const hasTable = sofas * pitch + 4 <= room;
    let y = top;
    for (let sofa = 0; sofa < sofas; sofa++) {
      this.#addSofa(8, y);
      y += pitch;
      if (sofa > 0 || !hasTable) continue;
      this.pieces.push(standing(COFFEE_TABLE, 36, y - 11));
      y += 18;
    }
    return { x: 4, y: top + 8, width: LOUNGE_WIDTH - 8, height: y - top - 17 };
  }

  /** Along the top, where the window has no width to spare. @returns {Rect} */
  #laySofaRow() {
    const y = WALL_HEIGHT + 15;
    this.#addSofa(5, y);
    return { x: 2, y: y + 8, width: 102, height: this.measures.workArea.y - y - 8 };
  }

  /** @param {number} x @param {number} y */
  #addSofa(x, y) {
    const { first, width, count } = SOFA_SEAT;
    const sofa = standing(SOFAS[(this.sofaSeats.length / count) % SOFAS.length], x, y);
    this.pieces.push(sofa);
    for (const seat of [1, 2, 0]) {
      const left = x + first + seat * width;
      this.sofaSeats.push({
        kind: "sofa",
        x: left + 6,
        y: y - 3,
        depth: sofa.depth + 0.5,
        approach: { x: left + 14, y: y + 29 },
        label: { x: left + (seat - 1) * 5 - 2, y: y + 23, width: width + 5, height: this.measures.labelHeight },
      });
    }
  }
}
