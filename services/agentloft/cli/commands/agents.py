"""`agentloft agents`: who is running on this machine and on its remotes, and who needs you."""

import contextlib
import itertools
import shlex
import sys
import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from agentloft.cli.clients.parser import live_view
from agentloft.cli.clients.remotes import lost_line, remotes_now, watch_remotes
from agentloft.cli.output.requests import Line, request_lines
from agentloft.cli.output.tables import table_lines
from agentloft.cli.output.terminal import print_json
from agentloft.core.commands import as_typed
from agentloft.core.config import load_config
from agentloft.core.cost_text import cost_of
from agentloft.core.model import Agent, Remote
from agentloft.core.remotes import split_id
from agentloft.core.system.paths import Paths
from agentloft.core.system.time_zone import follow_time_zone
from agentloft.core.text import joined_lines, printable
from agentloft.core.topics import AGENTS
from agentloft.ledger.short_ids import short_id

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# The most urgent first.
STATUS_STYLES = {"blocked": "yellow", "error": "red", "working": "green", "waiting": "", "rate_limited": "magenta"}
WORDS = {
    "permission": "needs approval",
    "question": "has a question",
    "plan": "has a plan",
    "dialog": "at a dialog",
    "error": "failed",
    "rate_limited": "rate limited",
}
HEADINGS = ("Session", "Agent", "Source", "Project", "Branch", "Status", "For", "Cost")
INDENT = " " * 10


class Snapshot(msgspec.Struct, omit_defaults=True):
    agents: list[Agent]
    remotes: list[Remote] = []


def command(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON; with --watch, a line for each change.")] = False,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Stay up to date until Ctrl-C.")] = False,
) -> None:
    """List the agents that run on this machine and its remotes, those that need you first."""
    from rich.console import Console

    paths = Paths.from_environment()
    console = Console(soft_wrap=True)
    with contextlib.closing(live_view(paths, AGENTS, lambda: _work_out(paths))) as own:
        if not watch:
            snapshot = Snapshot(next(own), remotes_now(paths))
            print_json(snapshot) if as_json else console.print(_overview(console, snapshot))
            return
        with contextlib.closing(watch_remotes(paths)) as remotes, contextlib.suppress(KeyboardInterrupt):
            snapshots = map(Snapshot, own, remotes)
            if as_json:
                for snapshot in _changes(snapshots):
                    print(msgspec.json.encode(snapshot).decode(), flush=True)
            elif sys.stdout.isatty():
                _redraw(console, snapshots)
            else:
                for snapshot in _changes(snapshots):
                    console.print(_overview(console, snapshot), end="\n\n")


def _work_out(paths: Paths) -> list[Agent]:
    from agentloft.live.agents_now import agents_now

    return agents_now(paths, load_config(paths).settings)


def _changes(snapshots: Iterable[Snapshot]) -> Iterator[Snapshot]:
    return (snapshot for snapshot, _ in itertools.groupby(snapshots))


def _redraw(console: "Console", snapshots: Iterable[Snapshot]) -> None:
    from rich.live import Live

    # Reading a long history forks, so there must be no thread that redraws.
    with Live(console=console, auto_refresh=False) as screen:
        for snapshot in snapshots:
            screen.update(_overview(console, snapshot), refresh=True)


def _overview(console: "Console", snapshot: Snapshot) -> "Text":
    from rich.text import Text

    agents = [*snapshot.agents, *(agent for remote in snapshot.remotes for agent in remote.agents)]
    lost = [as_typed(lost_line(each)) for each in snapshot.remotes if each.problem]
    return Text("\n").join([_table(console, agents), *(Text(line, "red") for line in lost)])


def _table(console: "Console", agents: list[Agent]) -> "Text":
    """What an agent is doing gets a line of its own, since a column would leave no room for a command."""
    from rich.text import Text

    if not agents:
        return Text("No agent is running.")
    follow_time_zone()  # --watch may stay for days
    ordered = sorted(agents, key=_urgency)
    rows = [row for agent in ordered for row in _rows(agent)]
    width = console.width if console.is_terminal else None
    lines = iter(table_lines(HEADINGS, rows, numbers={"For", "Cost"}, cut={"Project", "Branch", "Agent"}, width=width))
    shown = [Text(next(lines), "bold")]
    for agent in ordered:
        shown.append(Text(next(lines), STATUS_STYLES[agent.status]))
        shown += _doing(console, agent)
        shown += (Text(next(lines), "yellow" if each.status == "blocked" else "") for each in agent.subagents)
    return Text("\n").join(shown)


def _urgency(agent: Agent) -> tuple[int, float]:
    waiting_since = agent.since.timestamp() if agent.since and agent.status == "blocked" else 0
    return list(STATUS_STYLES).index(agent.status), waiting_since


def _rows(agent: Agent) -> Iterator[list[str]]:
    status = WORDS.get(agent.request.kind if agent.request else agent.reason or agent.status, agent.status)
    yield [
        _short_id(agent.id, agent.session_id or ""),
        agent.label,
        " ".join(filter(None, (agent.source, agent.account))),
        agent.project or "",
        agent.branch or "",
        f"{status} (inferred)" if agent.inferred else status,
        _age(agent.since),
        _cost(agent),
    ]
    for each in agent.subagents:
        session = _short_id(each.id or "", (each.id or "").partition(":")[2])
        # `since` is when it started, not when it began to ask.
        doing = [status, ""] if each.status == "blocked" else ["working", _age(each.since)]
        yield [session, f"└ {each.label}", "", "", "", *doing, ""]


def _short_id(whole_id: str, name: str) -> str:
    """As `tail` takes it."""
    return "@".join(filter(None, (split_id(whole_id)[0], short_id(name))))


def _doing(console: "Console", agent: Agent) -> list["Text"]:
    """A blocked agent's request is wrapped, with where to answer it. Any other agent gets one line."""
    from rich.text import Text

    words = f"Back at {agent.resets_at.astimezone():%a %H:%M}" if agent.resets_at else agent.detail
    lines = request_lines(agent.request) if agent.request else [Line(joined_lines(words or agent.current_tool or ""))]
    terminal = _terminal(agent)
    if agent.request and agent.request.answerable:
        session = shlex.quote(_short_id(agent.id, agent.session_id) if agent.session_id else agent.id)
        otherwise = f", or in {terminal}" if terminal else ""
        lines.append(Line(printable(as_typed(f"Answer with `agentloft answer {session}`{otherwise}")), "dim"))
    elif agent.status == "blocked" and terminal:
        lines.append(Line(f"Answer in {terminal}", "dim"))
    texts = [Text(text, style) for text, style in lines if text]
    if console.is_terminal:
        room = max(console.width - len(INDENT), len(INDENT))
        if agent.status != "blocked":
            for text in texts:
                text.truncate(room, overflow="ellipsis")
        texts = [part for text in texts for part in text.wrap(console, room, overflow="fold")]
    return [Text(INDENT) + text for text in texts]


def _terminal(agent: Agent) -> str:
    app = agent.terminal_window.app if agent.terminal_window else ""
    names = app, (agent.tty or "").removeprefix("/dev/"), f"tmux {agent.tmux_pane}" if agent.tmux_pane else ""
    terminal, machine = " · ".join(filter(None, names)), split_id(agent.id)[0]
    return printable(f"{terminal or 'its terminal'} on {machine}" if machine else terminal)


def _cost(agent: Agent) -> str:
    return cost_of(agent.usage) if agent.usage else ""


def _age(since: datetime | None) -> str:
    if since is None:
        return ""
    seconds = time.time() - since.timestamp()
    for unit, length in ("d", 86_400), ("h", 3600), ("m", 60):
        if seconds >= length:
            return f"{seconds // length:.0f}{unit}"
    return f"{max(0, int(seconds))}s"
