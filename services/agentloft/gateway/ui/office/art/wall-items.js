/** What is set into the wall or hangs on it. Each starts at 0, 0. */

import { boxes, grid, moved } from "../pixels.js";

const DOOR_FRAME = boxes("d 0 0 26 37, D 1 1 24 1");

export const DOOR_SHUT = [
  DOOR_FRAME,
  boxes(`T 2 2 22 35, u 2 2 22 1, t 5 5 16 13, Y 6 6 14 11, I 7 7 3 1, I 7 8 1 2, t 12 6 2 11, t 5 24 16 10, T 6 25 14 8,
    u 6 32 14 1, y 20 20 3 2`),
];
export const DOOR_OPEN = [DOOR_FRAME, boxes("Y 2 2 22 35, V 2 29 22 8, T 2 2 5 35, t 6 2 1 35, y 4 20 2 2")];

export const KITCHEN_SHELF = [
  boxes("W 0 7 44 2, d 4 9 1 2, d 39 9 1 2"),
  grid(2, 1, "dddd........ cccc.dddd... cWWc.cccc... cWWc.cRRc... cWWc.cRRc... cccc.cccc..."),
  grid(15, 3, "III..YYY..PPP. IIII.YYYY.PPPP IIII.YYYY.PPPP nnn..yyy..RRR."),
  grid(34, 0, "..lLl... .lGlGl.. lGgGGGl. .IIIIlG. .IIIn.lG .IIIn.G. ..In..lG ......Gl .......G ......lG ......G."),
];

const LOFT = `II.............III.......
              II............II....II...
              II............II....II...
              II....IIII...IIIII.IIIII.
              II...II..II...II....II...
              II...II..II...II....II...
              II...II..II...II....II...
              II...II..II...II....II...
              .III..IIII....II.....III.`;

export const NEON = [grid(1, 1, LOFT.replaceAll("I", "P")), grid(0, 0, LOFT)];

export const CLOCK = [
  boxes("K 4 0 7 15, K 0 4 15 7, K 2 1 11 13, K 1 2 13 11, I 4 1 7 13, I 1 4 13 7, I 2 2 11 11"),
  boxes("J 7 2 1 1, J 7 12 1 1, J 2 7 1 1, J 12 7 1 1"),
];

/** @param {Date} time @returns {import("../pixels.js").Layer[]} */
export function clockHands(time) {
  const hours = time.getHours() + time.getMinutes() / 60;
  /** @param {number} turns @param {number} length */
  const hand = (turns, length) =>
    Array.from({ length }, (_, step) => {
      const angle = turns * 2 * Math.PI;
      return moved(boxes("k 7 7 1 1"), Math.round(Math.sin(angle) * step), -Math.round(Math.cos(angle) * step));
    });
  return [...hand(hours, 6), ...hand(hours / 12, 4)];
}

export const WHITEBOARD = [
  boxes(`i 0 0 36 22, I 1 1 34 19, J 0 21 36 1, i 12 2 1 17, i 23 2 1 17, j 3 3 7 1, j 15 3 6 1, j 26 3 7 1,
    y 3 6 4 3, P 7 10 4 3, y 3 14 4 3, c 15 6 4 3, O 17 11 4 3, l 25 6 4 3, l 30 7 4 3, l 26 11 4 3, R 26 20 4 1`),
];

export const SUNSET_PRINT = [
  boxes(`d 0 0 18 22, I 1 1 16 20, O 3 3 12 14, P 3 3 12 4, Y 8 7 4 4, Y 7 8 6 2, J 5 18 8 1`),
  grid(3, 10, "..p......... .ppp......b. ppppp....bbb pppppp.bbbbb ppppbbbbbbbb tttttttttttt tttttttttttt"),
];

export const ROCKET_PRINT = [
  boxes("W 0 0 17 22, b 1 1 15 20, I 3 4 1 1, I 13 7 1 1, Y 12 3 1 1, c 3 15 1 1"),
  grid(
    5,
    3,
    "...R... ..RRR.. ..III.. .IIIIn. .IIBIn. .IIBIn. .IIIIn. .IIIIn. RIIIInR RR.j.RR R.YYY.R ..oYo.. ...o... ...o...",
  ),
];

export const RADIATOR = [
  boxes("n 0 1 25 6"),
  ...[0, 1, 2, 3, 4, 5].map((rib) => boxes(`I ${1 + rib * 4} 0 2 8, J ${3 + rib * 4} 2 1 4`)),
];
