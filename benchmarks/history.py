"""Write a synthetic Claude Code and Codex history into a HOME and print its true token totals.

    python -m benchmarks.history HOME [--mb 1000] [--seed 1]

The mix follows published real logs: about 2.2 lines per Claude response, early lines with a partial
output count, tool results as most of the bytes, subagent files, repeated Codex counts, a few images.
"""

import argparse
import base64
import json
import random
import uuid
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Record = dict[str, Any]

FIRST_DAY = datetime(2026, 6, 1, tzinfo=UTC)
DAYS = 180
CLAUDE_MODELS = ["claude-sonnet-4-6", "claude-opus-4-7", "claude-haiku-4-5-20251001"]
CODEX_MODELS = ["gpt-5.5", "gpt-5.4"]
CODEX_SHARE = 0.2


class History:
    def __init__(self, home: Path, seed: int) -> None:
        self.home = home
        self.random = random.Random(seed)
        self.totals: Counter[str] = Counter()
        self.now = FIRST_DAY
        self.pool = self.source_like_text()

    def source_like_text(self) -> str:
        pick = self.random
        syllables = [a + b for a in "bcdfglmnprstv" for b in ("a", "e", "i", "o", "u", "er", "an")]
        words = ["".join(pick.choices(syllables, k=pick.randint(1, 4))) for _ in range(30_000)]
        stream = iter(pick.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=1_200_000))
        shapes = ['    {} = {}("{}", {})', "def {}({}, {}): # {}", "{} {} {} {}.", "\treturn {}.{}[{}] + {}"]
        shapes = shapes * 40 + ["{} → {} 注释 {} {}"]
        return "\n".join(pick.choice(shapes).format(*four) for four in zip(*[stream] * 4, strict=True))

    def text(self, median: int, spread: float = 1.0) -> str:
        size = min(int(self.random.lognormvariate(0, spread) * median) + 1, 400_000)
        start = self.random.randrange(len(self.pool) - size)
        return self.pool[start : start + size]

    def id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def token(self, prefix: str) -> str:
        return f"{prefix}_01{self.random.getrandbits(88):022x}"

    def tick(self) -> str:
        self.now += timedelta(milliseconds=self.random.randint(50, 6000))
        return self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def save(self, path: str, records: list[Record]) -> None:
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records)
        self.totals.update(bytes=file.write_bytes("".join(lines).encode()), files=1, lines=len(records))

    def session(self) -> None:
        self.now = FIRST_DAY + timedelta(seconds=self.random.randrange(DAYS * 86400))
        cwd = f"/home/dev/project{int(self.random.paretovariate(0.8)) % 40}"
        calls = min(int(self.random.lognormvariate(3.4, 1.2)) + 1, 3000)
        if self.random.random() < CODEX_SHARE:
            self.codex(cwd, calls)
            return
        session = self.id()
        stem = f".claude/projects/{cwd.replace('/', '-')}/{session}"
        self.save(f"{stem}.jsonl", self.claude(session, cwd, calls, {"isSidechain": False}))
        for _ in range(calls // 60):
            agent = f"a{self.random.getrandbits(64):016x}"
            records = self.claude(session, cwd, 15, {"isSidechain": True, "agentId": agent})
            self.save(f"{stem}/subagents/agent-{agent}.jsonl", records)

    def claude(self, session: str, cwd: str, calls: int, origin: Record) -> list[Record]:
        pick = self.random
        records: list[Record] = []
        model = pick.choice(CLAUDE_MODELS)

        def add(kind: str, message: Record, **extra: object) -> None:
            parent = records[-1]["uuid"] if records else None
            records.append(
                {
                    "parentUuid": parent,
                    **origin,
                    "message": message,
                    **extra,
                    "type": kind,
                    "uuid": self.id(),
                    "timestamp": self.tick(),
                    "userType": "external",
                    "entrypoint": "cli",
                    "cwd": cwd,
                    "sessionId": session,
                    "version": "2.1.235",
                    "gitBranch": f"pr{session[:2]}",
                }
            )

        for call in range(calls):
            if call % 10 == 0:
                add("user", {"role": "user", "content": self.text(150)})
            ends_turn = call % 10 == 9 or call == calls - 1
            tool, path = self.token("toolu"), f"{cwd}/src/module{pick.randrange(200)}.py"
            blocks: list[Record] = []
            if pick.random() < 0.55:
                blocks.append({"type": "thinking", "thinking": self.text(600), "signature": "c2ln" * 60})
            if ends_turn or pick.random() < 0.7:
                blocks.append({"type": "text", "text": self.text(150)})
            if not ends_turn:
                blocks.append({"type": "tool_use", "id": tool, "name": "Read", "input": {"file_path": path}})
            fresh, output = pick.randint(1, 40), pick.randint(40, 900)
            read, written = pick.randint(10_000, 150_000), pick.randint(0, 6000)
            self.totals.update(requests=1, input=fresh, output=output, cache_read=read, cache_write=written)
            message_id, request_id = self.token("msg"), self.token("req")
            for block in blocks:
                final = block is blocks[-1]
                usage = {
                    "input_tokens": fresh,
                    "cache_creation_input_tokens": written,
                    "cache_read_input_tokens": read,
                    "output_tokens": output if final else 2,
                    "service_tier": "standard",
                    "speed": "standard",
                    "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": written},
                }
                stop = ("end_turn" if ends_turn else "tool_use") if final else None
                message = {
                    "id": message_id,
                    "type": "message",
                    "role": "assistant",
                    "model": model,
                    "content": [block],
                    "stop_reason": stop,
                    "stop_sequence": None,
                    "usage": usage,
                }
                add("assistant", message, requestId=request_id)
            if not ends_turn:
                body = self.text(900, 1.5)
                content: object = body
                if pick.random() < 0.0003:
                    data = base64.b64encode(pick.randbytes(pick.randint(200_000, 2_000_000))).decode()
                    content = [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}]
                result = {"tool_use_id": tool, "type": "tool_result", "content": content}
                mirror = {"type": "text", "file": {"filePath": path, "content": body}}
                add("user", {"role": "user", "content": [result]}, toolUseResult=mirror)
        return records

    def codex(self, cwd: str, calls: int) -> None:
        pick = self.random
        records: list[Record] = []
        thread, model, started = self.id(), pick.choice(CODEX_MODELS), self.now
        running: Counter[str] = Counter()

        def add(kind: str, **payload: object) -> None:
            records.append({"timestamp": self.tick(), "type": kind, "payload": payload})

        def say(role: str, part: str, event: str) -> None:
            text = self.text(200)
            add("response_item", type="message", role=role, content=[{"type": part, "text": text}])
            add("event_msg", type=event, message=text)

        add(
            "session_meta",
            id=thread,
            timestamp=self.tick(),
            cwd=cwd,
            originator="codex-tui",
            cli_version="0.130.0",
            source="cli",
            model_provider="openai",
            base_instructions={"text": self.pool[:20_000]},
        )
        for call in range(calls):
            if call % 10 == 0:
                turn = self.id()
                add("event_msg", type="task_started", turn_id=turn, model_context_window=258400)
                add("turn_context", turn_id=turn, cwd=cwd, model=model, approval_policy="never")
                say("user", "input_text", "user_message")
            ends_turn = call % 10 == 9 or call == calls - 1
            add("response_item", type="reasoning", summary=[], encrypted_content="b3BhcXVl" * 140)
            if ends_turn:
                say("assistant", "output_text", "agent_message")
            else:
                tool = self.token("call")
                add(
                    "response_item",
                    type="function_call",
                    name="exec_command",
                    call_id=tool,
                    arguments=json.dumps({"cmd": f"rg -n name{pick.randrange(999)} src"}),
                )
                add("response_item", type="function_call_output", call_id=tool, output=self.text(1500, 1.4))
            fresh, read, output = pick.randint(200, 6000), pick.randint(10_000, 150_000), pick.randint(40, 900)
            self.totals.update(requests=1, input=fresh, output=output, cache_read=read)
            last = {
                "input_tokens": fresh + read,
                "cached_input_tokens": read,
                "output_tokens": output,
                "reasoning_output_tokens": output // 3,
                "total_tokens": fresh + read + output,
            }
            running.update(last)
            info = {"total_token_usage": dict(running), "last_token_usage": last, "model_context_window": 258400}
            for _ in range(2 if pick.random() < 0.15 else 1):
                add("event_msg", type="token_count", info=info, rate_limits=None)
            if ends_turn:
                add("event_msg", type="task_complete", turn_id=turn)
        self.save(f".codex/sessions/{started:%Y/%m/%d}/rollout-{started:%Y-%m-%dT%H-%M-%S}-{thread}.jsonl", records)


def ensure_history(home: Path, megabytes: int = 1000, seed: int = 1) -> dict[str, int]:
    """The true totals of the history in a folder, which is written first unless it is there already."""
    truth = home.with_name(f"{home.name}.truth")
    if not (truth.exists() and home.exists()):
        if home.exists() and any(home.iterdir()):
            raise SystemExit(f"{home} is not empty. Name a new folder.")
        history = History(home, seed)
        while history.totals["bytes"] < megabytes * 1_000_000:
            history.session()
        truth.write_text(json.dumps(history.totals))
    return dict(json.loads(truth.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--mb", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print(json.dumps(ensure_history(arguments.home.absolute(), arguments.mb, arguments.seed)))


if __name__ == "__main__":
    main()
