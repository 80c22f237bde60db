"""Changes on disk reach the API, however the folders are laid out."""

import shutil

import pytest

from tests.support.imitations import IMITATIONS, Imitations
from tests.support.scratch_ledger import ScratchLedger
from tests.support.waiting import eventually


@pytest.mark.parametrize("file_events", ["true", "false"], ids=["events", "polling"])
def test_agents_whose_folders_appear_later_are_followed(loft, imitate, file_events):
    # No full scan may find the change.
    loft.env |= {"AGENTLOFT_FILE_EVENTS": file_events, "AGENTLOFT_SCAN_INTERVAL": "3600"}
    loft.up()
    assert loft.agents() == []
    for source in IMITATIONS:
        agent = imitate(source).appear()
        loft.agent(id=agent.id, status="waiting")
        agent.prompt("Go")
        call = agent.tool("edit", "/projects/shop/cart.py")
        inferred = not agent.is_exact
        loft.agent(id=agent.id, status="working", currentTool="Editing cart.py", inferred=inferred, project="shop")
        agent.result(call)
        agent.reply("Done.")
        eventually(lambda agent=agent: loft.agent(id=agent.id, status="waiting")["usage"]["requestCount"] == 2)
        assert loft.agent(id=agent.id)["usage"]["outputTokens"] == agent.spent.output_tokens
        agent.leave()
        eventually(lambda: loft.agents() == [])


def test_roots_that_are_symlinks_or_moved_by_a_variable(loft, imitate, tmp_path):
    (tmp_path / "dotfiles").mkdir()
    (loft.home / ".claude").symlink_to(tmp_path / "dotfiles")
    linked, moved = imitate("claude").appear(), Imitations(tmp_path / "elsewhere")("codex")
    loft.env["CODEX_HOME"] = str(tmp_path / "elsewhere" / ".codex")
    loft.up()
    for agent in linked, moved:
        agent.prompt("Go")
        agent.tool("run", "make")
        loft.agent(id=agent.id, currentTool="Running make")


def test_a_folder_that_is_deleted_and_made_again(loft, imitate):
    first = imitate("claude")
    first.prompt("Go")
    loft.up()
    loft.agent(id=first.id, inferred=True)
    shutil.rmtree(loft.home / ".claude")
    eventually(lambda: loft.agents() == [])
    second = imitate("claude")
    second.prompt("Go")
    loft.agent(id=second.id)


def test_broken_lines_are_counted_and_a_missing_signal_is_explained(loft, imitate):
    agent = imitate("claude")
    agent.prompt("Go")
    loft.up()
    with agent.path.open("ab") as log:
        log.write(b'{"type": "assistant", "message": {"usage": \n')
    agent.tool("run", "make")
    loft.agent(id=agent.id, currentTool="Running make", inferred=True)
    summary = eventually(lambda: next((each for each in loft.status()["sources"] if each["brokenLines"]), None))
    assert (summary["source"], summary["brokenLines"], summary["inferred"]) == ("claude", 1, True)
    assert ".claude/sessions" in summary["note"]


def test_an_agent_carries_its_cost_burn_rate_and_context(loft, imitate):
    agent = imitate("claude").appear()
    agent.prompt("Go")
    agent.launch("Explore").reply("Found it.")
    loft.up()
    eventually(lambda: loft.agent(id=agent.id)["usage"]["requestCount"] == 2)
    seen, totals = loft.agent(id=agent.id), loft.usage()["totals"]
    assert seen["usage"] == totals
    assert seen["subagentCost"] == pytest.approx(totals["totalCost"] / 2)
    assert seen["burnRate"] == pytest.approx(totals["totalCost"] * 2)
    assert seen["context"]["tokens"] == 21_100 < seen["context"]["window"]


def test_a_poll_misses_no_write_that_follows_its_own_hint(loft):
    loft.env |= {"AGENTLOFT_FILE_EVENTS": "false", "AGENTLOFT_SCAN_INTERVAL": "3600"}
    loft.up()
    scratch = ScratchLedger(loft.home)
    # No agent is live in a log of last June, so only the watcher looks at it.
    for calls in 1, 2, 3, 4:
        scratch.spend(1)
        eventually(lambda calls=calls: loft.api.get("/api/stats/tokens?period=all").json()["requestCount"] == calls)
