/**
 * Heads, on a grid 16 wide. s, S: skin and its shade. h, H, a: hair, its shade and its shine.
 * e: eye. m: mouth. z: cheek. A, C: accent and its shade.
 */

import { boxes, grid } from "../pixels.js";

export const HEAD = grid(
  0,
  2,
  `....ssssssss....
   ...ssssssssss...
   ..SSSSSSSSSSSS..
   ..SSSSSSSSSSSS..
   ..ssssssssssss..
   ..ssssssssssss..
   .SssssssssssssS.
   .SssssssssssssS.
   ..ssssssssssss..
   ..SssssssssssS..
   ...SSssssssSS...`,
);

export const BACK_OF_HEAD = boxes("h 2 3 12 7, H 2 9 12 2, H 4 11 8 1, a 4 3 3 1");

export const FACES = {
  ahead: grid(3, 8, ".Ie....eI. .Ie....eI. zz.m..m.zz ....mm...."),
  right: grid(3, 8, "..Ie...Ie. ..Ie...Ie. .zz.m..m.z .....mm..."),
  left: grid(3, 8, ".eI...eI.. .eI...eI.. z.m..m.zz. ...mm....."),
  down: grid(3, 8, ".SS....SS. .Ie....eI. zIe....eIz ....mm...."),
  shut: grid(3, 9, ".ee....ee. zz......zz ....mm...."),
  happy: grid(3, 8, ".e......e. e.e....e.e zz.m..m.zz ....mm...."),
  calling: grid(3, 7, ".ee....ee. .Ie....eI. .Ie....eI. zz..rr..zz ....rR...."),
  dismayed: grid(3, 7, ".e......e. ..e....e.. .e......e. ....rr.... ...rrrr..."),
};

/** Each style is 18 wide and starts one pixel left of the head. */
const hair = (/** @type {number} */ top, /** @type {string} */ rows) => grid(-1, top, rows);

export const HAIR_STYLES = {
  parted: hair(
    0,
    `.....hhhhhhhh.....
     ...hhaaahhhhhhh...
     ..hhaahhhhhahhhh..
     ..hhhhhhhhHhhhhh..
     ..hhhhhhHH.Hhhhh..
     ..hhHHHH....HHhh..
     ..HH..........HH..
     ..H............H..`,
  ),
  spiky: hair(
    -2,
    `......h...h.......
     ...h..hh.hhh..h...
     ...hhhahhhahhhh...
     ..hhhaahhahhhhh.h.
     .hhhahhhhhhhahhhh.
     ..hhhhhhhhhhhhhh..
     ..hhHhhHHhhHHhhh..
     ..hH.HH..HH..HHh..
     ..H...H.......HH..
     ..H............H..`,
  ),
  bob: hair(
    0,
    `.....hhhhhhhh.....
     ...hhhhhhhhhhhh...
     ..hhaaahaahhahhh..
     .hhahhhhhhhhhhhhh.
     .hhhhhhhhhhhhhhhh.
     .hhhHHHHhHHHHHhhh.
     .hhH..........Hhh.
     .hhH..........Hhh.
     .hH............Hh.
     .hH............Hh.
     .hH............Hh.
     .HHH..........HHH.
     ..HH..........HH..`,
  ),
  long: hair(
    0,
    `.....hhhhhhhh.....
     ...hhaahhHhhhhh...
     ..hhaahhhHhaahhh..
     ..hahhhhH.Hhhahh..
     .hhhhhHH...HHhhhh.
     .hhhHH.......Hhhh.
     .hhH..........Hhh.
     .hH............Hh.
     .hH............Hh.
     .aH............Ha.
     .aH............Ha.
     .hhH..........Hhh.
     .hhHH........HHhh.
     .hhhH........Hhhh.
     ..hhH........Hhh..
     ..HH..........HH..`,
  ),
  bun: hair(
    -3,
    `.......hhhh.......
     ......haahhh......
     ......hhhhHH......
     .....hhAAAAhh.....
     ...hhhhhhhhhhhh...
     ..hhaaahhhhaahhh..
     ..hahhhhHHhhhhhh..
     ..hhhhHH..HHhhhh..
     ..hhHH......HHhh..
     ..hH..........Hh..
     ..H............H..`,
  ),
  curls: hair(
    -2,
    `.....hhh.hhhh.....
     ...hhaahhhahhhh...
     ..hhahhhhhhhhahh..
     .hhhhhhaahhhhhhhh.
     .haahhhhhhhaahhHh.
     hhhhhHhhHhhhhhhhhh
     hhhhHHhHHHhHHhhahh
     hahHH.H...H..HHhhh
     .hhH..........Hhh.
     .HH............HH.
     .H..............H.`,
  ),
  bunches: hair(
    0,
    `.....hhhhhhhh.....
     ...hhaahhhhaahh...
     ..hhahhhhhhhhahh..
     .AAhhhhhhhhhhhhAA.
     hhChhhHhhhhHhhhChh
     hahhHH.HHHH.HHhhah
     hhHH..........HHhh
     hhH............Hhh
     hH..............Hh
     hH..............Hh
     H................H`,
  ),
  cropped: hair(
    1,
    `.....hhhhhhhh.....
     ....haaahhhhhh....
     ...hahhhhhhhhhh...
     ..hhHHHHHHHHHHhh..
     ..hH..........Hh..
     ..H............H..
     ..H............H..`,
  ),
  quiff: hair(
    -1,
    `.........hhhhh....
     .....hhhhaaahhh...
     ...hhhhaahhhhhhh..
     ..hhhahhhhhhhhHh..
     ..hhhhhhhhhHHHhh..
     ..hhHHHHHHH...Hh..
     ..hH...........H..
     ..H............H..
     ..H............H..`,
  ),
  beanie: hair(
    -2,
    `........II........
     ......AAnnAA......
     ....AAAAAAAAAA....
     ...AAAAAAAAAAAC...
     ..AAAAAAAAAAAACC..
     ..CACACACACACACC..
     ..CCCCCCCCCCCCCC..
     ..hhhH.HH....Hhh..
     ..hH..........Hh..
     ..H............H..`,
  ),
  ponytail: hair(
    -1,
    `..hh..............
     .hahAhhhhhhhh.....
     hahAhhhhaaahhhh...
     hhHhhhhhhhhaahhh..
     hhHhhHhhhhhhhhhh..
     hHhhH.HHHhhhhhhh..
     hHhH.....HHHHhhh..
     hHH...........Hh..
     hHH............H..
     hH................
     H.................`,
  ),
};

export const GLASSES = grid(2, 7, ".KKKK..KKKK. KK..KKKK..KK .K..K..K..K. ..KK....KK..");
export const BEARD = grid(2, 10, "h..........h hhhhh..hhhhh .HhhhhhhhhH. ...HHHHHH...");
export const HEADPHONES = boxes(`K 4 0 8 1, K 2 1 2 1, K 12 1 2 1, K 1 2 1 4, K 14 2 1 4,
  A 0 6 2 4, A 14 6 2 4, C 0 10 2 1, C 14 10 2 1`);
