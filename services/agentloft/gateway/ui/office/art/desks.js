/** A workplace. The origin is the top left corner of the desk's top; whoever sits there is drawn over it. */

import { boxes, grid } from "../pixels.js";

/** @import { Layer } from "../pixels.js" */

const KEYBOARD = boxes("i 4 2 13 3, J 4 5 13 1, I 5 3 2 1, I 8 3 2 1, I 11 3 2 1, I 14 3 2 1");
const MONITOR = boxes("K 19 -10 17 12, j 19 -10 17 1, k 26 2 3 2, j 24 4 7 1, W 24 5 8 1");

export const SCREEN = { x: 20, y: -9, width: 15, height: 10 };

/** @param {number} width @returns {Layer[]} */
export const desk = (width) => [
  boxes(`D 1 10 2 6, d 1 10 2 1, D ${width - 14} 10 13 6, w ${width - 13} 11 11 2, w ${width - 13} 14 11 2,
    V ${width - 9} 11 3 1, V ${width - 9} 14 3 1, d ${width - 14} 10 13 1,
    V 0 0 ${width} 8, W 0 0 ${width} 1, W 0 8 ${width} 1, w 0 9 ${width} 1, I 1 7 ${width - 2} 1`),
  KEYBOARD,
  MONITOR,
];

export const CHAIR = [boxes("K 4 -12 14 1, K 3 -11 16 11, j 5 -11 12 1, j 4 -10 14 5, J 6 -10 5 1, j 4 -3 14 3")];

/** What stands beside the monitor of a wide desk. @type {Layer[][]} */
export const TRINKETS = [
  "..lL.... l.Gl.lL. GlgGlG.. .GGgG... ..gg.... .OOOOo.. .ooooo.. .oooor.. ..oor...",
  "...l.... .l.lG... .l.lG.l. .GllG.G. ...lGGG. ...lG... .IIIIn.. .IIIIn.. ..Inn...",
  "........ ........ ........ ........ .RRRRRR. .IIIIIr. BBBBBBb. BnnnnnB. .yyyyyyy",
  "........ ........ ...YYY.. ..YYkYo. ..yYYYoo Y..YYY.. YYYYYYY. yYyyYYy. .yyyyy..",
  "..yyyy.. .yYYyyy. yyyyyyyy .YIIIIY. ....j... ....j... ....j... ....j... ..KKKKK.",
  "........ ........ ........ ........ .nddn... .uuuuuu. .uuuu.u. .uuuTuu. .TTTT...",
].map((rows) => [grid(39, -4, rows)]);

const BEANBAG = `......1111111.......
  ....11222211111.....
  ...1221111111113....
  ..121111111111113...
  ..111113333311113...
  .11113311111331113..
  .121131111111131133.
  1211111111111111133.
  11111112222111111333
  11111111111111113333
  .331111111111133333.
  ...33333333333333...`;

/** A subagent's seat, under a character whose origin it shares. Its colour, light and shade. @type {Layer[][]} */
export const POUFS = ["yYo", "ucT", "oOr", "lLG", "PIR"].map((letters) => [
  grid(
    -2,
    12,
    BEANBAG.replace(/\d/g, (digit) => letters[Number(digit) - 1]),
  ),
]);
