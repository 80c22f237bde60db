/** Finds the way round the furniture. */

import { WALL_HEIGHT } from "./fit.js";

/** @import { Point } from "./pixels.js" */
/** @import { Piece } from "./plan.js" */

const CELL = 4;
/** How much of a piece, from its foot up, stands on the floor. People pass behind the rest. */
const FOOTPRINT = 20;
const CLEARANCE = 3;

export class Floor {
  /** @param {number} width @param {number} height @param {Piece[]} pieces */
  constructor(width, height, pieces) {
    this.columns = Math.ceil(width / CELL);
    this.rows = Math.ceil(height / CELL);
    this.blocked = new Uint8Array(this.columns * this.rows).fill(1, 0, (WALL_HEIGHT / CELL) * this.columns);
    for (const { x, y, width, depth, isOnFloor } of pieces) {
      if (!isOnFloor) continue;
      const top = Math.max(y - 2, depth - FOOTPRINT);
      for (let down = Math.round(top / CELL); down < Math.round(depth / CELL); down++) {
        const from = Math.max(0, Math.round((x - CLEARANCE) / CELL));
        const to = Math.min(this.columns, Math.round((x + width + CLEARANCE) / CELL));
        this.blocked.fill(1, down * this.columns + from, down * this.columns + to);
      }
    }
  }

  /**
   * The corners of a shortest walk, ending at `to`.
   * @param {Point} from @param {Point} to @returns {Point[]}
   */
  route(from, to) {
    const [start, goal] = [this.#cellAt(from), this.#cellAt(to)];
    const steps = this.#stepsFrom(goal, start);
    // Only someone on whom a rearrangement has put furniture can be shut in.
    if (steps[start] < 0) return [to];
    const corners = [];
    for (let cell = start, heading = 0; cell !== goal; cell += heading) {
      const closer = this.#neighbours(cell).filter((next) => steps[next] === steps[cell] - 1);
      if (closer.includes(cell + heading)) continue;
      corners.push(this.#centreOf(cell));
      heading = closer[0] - cell;
    }
    return [...corners, this.#centreOf(goal), to];
  }

  /** @param {number} origin @param {number} until */
  #stepsFrom(origin, until) {
    const steps = new Int32Array(this.blocked.length).fill(-1);
    steps[origin] = 0;
    const queue = [origin];
    for (const cell of queue) {
      if (cell === until) break;
      for (const next of this.#neighbours(cell)) {
        if (steps[next] >= 0 || (this.blocked[next] && next !== until)) continue;
        steps[next] = steps[cell] + 1;
        queue.push(next);
      }
    }
    return steps;
  }

  /** @param {number} cell */
  #neighbours(cell) {
    const column = cell % this.columns;
    const cells = [cell + this.columns, cell - this.columns];
    if (column > 0) cells.push(cell - 1);
    if (column < this.columns - 1) cells.push(cell + 1);
    return cells.filter((each) => each >= 0 && each < this.blocked.length);
  }

  /** @param {Point} point */
  #cellAt({ x, y }) {
    const column = Math.max(0, Math.min(this.columns - 1, Math.floor(x / CELL)));
    return Math.max(0, Math.min(this.rows - 1, Math.floor(y / CELL))) * this.columns + column;
  }

  /** @param {number} cell */
  #centreOf(cell) {
    return { x: (cell % this.columns) * CELL + CELL / 2, y: Math.floor(cell / this.columns) * CELL + CELL / 2 };
  }
}
