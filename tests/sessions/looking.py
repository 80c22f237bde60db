"""What a reader does and sees in the Sessions view."""

from playwright.sync_api import expect

SMALL_PHONE = {"width": 320, "height": 568}

# Whatever covers or clips a corner of the match is what the browser finds at that point.
VISIBLE_MATCH = """() => {
    const [match] = CSS.highlights.get("found") ?? [];
    const boxes = [...(match?.getClientRects() ?? [])].filter(box => box.width > 2);
    const holder = match?.startContainer.parentElement.closest(".part");
    const corners = boxes.flatMap(box => [[box.left + 1, box.top + 2], [box.right - 1, box.bottom - 2]]);
    const isSeen = boxes.length && corners.every(corner => holder?.contains(document.elementFromPoint(...corner)));
    return isSeen ? match.toString() : null;
}"""


def visible_match(tab):
    return tab.page.evaluate(VISIBLE_MATCH)


def open_hit(tab, text):
    expect(tab(".reader")).to_be_visible()
    if tab(".sidebar").is_hidden():
        tab.page.get_by_role("button", name="Sessions").click()
    tab.page.get_by_role("searchbox").fill(text)
    expect(tab(".hit mark")).to_have_text([text], ignore_case=True)
    tab(".hit").click()


def drawn(tab):
    """Waits for a few frames, in which the page would have undone or taken up what was just done."""
    tab.page.evaluate(
        "async () => { for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame) }"
    )
