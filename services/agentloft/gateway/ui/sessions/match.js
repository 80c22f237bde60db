// Finds and marks the searched text in the row that a hit opened, without touching the row's elements.

const NAME = "found";
const MOST_MARKS = 200;
/** A match runs on through these. As in `transcripts/matches.py`. */
const INLINE_TAGS = new Set(["a", "code", "em", "s", "span", "strong"]);

/**
 * @param {Element | null} row
 * @param {string | undefined} text
 * @returns {Range | undefined} The match to bring into view.
 */
export function markMatches(row, text) {
  const words = text?.match(/\S+/g)?.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (!row || !words) {
    CSS.highlights?.delete(NAME);
    return undefined;
  }
  const pattern = new RegExp(words.join("\\s+"), "giu");
  const within = (/** @type {string} */ selector) =>
    [...row.querySelectorAll(selector)]
      .filter((element) => !element.closest(".tool-result"))
      .flatMap((element) => rangesIn(element, pattern));
  // A file's path is searched and its diff is not, so titles come first. A folded line is cut, so it does not count.
  const titles = within(".part > .part-title");
  const ranges = [...titles, ...within(".part > :not(.part-title, .part-cut)")];
  CSS.highlights?.set(NAME, new Highlight(...ranges, ...within(".fold-text")));
  return titles.find(beginsName) ?? ranges[0];
}

/** @param {Range} range True of `a.py` in `src/a.py`, and not in `data.py`. */
function beginsName({ startContainer, startOffset }) {
  return startOffset === 0 || startContainer.nodeValue?.[startOffset - 1] === "/";
}

/**
 * @param {Element} element
 * @param {RegExp} pattern
 */
function rangesIn(element, pattern) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  /** @type {{ node: Node, start: number }[]} */
  const pieces = [];
  let text = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Text) {
      pieces.push({ node, start: text.length });
      text += node.data;
    } else if (!INLINE_TAGS.has(node.nodeName.toLowerCase())) text += "\n";
  }
  const ranges = [];
  let at = 0;
  const pieceAt = (/** @type {number} */ index) => {
    while (pieces[at + 1]?.start <= index) at += 1;
    return pieces[at];
  };
  for (const { index, 0: match } of text.matchAll(pattern)) {
    const end = index + match.length;
    const [first, last] = [pieceAt(index), pieceAt(end - 1)];
    const range = new Range();
    range.setStart(first.node, index - first.start);
    range.setEnd(last.node, end - last.start);
    if (ranges.push(range) === MOST_MARKS) break;
  }
  return ranges;
}
