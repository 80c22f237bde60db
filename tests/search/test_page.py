"""Search in Chromium, right after agentloft is installed."""

import psutil
from playwright.sync_api import expect

from agentloft.ingest import backfill
from agentloft.ingest.catch_up import BULK_BYTES
from agentloft.sources.claude.imitation import ClaudeImitation
from tests.page.visit import Visit
from tests.sessions.writing import Clock
from tests.support.waiting import eventually


def test_a_search_that_comes_before_the_history_is_read_says_so_and_is_made_again(loft, page, tmp_path):
    agent = ClaudeImitation(tmp_path / "elsewhere", "/shop", clock=Clock())
    agent.prompt("Read the dump")
    agent.result(agent.tool("run", "cat dump"), "x" * BULK_BYTES)
    loft.up()
    tab, parser = Visit(page, loft, "sessions"), psutil.Process(loft.pid_of("parser"))
    (tmp_path / "elsewhere" / ".claude").rename(loft.home / ".claude")
    (reader,) = eventually(lambda: [each for each in parser.children() if backfill.__name__ in each.cmdline()])
    reader.suspend()
    try:
        page.get_by_role("searchbox").fill("the dump")
        expect(tab(".sidebar [role=status]")).to_have_text("Still reading the history…")
    finally:
        reader.resume()
    expect(tab(".hit mark")).to_have_text("the dump")
