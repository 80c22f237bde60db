"""The event stream. Each reader holds only the newest of each snapshot, so one that stops reading costs nothing."""

import asyncio
import contextlib
import threading
import time
from collections.abc import AsyncIterator, Callable, Sequence

from fastapi.responses import StreamingResponse
from starlette.datastructures import Headers, QueryParams
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from agentloft.core.devices import PAGE_TOKEN
from agentloft.core.remotes import FORWARDED_HEADER, Ping
from agentloft.core.rows import Item
from agentloft.gateway.event_lists import ListEdition, SentLists, frame_of

MOST_READERS = 64
MOST_PENDING = 200
PING_SECONDS = 10
STALLED_SECONDS = 60
# A revoked device is sent nothing more in any case. This lets it know without waiting for news.
DEVICE_CHECK_SECONDS = 1
# Another machine's link must soon notice a silence, and gets only what it needs.
LINK_PING_SECONDS = 2
# It is sent as `agents`, and to links alone.
LINK_AGENTS = "link agents"
LINK_EVENTS = LINK_AGENTS, "sharing", "status", "session.appended"


class _Reader:
    def __init__(self, snapshots: dict[object, bytes | ListEdition], scope: Scope) -> None:
        self.is_link = FORWARDED_HEADER in Headers(scope=scope)
        self.is_revoked: Callable[[], bool] = scope["state"]["is_revoked"]
        self.is_device = (device := scope["state"]["device"]) != PAGE_TOKEN
        if self.is_device:
            snapshots = {"device": frame_of("device", device), **snapshots}
        self.lists = SentLists(as_changes=QueryParams(scope["query_string"]).get("changes") == "1")
        self.pending = {name: frame for name, frame in snapshots.items() if self.wants(name)}
        self.news = asyncio.Event()
        self._loop = asyncio.get_running_loop()

    def wants(self, name: object) -> bool:
        return name in LINK_EVENTS if self.is_link else name != LINK_AGENTS

    def wake(self) -> None:
        with contextlib.suppress(RuntimeError):  # its loop has ended
            self._loop.call_soon_threadsafe(self.news.set)


class EventStream:
    """Written from the service's thread and read from the server's."""

    def __init__(self, machine: str, name: Callable[[], str]) -> None:
        self._machine, self._name = machine, name
        self._lock = threading.Lock()
        self._snapshots: dict[object, bytes | ListEdition] = {}
        self._readers: set[_Reader] = set()
        self._closed = False

    def show(self, name: str, data: object) -> None:
        """Replace a snapshot."""
        frame = frame_of(name, data)
        with self._lock:
            if self._snapshots.get(name) != frame:
                self._snapshots[name] = frame
                self._offer(name, name, frame)

    def show_list(self, name: str, items: Callable[[], Sequence[Item]]) -> None:
        """`items` is called in the server's thread, if anyone reads the list."""
        with self._lock:
            before, event = self._snapshots.get(name), "agents" if name == LINK_AGENTS else name
            edition = ListEdition(event, items, before if isinstance(before, ListEdition) else None)
            self._snapshots[name] = edition
            self._offer(name, name, edition)

    def hint(self, name: str, data: object) -> None:
        frame = frame_of(name, data)
        with self._lock:
            self._offer(name, frame, frame)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for reader in self._readers:
                reader.wake()

    def _offer(self, name: str, key: object, frame: bytes | ListEdition) -> None:
        for reader in (each for each in self._readers if each.wants(name)):
            reader.pending[key] = frame
            if len(reader.pending) > MOST_PENDING:
                del reader.pending[next(hint for hint in reader.pending if isinstance(hint, bytes))]
            reader.wake()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_or_give_up(message: Message) -> None:
            async with asyncio.timeout(STALLED_SECONDS):
                await send(message)

        with self._lock:
            if len(self._readers) >= MOST_READERS:
                raise HTTPException(
                    503,
                    f"The limit of {MOST_READERS} event streams is reached. Close some of them.",
                )
            self._readers.add(reader := _Reader(self._snapshots, scope))
        try:
            # The header keeps a reverse proxy from holding events back.
            response = StreamingResponse(self._frames(reader), 200, {"X-Accel-Buffering": "no"}, "text/event-stream")
            with contextlib.suppress(TimeoutError):
                await response(scope, receive, send_or_give_up)
        finally:
            with self._lock:
                self._readers.remove(reader)

    async def _frames(self, reader: _Reader) -> AsyncIterator[bytes]:
        if reader.is_link:
            yield self._ping()
        ping_seconds, sent_at = LINK_PING_SECONDS if reader.is_link else PING_SECONDS, time.monotonic()
        while not (self._closed or reader.is_revoked()):
            reader.news.clear()
            with self._lock:
                pending, reader.pending = reader.pending, {}
            frames = b"".join(
                each if isinstance(each, bytes) else reader.lists.frame(each) for each in pending.values()
            )
            if frames or time.monotonic() >= sent_at + ping_seconds:
                yield frames or (self._ping() if reader.is_link else frame_of("ping", None))
                sent_at = time.monotonic()
            until_ping = sent_at + ping_seconds - time.monotonic()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(until_ping, DEVICE_CHECK_SECONDS) if reader.is_device else until_ping):
                    await reader.news.wait()

    def _ping(self) -> bytes:
        return frame_of("ping", Ping(self._machine, time.time(), self._name()))
