"""Printing for people and for programs. Whatever came from a log or a peer stays text."""

import sys

import msgspec

from agentloft.core.text import printable
from agentloft.core.user_messages import Message


def print_json(value: object) -> None:
    """In UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    sys.stdout.flush()


def warn(message: "str | Message") -> None:
    print(printable(str(message)), file=sys.stderr, flush=True)
