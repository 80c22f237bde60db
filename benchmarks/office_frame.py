"""Times the office's frames with 60 agents in Chromium, and counts those of a hidden tab."""

import statistics
import tempfile

from playwright.sync_api import Page

from tests.office.gateway import Gateway, crowd, gateway
from tests.page.visit import DESKTOP, Visit
from tests.support.browser import chromium

AGENTS = 60
TARGET_MS = 4
ROUNDS = 4
ROUND_MS = 3000

# Times each of the office's frames whole. Reading a pixel back makes the canvas finish any work that it has queued.
TIME_FRAMES = """
window.frameTimes = [];
let drawnOn = null;
const { putImageData } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.putImageData = function (image, x, y) {
  if (this.canvas.closest(".office")) drawnOn = this;
  putImageData.call(this, image, x, y);
};
const request = requestAnimationFrame;
window.requestAnimationFrame = (callback) => request((time) => {
  drawnOn = null;
  const start = performance.now();
  callback(time);
  if (!drawnOn) return;
  drawnOn.getImageData(0, 0, 1, 1);
  frameTimes.push(performance.now() - start);
});
"""
# A headless browser has no tabs to hide behind, so the page is told that it is hidden. Its timers run on.
HIDE = """
Object.defineProperty(document, "hidden", { value: true });
document.dispatchEvent(new Event("visibilitychange"));
"""


def frame_times(page: Page, server: Gateway, *, walking: bool) -> list[float]:
    page.evaluate("frameTimes = []")
    for turn in range(ROUNDS):
        agents = crowd(AGENTS)
        if walking and turn % 2 == 0:
            for agent in agents:
                agent.status = "waiting" if agent.status == "working" and not agent.subagents else "working"
        server.show(agents)
        page.wait_for_timeout(ROUND_MS)
    times: list[float] = page.evaluate("frameTimes")
    return times


def measure(name: str, page: Page, server: Gateway, *, walking: bool) -> None:
    """A busy machine stretches the clock's figures. Processor time holds up, and counts the page's other scripts."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    times = frame_times(page, server, walking=walking)
    metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
    session.detach()
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    processor = 1000 * metrics["ScriptDuration"] / len(times)
    print(f"{name:<16} median {median:.1f} ms, 95th percentile {slow:.1f} ms, processor {processor:.1f} ms a frame")


def main() -> None:
    print(f"{AGENTS} agents at {DESKTOP['width']}x{DESKTOP['height']}. The target is {TARGET_MS} ms.")
    with tempfile.TemporaryDirectory() as home, gateway(home) as server, chromium() as browser:
        for theme in "light", "dark":
            server.show(crowd(AGENTS))
            context = browser.new_context(viewport=DESKTOP, color_scheme=theme)
            context.add_init_script(TIME_FRAMES)
            page = Visit(context.new_page(), server.loft, "office").page
            page.wait_for_timeout(ROUND_MS)
            measure(f"{theme}, seated", page, server, walking=False)
            measure(f"{theme}, walking", page, server, walking=True)
            if theme == "dark":
                page.evaluate(HIDE)
                print(f"{'hidden':<16} {len(frame_times(page, server, walking=True))} frames")
            context.close()


if __name__ == "__main__":
    main()
