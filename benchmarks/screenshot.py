"""Redraws docs/office.png from the start of the demo."""

import contextlib
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.page.demo import start_demo
from tests.page.visit import DESKTOP, Visit
from tests.support.browser import chromium
from tests.support.loft import Loft

PICTURE = Path(__file__).parents[1] / "docs" / "office.png"
# Long enough for everyone to reach their place.
SETTLING_MS = 5000


def main() -> None:
    with tempfile.TemporaryDirectory() as home, contextlib.closing(Loft(home)) as loft, chromium() as browser:
        start_demo(loft)
        context = browser.new_context(viewport=DESKTOP, device_scale_factor=2, locale="en-US", color_scheme="light")
        tab = Visit(context.new_page(), loft, "office")
        expect(tab(".chip-subagent")).to_have_count(2)
        expect(tab(".limits-plan")).to_have_count(2)
        tab.page.wait_for_timeout(SETTLING_MS)
        tab.page.screenshot(path=PICTURE)
    print(f"Wrote {PICTURE} ({PICTURE.stat().st_size // 1024} KB)")


if __name__ == "__main__":
    main()
