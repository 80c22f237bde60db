"""A live log is not always only appended to."""

import pytest


@pytest.fixture
def agent(timeline):
    """With no signal, so that the log alone decides."""
    agent = timeline.agent("claude")
    agent.prompt("Go")
    agent.tool("run", "make")
    assert timeline.see(agent).current_tool == "Running make"
    return agent


def append(path, content):
    with path.open("ab") as log:
        log.write(content)


def test_half_a_line_changes_nothing_until_it_is_whole(timeline, agent):
    before = agent.path.read_bytes()
    agent.tool("edit", "cart.py")
    line = agent.path.read_bytes()[len(before) :]
    agent.path.write_bytes(before + line[:40])
    assert timeline.see(agent).current_tool == "Running make"
    append(agent.path, line[40:])
    assert timeline.see(agent).current_tool == "Editing cart.py"


@pytest.mark.parametrize("line", [b'{"type":"from-the-future"}', b'{"type":"user",', b"\xff\xfe", b"[1]", b""])
def test_unknown_and_broken_lines_change_nothing(timeline, agent, line):
    before = timeline.see(agent)
    append(agent.path, line + b"\n")
    assert timeline.see(agent) == before


def test_a_truncated_log_is_read_again(timeline, agent):
    before = agent.path.read_bytes()
    agent.reply("Done.")
    assert timeline.see(agent).status == "waiting"
    agent.path.write_bytes(before)
    assert timeline.see(agent).current_tool == "Running make"


@pytest.mark.parametrize("program", ["cake", "a-longer-name"])
def test_a_rewritten_log_is_read_again(timeline, agent, program):
    agent.path.write_bytes(agent.path.read_bytes().replace(b'"make"', f'"{program}"'.encode()))
    assert timeline.see(agent).current_tool == f"Running {program}"


def test_a_moved_log_is_followed_and_a_deleted_one_is_gone(timeline, agent):
    agent.path.parent.rename(elsewhere := agent.path.parent.with_name("elsewhere"))
    agent.path = elsewhere / agent.path.name
    agent.reply("Done.")
    assert timeline.see(agent).status == "waiting"
    agent.path.unlink()
    assert timeline.look() == {}
