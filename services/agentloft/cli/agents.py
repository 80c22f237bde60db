"""`agentloft agents`: who is running on this machine, and who needs you."""

import contextlib
import itertools
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from agentloft.cli.live_view import live_view
from agentloft.cli.output import dollars, print_json, table
from agentloft.core.config import load_config
from agentloft.core.model import Agent
from agentloft.core.paths import Paths
from agentloft.core.topics import AGENTS
from agentloft.ledger.sessions import short_id

if TYPE_CHECKING:
    from rich.console import RenderableType

# The most urgent first.
STATUS_STYLES = {"blocked": "yellow", "error": "red", "working": "green", "waiting": "", "rate_limited": "magenta"}
REASONS = {"permission": "needs approval", "question": "has a question", "dialog": "at a dialog"}
HEADINGS = ("Session", "Agent", "Source", "Project", "Status", "For", "Doing", "Cost")


def command(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON; with --watch, a line for each change.")] = False,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Stay up to date until Ctrl-C.")] = False,
) -> None:
    """List the agents that run on this machine, those that need you first."""
    from rich.console import Console

    paths = Paths.from_environment()
    console = Console(highlight=False)
    with contextlib.closing(live_view(paths, AGENTS, lambda: _work_out(paths))) as pictures:
        if not watch:
            agents = next(pictures)
            print_json({"agents": agents}) if as_json else console.print(_overview(agents))
            return
        with contextlib.suppress(KeyboardInterrupt):
            if as_json:
                for agents in _changes(pictures):
                    print(msgspec.json.encode({"agents": agents}).decode(), flush=True)
            elif sys.stdout.isatty():
                _redraw(pictures)
            else:
                for agents in _changes(pictures):
                    console.print(_overview(agents), "")


def _work_out(paths: Paths) -> list[Agent]:
    from agentloft.parser.snapshot import agents_now

    return agents_now(paths, load_config(paths).settings)


def _changes(pictures: Iterable[list[Agent]]) -> Iterator[list[Agent]]:
    return (agents for agents, _ in itertools.groupby(pictures))


def _redraw(pictures: Iterable[list[Agent]]) -> None:
    from rich.live import Live

    # Reading a long history forks, so there must be no thread that redraws.
    with Live(auto_refresh=False) as screen:
        for agents in pictures:
            screen.update(_overview(agents), refresh=True)


def _overview(agents: list[Agent]) -> "RenderableType":
    if not agents:
        return "No agent is running."
    ordered = sorted(agents, key=lambda agent: list(STATUS_STYLES).index(agent.status))
    styled = [(row, STATUS_STYLES[agent.status]) for agent in ordered for row in _rows(agent)]
    built = table(HEADINGS, [row for row, _ in styled], numbers={"For", "Cost"})
    built.columns[0].no_wrap = True
    built.row_styles = [style for _, style in styled]
    return built


def _rows(agent: Agent) -> Iterator[list[str]]:
    status = REASONS[agent.reason] if agent.reason else agent.status.replace("_", " ")
    doing = f"Back at {agent.resets_at.astimezone():%a %H:%M}" if agent.resets_at else agent.detail
    yield [
        short_id(agent.session_id or ""),
        agent.label,
        agent.source or "",
        agent.project or "",
        f"{status} (inferred)" if agent.inferred else status,
        _duration(time.time() - agent.since.timestamp()) if agent.since else "",
        doing or agent.current_tool or "",
        _cost(agent),
    ]
    for each in agent.subagents:
        since = _duration(time.time() - each.since.timestamp()) if each.since else ""
        name = short_id((each.id or "").partition(":")[2])
        yield [name, f"└ {each.label}", "", "", "working", since, each.current_tool or "", ""]


def _cost(agent: Agent) -> str:
    usage = agent.usage
    return cost_text(usage.total_cost, usage.unpriced_tokens, bool(agent.output_is_floor)) if usage else ""


def cost_text(cost: float, unpriced_tokens: int, is_floor: bool = False) -> str:
    if unpriced_tokens and not cost:
        return "unpriced"
    text = dollars(cost)
    return f"≥{text}" if (unpriced_tokens or is_floor) and text.startswith("$") else text


def _duration(seconds: float) -> str:
    for unit, length in ("d", 86_400), ("h", 3600), ("m", 60):
        if seconds >= length:
            return f"{seconds // length:.0f}{unit}"
    return f"{max(0, int(seconds))}s"
