"""The transcript of a remote's session, as its gateway gives it."""

import codecs
import contextlib
from collections.abc import Iterator
from typing import TypeVar
from urllib.parse import quote

import msgspec

from agentloft.core.errors import InputError, NotFoundError, UnavailableError
from agentloft.core.http_client import httpx
from agentloft.core.model import Shape
from agentloft.core.remotes import RemoteAddress
from agentloft.core.text import one_line, printable
from agentloft.core.transcripts import Entry, Page
from agentloft.remote_link.stream import client_for

T = TypeVar("T")

LARGEST_ANSWER = 8 * 1024 * 1024
RECENT_SESSIONS = "500"


class _Named(Shape):
    id: str | None


class _Running(Shape):
    id: str
    subagents: list[_Named]


class _Activity(Shape):
    agents: list[_Running]


class _Sessions(Shape):
    sessions: list[_Named]


class RemoteTranscripts:
    def __init__(self, name: str, address: RemoteAddress) -> None:
        self._name, self._client = name, client_for(address)

    def close(self) -> None:
        self._client.close()

    def find(self, wanted: str) -> str:
        """The id, on its own machine, of the running or recent session whose id has this in it."""
        running = self._ask("/api/agent-activity", _Activity).agents
        ids = {agent.id for agent in running}
        if wanted:
            recent = self._ask("/api/sessions", _Sessions, limit=RECENT_SESSIONS).sessions
            ids |= {each.id for each in (*recent, *(sub for agent in running for sub in agent.subagents)) if each.id}
        matches = sorted(each for each in ids if wanted in each)
        if wanted in matches or (":" in wanted and not matches):
            return wanted
        if not matches:
            raise NotFoundError(f"No running or recent session on {self._name} matches {one_line(wanted, 100)!r}.")
        if len(matches) > 1:
            raise InputError(f"{len(matches):,} sessions match, such as {one_line(matches[0])}. Give more of the id.")
        return matches[0]

    def last_page(self, session: str, entries: int) -> Page:
        """With as many of the last entries as are asked for."""
        page = earliest = self._ask(_route(session), Page)
        while len(page.entries) < entries and earliest.start > 0 and earliest.entries:
            earliest = self._ask(_route(session), Page, before=str(earliest.start))
            page.entries[:0] = earliest.entries
        del page.entries[: max(len(page.entries) - entries, 0)]
        return page

    def page_after(self, session: str, page: Page) -> Page:
        return self._ask(_route(session), Page, after=str(page.end), mark=page.mark)

    def text_of(self, session: str, entry: Entry) -> str:
        """A page has an entry's text only as markup for a browser, if at all."""
        return self._get(f"{_route(session)}/{quote(entry.key, safe='')}/text").decode(errors="replace")

    def export(self, session: str) -> Iterator[str]:
        with self._response(f"/api/sessions/{quote(session, safe='')}/export") as response:
            yield from map(printable, codecs.iterdecode(response.iter_raw(), "utf-8", "replace"))

    def _ask(self, route: str, shape: type[T], **parameters: str) -> T:
        try:
            return msgspec.json.decode(self._get(route, **parameters), type=shape)
        except (ValueError, RecursionError):
            raise UnavailableError(f"{self._name} does not answer like this version of agentloft.") from None

    def _get(self, route: str, **parameters: str) -> bytes:
        with self._response(route, **parameters) as response:
            return b"".join(_bounded(response.iter_raw()))

    @contextlib.contextmanager
    def _response(self, route: str, **parameters: str) -> Iterator[httpx.Response]:
        try:
            with self._client.stream("GET", route, params=parameters) as response:
                if response.status_code == 404:
                    raise NotFoundError(f"{self._name} has no such session.")
                yield response.raise_for_status()
        except (httpx.HTTPError, httpx.InvalidURL):
            raise UnavailableError(f"{self._name} does not answer. See `agentloft remote list`.") from None


def _route(session: str) -> str:
    return f"/api/sessions/{quote(session, safe='')}/entries"


def _bounded(chunks: Iterator[bytes]) -> Iterator[bytes]:
    room = LARGEST_ANSWER
    while room > 0 and (chunk := next(chunks, None)) is not None:
        room -= len(chunk)
        yield chunk
