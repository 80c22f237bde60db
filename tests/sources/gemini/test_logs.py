"""Gemini CLI's chats: older documents, rewritten messages, copies of the history, and what is never logged."""

import hashlib
import json
import sys

import pytest

from agentloft.core.clock import moment
from agentloft.ingest.listing import find_logs
from agentloft.live.state_reader import StateReader
from agentloft.sources.events import Compaction, Prompt, Reply, SubagentStarted, ToolCall, ToolResult, TurnEnded
from agentloft.sources.gemini.source import Gemini
from agentloft.sources.inspection import read_log
from agentloft.sources.session_times import session_times
from agentloft.transcripts.transcript import Transcript
from tests.support.scratch_ledger import DATA, NOON, read_in_batches_of, tokens_of

RECORDINGS = DATA / "recordings/gemini-0.72.0"
ID = "0a1b2c3d-1111-2222-3333-444455556666"
CHAT = f".gemini/tmp/shop/chats/session-2026-06-10T12-00-{ID[:8]}.jsonl"
MODEL = "gemini-2.5-flash"


def stamp(second):
    return moment(NOON + second).isoformat()


def header(session=ID, second=0):
    return {"sessionId": session, "projectHash": "0", "startTime": stamp(second), "lastUpdated": stamp(second)}


def said(second, kind, content, **more):
    return {"id": f"m{second}", "timestamp": stamp(second), "type": kind, "content": content, **more}


def prompt(second, text):
    return said(second, "user", [{"text": text}])


def reply(second, text, **more):
    tokens = {"input": 1000, "cached": 900, "output": 10, "thoughts": 5, "tool": 0}
    return said(second, "gemini", text, **{"tokens": tokens, "model": MODEL} | more)


def call(status, name="run_shell_command", **arguments):
    result = [{"functionResponse": {"response": {"output": "ok"}}}]
    return {"id": name, "name": name, "args": arguments, "status": status, "result": result}


def only_log():
    [log] = [log for log in find_logs([Gemini()])[0] if not log.parent]
    return log


def shown(log):
    """Which must be the same from either end."""
    with Transcript(Gemini(), log) as transcript:
        backward = transcript.before(transcript.end(), sys.maxsize).items
        items = transcript.after(0, sys.maxsize).items
        assert backward == items == [transcript.item(item.key) for item in items]
    return [item.event for item in items]


def words(events):
    return [event.text.split()[0] for event in events if isinstance(event, Prompt | Reply)]


def state_of(log):
    reader = StateReader(Gemini(), log)
    reader.read(log)
    assert reader.fault is None
    return reader.state


def totals(scratch):
    return scratch.report().totals


@pytest.mark.parametrize("folder", sorted(RECORDINGS.iterdir()), ids=lambda folder: folder.name)
def test_every_real_record_is_known_and_batches_change_nothing(scratch, folder, monkeypatch):
    expected = scratch.copy_in(folder)
    for log in find_logs([Gemini()])[0]:
        assert not read_log(Gemini(), log).unknown
    read_in_batches_of(monkeypatch, 1)
    [logged] = expected["tokens_in_log"].values()
    total = totals(scratch)
    assert (total.request_count, total.output_tokens) == (logged["requests"], logged["output"])
    assert total.output_is_floor == ("compaction" in expected["billed_but_not_in_log"])
    assert scratch.rows("project").keys() == {"shop"}


def test_a_rewound_turn_is_hidden_and_a_compressed_one_shows_once(scratch):
    scratch.copy_in(RECORDINGS / "resume-rewind-compress")
    log = min(find_logs([Gemini()])[0], key=lambda log: log.path)
    events = shown(log)
    assert words(events) == ["One", "First", "Two", "Second", "Four", "Fourth", "Five", "Fifth"]
    assert [type(each) for each in events if isinstance(each, ToolCall | ToolResult | Compaction)] == [
        *(ToolCall, ToolResult, Compaction)
    ]
    assert [turn.outcome for turn in state_of(log).turns] == ["done"] * 5


def test_a_denied_call_stays_visible_and_words_before_a_call_end_no_turn(scratch):
    scratch.copy_in(RECORDINGS / "permission")
    events = shown(only_log())
    assert words(events) == ["Make", "Creating", "File", "Remove", "Add", "Euro"]
    assert [each.action.subject for each in events if isinstance(each, ToolCall)][1] == "rm notes.txt"
    assert [each.failed for each in events if isinstance(each, ToolResult)] == [False, True, False]
    assert [turn.outcome for turn in state_of(only_log()).turns] == ["done", "interrupted", "done"]


def test_results_are_unwrapped_and_a_subagent_is_linked(scratch):
    scratch.copy_in(RECORDINGS / "subagent")
    [child] = [log for log in find_logs([Gemini()])[0] if log.parent]
    assert [each.child for each in shown(only_log()) if isinstance(each, SubagentStarted)] == [child.name]
    assert [each.text for each in shown(child) if isinstance(each, ToolResult)][:2] == ["Output: (empty)"] * 2


def test_rewinding_to_a_copy_hides_its_original(scratch):
    history = prompt(1, "One"), reply(2, "First"), prompt(3, "Two"), reply(4, "Second")
    copies = prompt(60, "<state_snapshot>Cart</state_snapshot>"), prompt(60.1, "Two"), said(60.2, "gemini", [{}])
    scratch.append(CHAT, header(), *history, *copies, {"$patch": {"removeIds": ["m1"]}}, {"$rewindTo": "m60.1"})
    assert words(shown(only_log())) == ["One", "First"]
    assert totals(scratch).request_count == 2


def test_what_gemini_itself_rewinds_stays_visible(scratch):
    failed = prompt(3, "Two"), {"$rewindTo": "m3"}, said(4, "error", "[API Error: No.]")
    cut = prompt(5, "Three"), said(6, "info", "Request cancelled."), {"$rewindTo": "m4"}
    denied = prompt(7, "Four"), reply(8, "Removing"), reply(8, "Removing", toolCalls=[call("cancelled")])
    scratch.append(CHAT, header(), prompt(1, "One"), reply(2, "First"), *failed, *cut, *denied, {"$rewindTo": "m7"})
    assert words(shown(only_log())) == ["One", "First", "Two", "Three", "Four", "Removing"]


def test_a_prompt_right_after_automatic_compression_is_no_copy(scratch):
    copies = prompt(60, "<state_snapshot>Cart</state_snapshot>"), prompt(60.1, "One")
    scratch.append(CHAT, header(), prompt(1, "One"), reply(2, "First"), *copies, {"$patch": {}}, prompt(60.2, "Two"))
    assert words(shown(only_log())) == ["One", "First", "Two"]
    assert state_of(only_log()).in_turn


def test_an_old_document_counts_and_shows_once_also_after_it_was_resumed(scratch, home):
    folder = "/home/dev/old shop"
    name = CHAT.replace("shop", hashlib.sha256(folder.encode()).hexdigest())
    reading = call("success", "read_file", absolute_path=f"{folder}/src/cart.py")
    messages = [said(1, "user", "Read it"), reply(2, "Reading", toolCalls=[reading])]
    document = home / name.removesuffix("l")
    document.parent.mkdir(parents=True)
    for count, more in (1, []), (2, [reply(3, "Done"), said(4, "user", "/quit")]):
        document.write_text(json.dumps(header() | {"messages": (messages := messages + more)}, indent=2))
        assert totals(scratch).request_count == count
    events = shown(only_log())
    assert (only_log().name, words(events)) == (ID, ["Read", "Reading", "Done", "/quit"])
    assert sum(isinstance(each, ToolCall | ToolResult) for each in events) == 2
    assert scratch.rows("project").keys() == {"old shop"}
    scratch.append(name, header(), *messages, prompt(9, "More"), reply(10, "Again"))
    assert list(scratch.rows("session", "request_count").values()) == [3]


def test_a_history_that_is_set_whole_adds_only_what_is_new(scratch):
    history = [prompt(1, "One"), reply(2, "First")]
    whole = {"$set": {"messages": [*history, prompt(3, "Two"), reply(4, "Second")]}}
    scratch.append(CHAT, header(), *history, whole, {"$patch": {"orderIds": ["m3", "m4", "m1"]}}, whole)
    assert words(shown(only_log())) == ["One", "First", "Two", "Second"]
    assert len(state_of(only_log()).turns) == totals(scratch).request_count == 2


def test_an_imported_session_pays_only_for_its_own_calls(scratch):
    other = ID.replace("0a1b", "ffff")
    scratch.append(CHAT.replace("0a1b", "ffff"), header(other, 50), prompt(1, "One"), reply(2, "A"), reply(60, "B"))
    scratch.append(CHAT, header(), prompt(1, "One"), reply(2, "A"), reply(90, "C"))
    assert scratch.rows("session", "request_count") == {ID: 2, other: 1}


def test_thoughts_are_output_and_what_the_servers_tools_found_is_input(scratch):
    tokens = {"input": 1000, "cached": 900, "output": 10, "thoughts": 5, "tool": 30}
    scratch.append(CHAT, header(), prompt(1, "One"), reply(2, "A", tokens=None), reply(2, "A", tokens=tokens))
    assert tokens_of(totals(scratch)) == {"input": 130, "output": 15, "cache_read": 900, "cache_write": 0}


@pytest.mark.parametrize(
    ("records", "is_floor"),
    [
        ([prompt(3, "Two"), said(4, "info", "Request cancelled.")], True),
        ([reply(3, "", toolCalls=[call("cancelled")]), said(4, "info", "Request cancelled.")], False),
        ([reply(3, "", toolCalls=[call("success", "google_web_search")])], True),
        ([reply(3, "B", tokens={"prompt": 5})], True),
    ],
    ids=["cut stream", "denial", "web search", "unknown counts"],
)
def test_a_request_without_usage_makes_a_lower_bound(scratch, records, is_floor):
    scratch.append(CHAT, header(), prompt(1, "One"), reply(2, "First"), *records)
    assert totals(scratch).output_is_floor == is_floor


@pytest.mark.parametrize(
    ("error", "ending"),
    [
        ('[API Error: {"error":{"code":400,"message":"Bad thing."}}]', TurnEnded("error", "Bad thing.")),
        ("[API Error: No.]\nPlease wait, or request a quota increase", TurnEnded("rate_limited", "No.")),
        (
            "[API Error: You have exhausted your capacity. It will reset after 1h2m3s.]",
            TurnEnded("rate_limited", "You have exhausted your capacity. It will reset after 1h2m3s.", NOON + 3725),
        ),
    ],
)
def test_failures(scratch, error, ending):
    scratch.append(CHAT, header(), prompt(1, "Go"), said(2, "error", error), said(3, "info", "This request failed."))
    assert shown(only_log())[1:] == [ending]
    assert [turn.outcome for turn in state_of(only_log()).turns] == [ending.outcome]


def test_what_happens_between_turns_opens_none(scratch):
    done = reply(2, "First")
    between = [
        prompt(3, "I ran the following shell command:\n```sh\nls\n```"),
        said(4, "error", "Unknown command: /nope"),
        done | {"toolCalls": [call("success", "activate_skill")]},
        {"$set": {"summary": "Cart work"}},
    ]
    scratch.append(CHAT, header(), prompt(1, "One"), done, *between)
    state = state_of(only_log())
    assert ([turn.outcome for turn in state.turns], state.in_turn, state.facts.title) == (["done"], False, "Cart work")


def test_calls_that_are_cancelled_again_after_the_notice_leave_the_session_at_rest(scratch):
    running, cancelled = (reply(2, "", toolCalls=[call(status)]) for status in ("scheduled", "cancelled"))
    scratch.append(
        CHAT, header(), prompt(1, "Go"), running, cancelled, said(3, "info", "Request cancelled."), cancelled
    )
    assert not session_times(Gemini(), only_log()).is_in_turn
    assert [type(each) for each in shown(only_log())] == [Prompt, ToolCall, ToolResult, TurnEnded]


def test_a_plan_is_read_from_its_file(scratch, home):
    leaving = call("scheduled", "exit_plan_mode", plan_filename="euro.md")
    scratch.append(CHAT, header(), prompt(1, "Plan"), reply(2, "", toolCalls=[leaving]))
    (plans := home / ".gemini/tmp/shop" / ID / "plans").mkdir(parents=True)
    (plans / "euro.md").write_text("# Use euros")
    [tool] = state_of(only_log()).tools.values()
    assert (tool.call.is_plan, tool.action.subject) == (True, "# Use euros")


def damaged(value, wrong):
    """Every way to replace one value in it."""
    yield wrong
    if isinstance(value, dict):
        yield from (value | {key: each} for key in value for each in damaged(value[key], wrong))
    elif isinstance(value, list) and value:
        yield from ([each] for each in damaged(value[0], wrong))


def test_wrong_types_stop_nothing_and_unknown_kinds_are_named(scratch):
    calls = [call("success", "ask_user", questions=[{"question": "?"}])]
    records = header(), prompt(1, "One"), reply(2, "A", toolCalls=calls, thoughts=[{"subject": "B"}])
    records += {"$set": {"messages": [reply(3, "C")]}}, {"$rewindTo": "m0"}, said(4, "info", "D")
    wrongs = None, -1, 1e300, "x", [], [1], {}, {"a": 1}, True
    scratch.append(CHAT, header(), {"$fold": 1}, said(1, "dream", ""))
    assert read_log(Gemini(), only_log()).unknown == {"$fold": 1, "dream": 1}
    scratch.append(CHAT, *(each for record in records for wrong in wrongs for each in damaged(record, wrong)))
    scratch.append(CHAT, prompt(50, "Last"), reply(51, "Word", model="gemini-2.5-pro"))
    assert scratch.rows("model", "request_count")["gemini-2.5-pro"] == 1
    assert state_of(only_log()).last_message == "Word"
    with Transcript(Gemini(), only_log()) as transcript:
        assert words(item.event for item in transcript.after(0, sys.maxsize).items)[-2:] == ["Last", "Word"]


def test_a_chat_that_another_process_deleted_keeps_its_id_and_folder(home):
    (chat := home / CHAT).parent.mkdir(parents=True)
    (chat.parent.parent / ".project_root").write_text("/srv/shop")
    typed = [{"sessionId": name, "message": "Go"} for name in ("ffffffff-1111", ID)]
    (chat.parent.parent / "logs.json").write_text(json.dumps(typed, indent=2))
    records = prompt(1, "One"), reply(2, "First", toolCalls=[call("success", "whoami", sessionId="another")])
    chat.write_text("".join(json.dumps(each) + "\n" for each in records))
    log = only_log()
    assert (log.name, words(shown(log)), Gemini().resume_words(log)) == (ID, ["One", "First"], None)
    assert Gemini().usage_reader(log, b"").summary().folder == "/srv/shop"


def test_another_products_folder_of_the_same_name_is_no_installation(home):
    (home / ".gemini/antigravity").mkdir(parents=True)
    (home / ".gemini/GEMINI.md").touch()
    assert not Gemini().is_installed()
    (home / ".gemini/tmp").mkdir()
    assert Gemini().is_installed()
