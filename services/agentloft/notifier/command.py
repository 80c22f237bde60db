"""Runs `notify_command` for each notice, one at a time, in a thread of its own."""

import contextlib
import queue
import subprocess

import msgspec

from agentloft.core.notice_texts import Notice
from agentloft.core.service import Service
from agentloft.core.system.paths import expand_home
from agentloft.core.text import base_name
from agentloft.core.user_messages import Message, message

PATIENCE = 20
MOST_WAITING = 20
# The others are for the page.
FIELDS = ("kind", "title", "message", "id", "project", "branch", "machine", "url")


class NotifyCommand:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiting: queue.Queue[Notice] = queue.Queue(MOST_WAITING)
        service.in_background(self._deliver)
        # What was wrong with one command says nothing of the next.
        service.on_settings(lambda: service.report("notify_command", None))

    def send(self, notice: Notice) -> None:
        if self._service.settings.notify_command:
            with contextlib.suppress(queue.Full):
                self._waiting.put_nowait(notice)

    def _deliver(self) -> None:
        while notice := self._waiting.get():
            if command := self._service.settings.notify_command:
                self._service.report("notify_command", run_command(command, notice))


def run_command(command: tuple[str, ...], notice: Notice) -> Message | None:
    """How it failed, if it did."""
    quiet = subprocess.DEVNULL
    try:
        arguments = [*_expanded(command), notice.title, notice.message]
        data = msgspec.json.encode({name: getattr(notice, name) for name in FIELDS})
        status = subprocess.run(arguments, input=data, stdout=quiet, stderr=quiet, timeout=PATIENCE).returncode
    except subprocess.TimeoutExpired:
        return message(
            "notify.slow", "notify_command was ended after {seconds} s. Check config.toml.", seconds=PATIENCE
        )
    except (OSError, ValueError) as error:
        return message(
            "notify.notStarted", "notify_command could not be started ({cause}). Check config.toml.", cause=error
        )
    return (
        message("notify.failed", "notify_command ended with status {status}. Check config.toml.", status=status)
        if status
        else None
    )


def _expanded(command: tuple[str, ...]) -> list[str]:
    """No shell runs it, so `~` is expanded here, also in `--icon=~/bell.png`. For ssh it is another machine's home."""
    words = [expand_home(command[0])]
    for word in command[1:]:
        option = word[: word.find("=") + 1] if word.startswith("-") else ""
        words.append(word if base_name(command[0]) == "ssh" else option + expand_home(word.removeprefix(option)))
    return words
