"""`agentloft bus`: what the services tell each other."""

import json
import time
from typing import Annotated

import msgspec
import typer

from agentloft.cli.output.terminal import warn
from agentloft.core.clock import moment
from agentloft.core.errors import InputError
from agentloft.core.system.paths import Paths

PATIENCE = 3.0

command = typer.Typer(help="Watch the messages between the services.", no_args_is_help=True)


def _topic_names() -> list[str]:
    from agentloft.core.topics import TOPICS

    return list(TOPICS)


@command.command()
def tail(
    topic: Annotated[str | None, typer.Argument(help="Only this topic.", autocompletion=_topic_names)] = None,
    count: Annotated[int | None, typer.Option("--count", "-n", min=1, help="Stop after this many.")] = None,
) -> None:
    """Print each message as a line of JSON, beginning with the current snapshots."""
    from agentloft.core.bus import Bus
    from agentloft.core.topics import HEALTH, TOPICS

    if topic is not None and topic not in TOPICS:
        raise InputError(f"There is no topic named {topic!r}. Choose from: {', '.join(TOPICS)}.")
    with Bus(Paths.from_environment()) as bus:
        # Health always answers, which tells a quiet topic from a bus that is not there.
        bus.subscribe(*({TOPICS[topic], HEALTH} if topic else TOPICS.values()))
        if not bus.subscriber.poll(round(PATIENCE * 1000)):
            warn("The bus is silent. Waiting for `agentloft up`; Ctrl-C stops.")
        printed = 0
        while True:
            for heard, message in bus.receive(None):
                if topic in (None, heard.name):
                    line = {"at": moment(time.time()), "topic": heard.name, "message": message}
                    print(json.dumps(msgspec.to_builtins(line)), flush=True)
                    printed += 1
                    if printed == count:
                        return
