import contextlib
import json
import os
import pty
import re
import signal

import pytest
from rich.cells import cell_len

from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from tests.sessions.writing import ESCAPES, MARKUP, Clock, converse
from tests.support.loft import AGENTLOFT
from tests.support.waiting import eventually


def start(loft, *arguments):
    """The running command, and a function that gives what it has printed."""
    path = loft.home / f"{arguments[0]}.txt"
    with path.open("wb") as file:
        return loft.spawn(AGENTLOFT, *arguments, stdout=file, stderr=file), path.read_text


def on_a_terminal(loft, *arguments, columns=300):
    ours, theirs = pty.openpty()
    process = loft.spawn(
        AGENTLOFT, *arguments, stdout=theirs, env={**loft.env, "TERM": "xterm", "COLUMNS": str(columns)}
    )
    os.close(theirs)
    printed = b""
    with open(ours, "rb", 0) as screen, contextlib.suppress(OSError):  # noqa: PTH123 - a descriptor
        while chunk := screen.read(4096):
            printed += chunk
    assert process.wait() == 0
    return printed.decode()


def test_agents_puts_those_that_need_you_first_with_no_service_running(loft):
    with CodexImitation(loft.home, "/api") as busy, ClaudeImitation(loft.home, "/shop") as blocked:
        busy.prompt("Add paging")
        busy.launch("audit")
        blocked.prompt("Push it")
        blocked.tool("run", "git push")
        blocked.ask_permission()
        _, *rows = loft.cli("agents").stdout.splitlines()
        agents = json.loads(loft.cli("agents", "--json").stdout)["agents"]
    assert re.search(r"Push it +claude +shop +main +needs approval +\d+s +\$0\.01", rows[0])
    assert rows[1].split() == ["git", "push"]
    assert ["Add paging" in rows[2], "└ audit" in rows[-1]] == [True, True]
    assert {each["id"]: each["status"] for each in agents} == {busy.id: "working", blocked.id: "blocked"}


def test_long_names_fit_80_columns_and_are_whole_in_a_pipe(loft):
    title = "修复购物车 and find out why the totals are off by one cent with a coupon"
    with contextlib.ExitStack() as stack:
        agent = ClaudeImitation(loft.home, "/a-project-with-a-rather-long-name").appear(tmux_pane="%4")
        stack.callback(agent.leave)
        agent.prompt(title)
        agent.tool("run", "make\nrm -r build")
        agent.ask_permission()
        agents, sessions = (
            re.sub(r"\x1b\[[\d;]*m", "", on_a_terminal(loft, command, columns=80)).splitlines()
            for command in ("agents", "sessions")
        )
        assert title in loft.cli("agents").stdout
    assert [cell_len(line) for line in agents[:2] + sessions] == [80] * 4
    assert [line.strip() for line in agents[2:]] == ["make", "rm -r build", "Answer in tmux %4"]
    assert title in loft.cli("sessions").stdout


def test_the_longest_wait_is_listed_first(loft):
    with ClaudeImitation(loft.home, "/b") as sooner, ClaudeImitation(loft.home, "/a") as later:
        for agent, question in (sooner, "Sooner?"), (later, "Later?"):
            agent.prompt("Go")
            agent.tool("ask", question)
            loft.cli("agents")
        assert re.findall(r"\w+\?", loft.cli("agents").stdout) == ["Sooner?", "Later?"]


def test_sessions_lists_and_filters(loft):
    assert loft.cli("sessions").stdout == "No session has been logged yet.\n"
    old = converse(CodexImitation(loft.home, "/api", clock=Clock(48)), 1)
    new = converse(ClaudeImitation(loft.home, "/shop", clock=Clock(2)), 1)
    assert [row.split()[0] for row in loft.cli("sessions").stdout.splitlines()[1:]] == [
        new.session_id[:8],
        old.session_id[-8:],
    ]
    (listed,) = json.loads(loft.cli("sessions", "--json", "--source", "codex").stdout)["sessions"]
    assert (listed["id"], listed["project"], listed["title"]) == (old.id, "api", "Do step 0.")
    assert "is not a source" in loft.cli("sessions", "--source", "cursor", check=False).stderr


def test_tail_prints_the_last_entries_of_a_session_named_by_part_of_its_id(loft, agent):
    converse(agent, 5)
    printed = loft.cli("tail", agent.session_id[-8:], "-n", "3", "--no-follow").stdout
    assert re.findall(r"(?:Do|Did) step \d", printed) == ["Did step 3", "Do step 4", "Did step 4"]


@pytest.mark.parametrize(
    ("arguments", "code", "advice"),
    [
        (["nothing"], 1, "lists them"),
        (["claude"], 2, "Give more of the id"),
        (["--no-follow"], 1, "No agent is running"),
    ],
)
def test_tail_says_why_it_has_nothing_to_show(loft, arguments, code, advice):
    for _ in range(2):
        converse(ClaudeImitation(loft.home, "/shop", clock=Clock()), 1)
    done = loft.cli("tail", *arguments, check=False)
    assert (done.returncode, done.stdout) == (code, "")
    assert advice in done.stderr


@pytest.mark.parametrize("served", [False, True], ids=["alone", "with services"])
def test_tail_and_watch_pick_up_an_agent_that_starts_later(loft, served):
    if served:
        loft.up()
    tail, tailed = start(loft, "tail")
    watch, watched = start(loft, "agents", "--json", "--watch")
    eventually(lambda: "No agent is running" in tailed() and watched() == '{"agents":[]}\n')
    with ClaudeImitation(loft.home, "/shop") as agent:
        converse(agent, 1, "first")
        eventually(lambda: "Did first 0." in tailed() and agent.id in watched())
        converse(agent, 1, "second")
        eventually(lambda: "Did second 0." in tailed())
    assert tailed().count("Did first 0.") == 1
    for process in tail, watch:
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0


@pytest.mark.parametrize("command", ["agents", "sessions", "tail --no-follow", "search rich", "export"])
def test_a_terminal_gets_no_escape_from_a_log(loft, command):
    text = f"[bold red]rich[/bold red] {ESCAPES} {MARKUP}"
    with ClaudeImitation(loft.home, f"/shop{ESCAPES}") as agent:
        agent.prompt(text)
        agent.result(agent.tool("run", text), text)
        agent.reply(text)
        agent.fail(text)
        printed = on_a_terminal(loft, *command.split())
    assert "[bold red]rich[/bold red]" in printed
    assert not re.search("[\x1b\x07\x9b\u202e]", re.sub(r"\x1b\[[\d;]*m", "", printed))


def test_a_result_names_its_call_where_another_stands_between(loft):
    agent = ClaudeImitation(loft.home, "/shop")
    agent.prompt("Check")
    slow, quick = agent.tool("run", "make test"), agent.tool("run", "ls")
    agent.result(quick, "cart.py")
    agent.result(slow, "exit code 1", failed=True)
    printed = loft.cli("tail", agent.session_id, "--no-follow").stdout
    assert "  * Bash ls\n    cart.py\n  result of Bash make test\n    failed\n    exit code 1\n" in printed
