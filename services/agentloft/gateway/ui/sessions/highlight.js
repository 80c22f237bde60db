// Marks the searched text in the row that a hit opened, without touching the row's elements.

const NAME = "found";
const MOST_MARKS = 200;

/**
 * @param {Element | null} row
 * @param {string | undefined} text
 */
export function highlight(row, text) {
  if (!CSS.highlights) return;
  if (row && text) CSS.highlights.set(NAME, new Highlight(...rangesOf(row, text)));
  else CSS.highlights.delete(NAME);
}

/**
 * @param {Element} row
 * @param {string} text
 */
function rangesOf(row, text) {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const ranges = [];
  for (let node = walker.nextNode(); node && ranges.length < MOST_MARKS; node = walker.nextNode()) {
    for (const { index, 0: match } of node.nodeValue?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + match.length);
      ranges.push(range);
    }
  }
  return ranges.slice(0, MOST_MARKS);
}
