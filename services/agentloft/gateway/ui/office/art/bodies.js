/**
 * Bodies and poses, on the head's grid. f, F, x: top, its shade and its light. q, Q: trousers and their shade.
 * Someone at a desk ends at row 18, where the desk begins, and only their arms lie on it.
 */

import { boxes, grid, moved } from "../pixels.js";

const torso = (/** @type {string} */ rows) => grid(4, 13, rows);

export const TORSOS = {
  shirt: torso("xffSSffx ffffffff ffffffff ffffffff ffffffff FFFFFFFF"),
  hoodie: torso("xxFFFFxx ffIffIff ffIffIff ffffffff fFFFFFFf FFFFFFFF"),
  striped: torso("fffSSfff IIIIIIII ffffffff IIIIIIII ffffffff FFFFFFFF"),
  jacket: torso("fxISSIxf ffxIIxff ffFIIFff ffFIIFff ffFIIFff FFFnnFFF"),
  tie: torso("fIIAAIIf fffCCfff fffAAfff fffAAfff fffCCfff FFFFFFFF"),
  dungarees: torso("fqfSSfqf fqffffqf fyqqqqyf fqqqqqqf qqqQQqqq QQQQQQQQ"),
  knit: torso("fxxxxxxf ffffffff IfIfIfIf fAfAfAfA ffffffff FFFFFFFF"),
};

const LEFT_ON_KEYS = grid(1, 14, ".xf... xff... ffF... ffF... fff... Ffff.. .FFss. ...ss.");
const LEFT_LIFTED = grid(1, 14, ".xf... xff... ffF... ffF... fffss. FFFss.");
const RIGHT_ON_KEYS = grid(9, 14, "...fx. ...fff ...Fff ...Fff ...fff ..fffF .ssFF. .ss...");
const RIGHT_LIFTED = grid(9, 14, "...fx. ...fff ...Fff ...Fff .ssfff .ssFFF");
const RIGHT_ON_CHIN = grid(9, 12, ".ss... .ssf.. ..xff. ..ffff ...fff ...fff ...FFF");
const CROSSED = grid(1, 14, ".xf........fx. xff........fff fffxxxxxxssFff FfssFFFFFFFFfF .FF........FF.");
const LEFT_RAISED = grid(
  -4,
  0,
  "s.s.s... sssss... sssss... .sss.... .III.... .xff.... .xff.... .xff.... .xff.... .xff.... .xffF... ..fff... ..ffffff ...Fffff .....FFF",
);
const LEFT_WAVING = grid(
  -6,
  1,
  "s.s.s..... sssss..... sssss..... .ssss..... ..III..... ..xff..... ..xfff.... ...xff.... ...xff.... ...xffF... ....fff... ....ffffff .....Fffff .......FFF",
);
const CLUTCHING = grid(
  -2,
  5,
  `..sss..........sss..
   ..sss..........sss..
   .xfS............Sfx.
   .xf..............ff.
   xff..............fff
   xff..............fff
   fff..............fff
   Ffff............fffF
   .Fffff........ffffF.
   ...FFF........FFF...`,
);
const PILLOW = grid(-1, 17, "..xxxf......fxxx.. .xffffffssfffffff. .fffffffssfffffff. ..FFFFFFSSFFFFFF..");
const SHOULDERS = boxes("f 2 14 2 4, f 12 14 2 4, x 2 14 1 2, F 2 18 2 1, F 12 18 2 1");
const BOOK = grid(
  1,
  14,
  `..IIII..IIII..
   .bnnnnIInnnnb.
   .BBBBBbbBBBBB.
   sBYYYBbbBBBBBs
   sBBBBBbbBBBBBs
   .bbbbBbbBbbbb.
   .....bbbb.....`,
);
const PAGE = grid(7, 12, "..II .III II..");
const MUG = grid(8, 15, "nddn.. IIIIss IRRIss nIIn..");
const LAPTOP = boxes("i 3 15 10 6, I 3 15 10 1, J 2 21 12 1, A 7 17 2 2");

const ARMS_DOWN = boxes("f 2 14 2 3, f 12 14 2 3, F 2 17 2 1, F 12 17 2 1, s 2 18 2 2, s 12 18 2 2");
const LEFT_SWUNG = boxes("f 2 14 2 2, F 2 16 2 1, s 2 17 2 2, f 12 14 2 4, F 12 18 2 1, s 12 19 2 2");
const RIGHT_SWUNG = boxes("f 12 14 2 2, F 12 16 2 1, s 12 17 2 2, f 2 14 2 4, F 2 18 2 1, s 2 19 2 2");
const LEGS = grid(4, 19, "qqqqqqqq qqqQQqqq qqQ..qqQ qqQ..qqQ III..III");
const LEFT_STEP = grid(4, 19, "qqqqqqqq qqqQQqqq qqQ..QQQ qqQ..nnn III.....");
const RIGHT_STEP = grid(4, 19, "qqqqqqqq qqqQQqqq QQQ..qqQ nnn..qqQ .....III");
const LAP = grid(3, 19, "qqqqqqqqqq qqqqQQqqqq QQQ....QQQ .qQ....qQ. III....III");

/**
 * @typedef {object} Frame
 * @property {keyof typeof import("./heads.js").FACES | null} face None when seen from behind.
 * @property {import("../pixels.js").Layer[]} limbs
 * @property {number} [nod] How far the head sinks.
 */

/** @param {Frame["face"]} face @returns {Frame[]} */
const stride = (face) => [
  { face, limbs: [LEFT_STEP, LEFT_SWUNG] },
  { face, limbs: [LEGS, ARMS_DOWN], nod: 1 },
  { face, limbs: [RIGHT_STEP, RIGHT_SWUNG] },
  { face, limbs: [LEGS, ARMS_DOWN], nod: 1 },
];

/** @param {number} beats @param {Frame} frame @returns {Frame[]} */
const held = (beats, frame) => Array(beats).fill(frame);
/** @param {number} times @param {Frame[]} frames */
const repeated = (times, frames) => Array.from({ length: times }, () => frames).flat();

/** @param {import("../pixels.js").Layer[]} legs @returns {Frame[]} */
const sipping = (legs) => [
  ...held(18, { face: "ahead", limbs: [...legs, SHOULDERS, MUG] }),
  ...held(6, { face: "happy", limbs: [...legs, SHOULDERS, moved(MUG, -2, -4)] }),
  ...held(8, { face: "left", limbs: [...legs, SHOULDERS, MUG] }),
];

/** One frame a beat. The first is the one shown when motion is reduced. @satisfies {Record<string, Frame[]>} */
export const POSES = {
  typing: [
    ...repeated(7, [
      { face: "right", limbs: [LEFT_ON_KEYS, RIGHT_LIFTED] },
      { face: "right", limbs: [LEFT_LIFTED, RIGHT_ON_KEYS] },
    ]),
    ...held(2, { face: "down", limbs: [LEFT_ON_KEYS, RIGHT_ON_KEYS], nod: 1 }),
  ],
  reading: [
    ...held(12, { face: "down", limbs: [SHOULDERS, BOOK], nod: 1 }),
    ...held(2, { face: "ahead", limbs: [SHOULDERS, BOOK, PAGE] }),
  ],
  running: [
    ...held(12, { face: "right", limbs: [CROSSED] }),
    ...held(1, { face: "shut", limbs: [CROSSED] }),
    ...held(4, { face: "right", limbs: [CROSSED], nod: 1 }),
  ],
  thinking: [
    ...held(10, { face: "right", limbs: [LEFT_ON_KEYS, RIGHT_ON_CHIN] }),
    ...held(8, { face: "left", limbs: [LEFT_ON_KEYS, RIGHT_ON_CHIN] }),
  ],
  handUp: [
    ...held(2, { face: "calling", limbs: [LEFT_RAISED, RIGHT_ON_KEYS] }),
    ...held(2, { face: "calling", limbs: [LEFT_WAVING, RIGHT_ON_KEYS] }),
  ],
  asleep: [
    ...held(7, { face: "shut", limbs: [PILLOW], nod: 5 }),
    ...held(7, { face: "shut", limbs: [PILLOW], nod: 6 }),
  ],
  dismayed: [
    ...held(4, { face: "dismayed", limbs: [CLUTCHING] }),
    ...held(4, { face: "dismayed", limbs: [CLUTCHING], nod: 1 }),
  ],
  coffee: sipping([]),
  lounging: sipping([LAP]),
  laptop: [
    { face: "down", limbs: [LAP, LEFT_LIFTED, moved(RIGHT_LIFTED, 0, 1), LAPTOP] },
    { face: "down", limbs: [LAP, moved(LEFT_LIFTED, 0, 1), RIGHT_LIFTED, LAPTOP] },
  ],
  laptopHandUp: [
    ...held(2, { face: "calling", limbs: [LAP, LEFT_RAISED, RIGHT_LIFTED, LAPTOP] }),
    ...held(2, { face: "calling", limbs: [LAP, LEFT_WAVING, RIGHT_LIFTED, LAPTOP] }),
  ],
  walkDown: stride("ahead"),
  walkUp: stride(null),
  walkLeft: stride("left"),
  walkRight: stride("right"),
};

/** @type {Frame} */
export const STANDING = { face: "ahead", limbs: [ARMS_DOWN] };
