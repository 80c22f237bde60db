"""A pretend OpenClaw session: its rows, with just the columns that we read, and the gateway's lock."""

import sqlite3
import uuid
from contextlib import closing
from pathlib import Path
from typing import ClassVar, Self

from agentloft.core.files import write_json
from agentloft.sources.fake_process import FakeProcess
from agentloft.sources.imitation import Imitation, Tokens, ToolUse, compact_json
from agentloft.sources.openclaw.database import DATABASE
from agentloft.sources.openclaw.presence import FINISHED_STAY
from agentloft.sources.openclaw.source import lock_folder
from agentloft.sources.records import Record

SESSION_TABLES = """
    CREATE TABLE session_nodes (session_key TEXT PRIMARY KEY, current_session_id TEXT, status TEXT, spawned_by TEXT,
        label TEXT, display_name TEXT, created_at INTEGER, updated_at INTEGER, entry_json TEXT);
    CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, created_at INTEGER);
    CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER, event_zstd BLOB,
        PRIMARY KEY (session_id, seq));
"""
STATE_TABLES = """
    CREATE TABLE operator_approvals (approval_id TEXT PRIMARY KEY, status TEXT, presentation_json TEXT,
        source_session_key TEXT, created_at_ms INTEGER);
"""
STATUSES = {"busy": "running", "blocked": "running", "idle": "done", "failed": "failed"}


class OpenClawImitation(Imitation):
    source = "openclaw"
    default_model = "claude-opus-5"
    demo_models = ("claude-sonnet-5-6",)
    # One gateway runs all the sessions in a home folder.
    _gateways: ClassVar[dict[Path, tuple[FakeProcess, set[str]]]] = {}
    # As long as a connection is open the write-ahead log stays, as it does beside a running gateway.
    _connections: ClassVar[dict[Path, sqlite3.Connection]] = {}

    def _prepare(self) -> None:
        self._root = self.home / ".openclaw"
        self._lock = lock_folder(self._root) / "gateway.state.lock"
        self._state = self._root / "state" / "openclaw.sqlite"
        self.path = Path(f"{self._root}/agents/main{DATABASE}")
        self._created = self._milliseconds()
        self._seq = 0
        self._last_event: str | None = None
        self._approval: str | None = None

    @property
    def key(self) -> str:
        return f"agent:main:{'subagent' if self.parent else 'tui'}:{self.session_id}"

    def appear(self) -> Self:
        self._signal()
        if self.home not in self._gateways:
            gateway = FakeProcess(self.home, str(self.home), "openclaw-gateway")
            self._gateways[self.home] = gateway, set()
            self._connections[self.home] = _connect(self.path, SESSION_TABLES)
            self._state.parent.mkdir(exist_ok=True)
            write_json(self._lock, {"pid": gateway.pid, "startTime": gateway.ticks, "port": 18789})
        self.process, sessions = self._gateways[self.home]
        sessions.add(self.session_id)
        return self

    def leave(self) -> None:
        """A session has no exit of its own, so it is made to look long finished. The last one stops the gateway."""
        if self.process is None:
            return
        self.turn = "idle"
        self._signal()
        self._execute(
            "UPDATE session_nodes SET status = 'done', updated_at = ? WHERE ? IN (session_key, spawned_by)",
            self._milliseconds() - FINISHED_STAY * 1000,
            self.key,
        )
        gateway, sessions = self._gateways[self.home]
        sessions.remove(self.session_id)
        self.process = None
        if not sessions:
            del self._gateways[self.home]
            self._connections.pop(self.home).close()
            self._lock.unlink(missing_ok=True)
            gateway.end()

    def _signal(self) -> None:
        spawned_by = self.parent.key if self.parent else None
        node = self.key, self.session_id, STATUSES[self.turn], spawned_by, self.title, self._created
        self._execute(
            "REPLACE INTO session_nodes VALUES (?, ?, ?, ?, ?, NULL, ?, ?, '{}')", *node, self._milliseconds()
        )
        needs_approval = self.turn == "blocked" and not self._is_asking()
        if needs_approval or self._approval:
            self._approval = self._approval or str(uuid.uuid4())
            shown = compact_json({"kind": "exec", "commandText": self._last_use.subject if self._last_use else ""})
            row = self._approval, "pending" if needs_approval else "allowed", shown, self.key, self._milliseconds()
            with closing(_connect(self._state, STATE_TABLES)) as state:
                state.execute("REPLACE INTO operator_approvals VALUES (?, ?, ?, ?, ?)", row)
            self._approval = self._approval if needs_approval else None

    def _write_title(self, title: str) -> None:
        self._signal()

    def _write_prompt(self, text: str) -> None:
        if self._seq == 0:
            self._signal()
            self._execute("INSERT INTO session_windows VALUES (?, ?, ?)", self.session_id, self.key, self._created)
            self._write({"type": "session", "version": 4, "id": self.session_id, "cwd": self.folder})
        self._write_message({"role": "user", "content": text})

    def _write_call(self, use: ToolUse, tokens: Tokens) -> None:
        name, arguments = _tool(use)
        self._write_response([{"type": "toolCall", "id": use.id, "name": name, "arguments": arguments}], tokens)

    def _write_result(self, tool_id: str, text: str, failed: bool, details: Record | None = None) -> None:
        result = {"role": "toolResult", "toolCallId": tool_id, "content": [{"type": "text", "text": text}]}
        self._write_message({**result, "details": details or {}, "isError": failed})

    def _write_reply(self, text: str, last: bool, tokens: Tokens) -> None:
        self._write_response([{"type": "text", "text": text}], tokens, "stop" if last else "toolUse")

    def _write_launch(self, child: Self) -> None:
        child.turn = "busy"
        child._signal()
        accepted = {"status": "accepted", "childSessionKey": child.key}
        self._write_result(child.tool_id, compact_json(accepted), False, {"result": {"details": accepted}})

    def _write_finish(self, child: Self, text: str) -> None:
        """The parent logs nothing: the child's own status tells."""

    def _write_limit(self, resets_at: int) -> None:
        self._write_failure("The rate limit is used up.", "429")

    def _write_failure(self, text: str, code: str = "500") -> None:
        self._write_response([], Tokens(0, 0, 0, 0), "error", errorMessage=text, errorCode=code)

    def _write_response(self, content: list[Record], tokens: Tokens, stop: str = "toolUse", **error: str) -> None:
        usage = dict(zip(("input", "output", "cacheRead", "cacheWrite"), tokens, strict=True))
        message = {"role": "assistant", "content": content, "provider": "anthropic", "model": self.model}
        self._write_message(
            {**message, "usage": usage, "stopReason": stop, "responseId": f"msg_{uuid.uuid4().hex[:24]}", **error}
        )

    def _write_message(self, message: Record) -> None:
        previous, self._last_event = self._last_event, str(uuid.uuid4())
        message = {**message, "timestamp": self._milliseconds()}
        self._write({"type": "message", "id": self._last_event, "parentId": previous, "message": message})

    def _write(self, event: Record) -> None:
        row = self.session_id, self._seq, compact_json({**event, "timestamp": self._timestamp()}), self._milliseconds()
        self._execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, NULL)", *row)
        self._seq += 1

    def _execute(self, sql: str, *parameters: object) -> None:
        if connection := self._connections.get(self.home):
            connection.execute(sql, parameters)
        else:
            with closing(_connect(self.path, SESSION_TABLES)) as connection:
                connection.execute(sql, parameters)


def _connect(path: Path, tables: str) -> sqlite3.Connection:
    if not path.exists():
        # Built aside, so that no reader finds it without its tables.
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        with closing(sqlite3.connect(draft)) as connection:
            connection.executescript(f"PRAGMA synchronous = OFF; {tables} PRAGMA journal_mode = WAL;")
        draft.rename(path)
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA synchronous = OFF")
    return connection


def _tool(use: ToolUse) -> tuple[str, Record]:
    subject = use.subject
    tools: dict[str, tuple[str, Record]] = {
        "read": ("read", {"path": subject}),
        "edit": ("edit", {"path": subject, "edits": [{"oldText": use.before, "newText": use.after}]}),
        "run": ("exec", {"command": subject}),
        "search": ("memory_search", {"query": subject}),
        "web": ("web_fetch", {"url": subject}),
        "ask": ("tool_call", {"id": "ask_user", "args": {"question": subject}}),
        "plan": ("write", {"path": "PLAN.md", "content": subject}),
        "delegate": ("tool_call", {"id": "sessions_spawn", "args": {"task": subject, "label": subject}}),
    }
    return tools[use.kind]
