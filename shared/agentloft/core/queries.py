"""The request/reply sockets: the gateway and the CLI ask, and the parser or the responder answers."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

import msgspec
import zmq

from agentloft.core.bus import decode, encode, open_socket
from agentloft.core.errors import (
    AgentloftError,
    ConflictError,
    ForbiddenError,
    InputError,
    LedgerError,
    NotFoundError,
    UnavailableError,
)
from agentloft.core.model import Shape
from agentloft.core.system.paths import Paths
from agentloft.core.user_messages import Message, message, message_of

Q = TypeVar("Q", bound=Shape)

Answerer = Literal["parser", "responder"]

CONNECT_PATIENCE_MS = 2000
_ERRORS = {error.__name__: error for error in (InputError, NotFoundError, LedgerError, ConflictError, ForbiddenError)}


class Rename(Shape):
    """An empty name restores the agent's own."""

    id: str
    name: str


class SetFollowing(Shape):
    following: bool


class _Reply(Shape):
    answer: Any = None
    error: Message | None = None
    error_kind: str = ""


def ask_parser(paths: Paths, query: Shape, timeout: float = 15) -> Any:
    return ask("parser", paths, query, timeout)


def ask(service: Answerer, paths: Paths, query: Shape, timeout: float) -> Any:
    """The answer as plain data, ready to become JSON. It blocks, and is safe in any thread."""
    with open_socket(zmq.REQ) as socket:
        socket.immediate = True
        socket.connect(paths.socket(service))
        if not socket.poll(CONNECT_PATIENCE_MS, zmq.POLLOUT):
            raise UnavailableError(
                message("query.stopped", "The {service} is not running. Start it with `agentloft up`.", service=service)
            )
        socket.send_multipart([type(query).__name__.encode(), encode(query)])
        if not socket.poll(round(timeout * 1000)):
            raise UnavailableError(
                message(
                    "query.slow",
                    "The {service} did not answer in time. Try again, or see `agentloft status`.",
                    service=service,
                )
            )
        reply = decode(socket.recv(), _Reply)
    if reply.error is not None:
        raise _ERRORS.get(reply.error_kind, UnavailableError)(reply.error)
    return reply.answer


class QueryServer:
    """Answers one query at a time, so `serve` belongs in a thread of its own and no handler may take long."""

    def __init__(self, service: Answerer, paths: Paths) -> None:
        self._service, self._address = service, paths.socket(service)
        self._handlers: dict[bytes, tuple[type[Any], Callable[[Any], object]]] = {}

    def on(self, query: type[Q], handler: Callable[[Q], object]) -> None:
        self._handlers[query.__name__.encode()] = query, handler

    def serve(self, prepare: Callable[[], object] = lambda: None) -> None:
        """`prepare` is called when the first query comes, and may add handlers."""
        socket = open_socket(zmq.REP)
        socket.bind(self._address)
        socket.poll()
        prepare()
        while True:
            socket.send(encode(self._answer(socket.recv_multipart())))

    def _answer(self, frames: list[bytes]) -> _Reply:
        try:
            shape, handler = self._handlers[frames[0]]
            query = decode(frames[-1], shape)
        except (KeyError, ValueError):
            return _Reply(
                error=message(
                    "query.otherVersion",
                    "The {service} does not know this query. Restart agentloft, so that it is one version.",
                    service=self._service,
                )
            )
        try:
            return _Reply(msgspec.to_builtins(handler(query)))
        except (AgentloftError, OSError) as error:
            return _Reply(error=message_of(error), error_kind=type(error).__name__)
