// The boxes in a row that scroll by themselves. An element forgets its position once it leaves the document.

/** @import { Folds } from "./folds.js" */

const BOXES = "pre, .table-frame";

/**
 * @param {Element} box
 * @param {Folds} folds
 * @returns {boolean} Whether it has moved since it was last noted.
 */
export function noteBox(box, folds) {
  const row = box.closest("[data-key]");
  if (!row) return false;
  const name = `${row.getAttribute("data-key")} ${[...row.querySelectorAll(BOXES)].indexOf(box)}`;
  const { left = 0, top = 0 } = folds.scrolls.get(name) ?? {};
  folds.scrolls.set(name, { left: box.scrollLeft, top: box.scrollTop });
  return box.scrollLeft !== left || box.scrollTop !== top;
}

/**
 * @param {Element} frame
 * @param {Folds} folds
 */
export function restoreBoxes(frame, folds) {
  for (const [name, position] of folds.scrolls) {
    const [key, index] = name.split(" ");
    const box = frame.querySelector(`[data-key="${CSS.escape(key)}"]`)?.querySelectorAll(BOXES)[Number(index)];
    if (box && !box.scrollLeft && !box.scrollTop) box.scrollTo(position);
  }
}

/**
 * @param {Range} match
 * @param {Folds} folds
 */
export function revealInBox(match, folds) {
  const box = match.startContainer.parentElement?.closest(BOXES);
  if (!box) return;
  const [outer, inner] = [box.getBoundingClientRect(), match.getBoundingClientRect()];
  // To the middle, or, of a match that is larger than the box, to its start.
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 2;
  }
  if (inner.left < outer.left || inner.right > outer.right) {
    box.scrollLeft += inner.left - outer.left - Math.max(0, outer.width - inner.width) / 2;
  }
  noteBox(box, folds);
}
