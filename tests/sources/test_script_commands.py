"""The commands and web searches in Codex's scripts are shown as such."""

import pytest

from agentloft.core.transcripts import ListSessions, ReadPage
from agentloft.sources.codex.tools import Policy, tool_call
from agentloft.transcripts.export import whole_export
from agentloft.transcripts.pages import read_page
from agentloft.transcripts.passages import command_of, passages
from tests.sessions.writing import finder_of
from tests.sources.real_transcripts import copy_logs, hits_of


def test_a_long_command_is_exported_and_found_as_the_shell_got_it(scratch):
    copy_logs(scratch, "codex-typed")
    rows = "".join(f'print("row {number}:\\t\\"ok\\"")\n' for number in range(40))
    last = r'print("the \"last\" row")'
    with finder_of(scratch.home) as caught_up:
        finder = caught_up()
        [(session, [_])] = hits_of(finder, last).items()
        markdown = "".join(whole_export(finder, session))
        assert hits_of(finder, "yield_time_ms") == {}
    assert f"```bash\npython3 - <<'EOF'\n{rows}{last}\nEOF\n```" in markdown
    assert '```bash\ngrep -c "Shop" README.md\n```' in markdown
    assert markdown.count("```javascript") == markdown.count("```javascript\nfor (const f of") == 1


@pytest.mark.parametrize(
    ("script", "commands", "shows_script"),
    [
        ('text(await Promise.all([tools.exec_command({cmd:"a"}), tools.exec_command({cmd:"b"})]));', "a\nb", False),
        (r"text(await tools.exec_command({cmd: `echo \${HOME}`, tty: true}));", "echo ${HOME}", False),
        (r'const cmd = "echo \"a\""; const r = await tools.exec_command({cmd}); text(r.output);', 'echo "a"', False),
        ("const c = String.raw`grep '\\d'`;\ntext(await tools.exec_command({cmd: c}));", r"grep '\d'", False),
        ('if (load("x")) text(await tools.exec_command({cmd:"a"}));', "a", True),
        ('const r = await tools.exec_command({cmd:"a"}); text(r.output.slice(9));', "a", True),
        ('await tools.exec_command({cmd:"a"}); await tools.mcp__tracker__list({});', "a", True),
    ],
)
def test_a_script_is_shown_only_if_it_says_more(script, commands, shows_script):
    call = tool_call({"name": "exec", "input": script}, Policy())
    shown = passages(call)
    assert command_of(call) == "\n".join(each.text for each in shown if each.language == "bash") == commands
    assert (shown[-1].text == script) == shows_script


def test_a_computed_command_is_not_guessed_but_its_pieces_are_searched():
    script = r'const cmd = "echo \"a\" " + load("x"); text(await tools.exec_command({cmd}));'
    call = tool_call({"name": "exec", "input": script}, Policy())
    assert [each.text for each in passages(call)] == [script]
    assert 'echo "a"' in command_of(call)


def test_each_web_search_is_shown_once_and_found(scratch):
    copy_logs(scratch, "codex-web")
    with finder_of(scratch.home) as caught_up:
        finder = caught_up()
        sessions = reversed(finder.listing(ListSessions()).sessions)
        calls = [
            each for one in sessions for each in read_page(finder, ReadPage(one.id)).entries if each.kind == "tool"
        ]
        assert [each.activity.kind for each in calls] == ["web"] * 7
        assert len({each.tool_id for each in calls}) == 7
        assert [each.activity.target for each in calls] == [None, *["example.com"] * 2, None, "example.com", None, None]
        words = {
            "germany": 0,
            "mehrwertsteuer": 0,
            "reduced rate": 2,
            "taux de tva": 3,
            "/tva": 4,
            "spain": 5,
            "italy": 6,
        }
        for text, number in words.items():
            assert list(hits_of(finder, text).values()) == [[calls[number].key]]
