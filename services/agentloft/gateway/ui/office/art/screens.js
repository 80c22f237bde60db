/** What the monitors show, 15 by 10, one frame a beat. */

import { boxes, grid } from "../pixels.js";

/** @import { Layer } from "../pixels.js" */

const lit = (/** @type {string} */ letter) => boxes(`${letter} 0 0 15 10`);

/** @param {string} ground @param {string} text @param {number} beats For each line. @returns {Layer[][]} */
function scrolling(ground, text, beats) {
  const lines = text.split(" ");
  return lines.flatMap((_, first) => {
    const shown = [0, 1, 2, 3].map((row) => grid(1, 1 + row * 2, lines[(first + row) % lines.length]));
    return Array(beats).fill([lit(ground), ...shown]);
  });
}

/** @param {number} beats @param {Layer[][]} frames @returns {Layer[][]} */
const slowly = (beats, ...frames) => frames.flatMap((frame) => Array(beats).fill(frame));

const MARK = boxes("k 6 1 3 5, k 6 7 3 2");
const BROWSER = boxes("c 0 0 15 2, R 1 0 1 1, y 3 0 1 1, J 8 4 6 1, J 8 6 4 1, J 1 8 11 1");

/** @satisfies {Record<string, Layer[][]>} */
export const SCREENS = {
  code: scrolling("b", "PPP.cccc.II ..YYY.IIIIII ..cc.LLLL ....IIII.OOO ..PP.cc II PPPP.YYYYY ..LLLLLL.II", 3),
  page: scrolling("I", "BBBBBBB JJJJ.JJJJJ.JJ JJ.JJJJJJJ JJJJJ.YYYY.JJ JJJ.JJJ JJJJJJ.JJJJ", 6),
  terminal: scrolling("N", "L.IIIIII llll.lll lllllllllll ll.llll L.IIII.III llllll.YY lllllllll", 1),
  web: slowly(
    8,
    [lit("I"), BROWSER, boxes("B 1 3 6 4, l 1 6 6 1")],
    [lit("I"), BROWSER, boxes("O 1 3 6 4, R 3 4 2 2")],
  ),
  thought: slowly(
    3,
    ...[3, 7, 11].map((x) => [lit("B"), boxes(`c 2 5 2 2, c 6 5 2 2, c 10 5 2 2, B ${x - 1} 5 2 2, I ${x - 1} 3 2 2`)]),
  ),
  asking: slowly(4, [lit("Y"), MARK], [lit("y"), MARK]),
  failed: [[lit("R"), grid(4, 2, "II...II .II.II. ..III.. ..III.. .II.II. II...II")]],
  resting: [[lit("N"), grid(2, 2, ".....YYY... I...YYY.... ....YY....I ....YYY..Y. .I...YYYY..")]],
  done: [[lit("T"), grid(4, 2, "......I .....II I...II. II.II.. .III... ..I....")]],
  off: [[lit("N"), grid(8, 1, "...K.K ..K.K. .K.K.. K.....")]],
};
