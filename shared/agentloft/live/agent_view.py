"""A live session as the API shows it."""

from typing import NamedTuple

from agentloft.core.clock import moment, moment_or_none
from agentloft.core.model import Activity, Agent, ContextUse, StatusChange, Subagent, ToolFile, Usage
from agentloft.core.text import one_line, printable
from agentloft.live.liveness import LiveSession
from agentloft.live.session_cost import SessionCost
from agentloft.live.session_state import OpenTool
from agentloft.live.status import current_turn
from agentloft.live.subagents import Child
from agentloft.sources.events import Action
from agentloft.sources.projects import branch_of, locate_file, project_of
from agentloft.sources.source import Source

LONGEST_LABEL = 80


class Extras(NamedTuple):
    """What is known of a session from elsewhere than its log and its signal."""

    name: str | None = None
    costs: SessionCost | None = None
    # A call to our own MCP server. It is over too soon to be seen, so it is shown for a while.
    cost_question: OpenTool | None = None


def agent_view(session: LiveSession, source: Source, extras: Extras, now: float) -> Agent:
    result, facts, folder, claim = session.result, session.state.facts, session.folder, session.claim
    project = project_of(folder) if folder else None
    label = extras.name or facts.title or source.titles().get(session.name) or (claim.name if claim else None)
    changes = [StatusChange(status, moment(at)) for status, at in session.observation.changes]
    tool = result.tool
    if result.status != "blocked" and extras.cost_question and not (tool and tool.at > extras.cost_question.at):
        tool = extras.cost_question
    agent = Agent(
        id=session.id,
        label=one_line(label or session.state.opening or project or source.title, LONGEST_LABEL),
        status=result.status,
        session_id=session.name,
        source=session.source,
        project=project,
        model=facts.model and one_line(facts.model),
        reason=result.reason,
        inferred=claim is None or claim.inferred,
        since=changes[-1].at,
        usage=Usage(),
        subagents=[_subagent(child, folder) for child in session.children],
        detail=result.detail and printable(result.detail),
        resets_at=moment_or_none(result.resets_at),
        finished_at=moment_or_none(_finished_at(session, now)),
        history=changes,
        folder=folder and one_line(folder, 1000),
        branch=(branch_of(folder) if folder else None) or (facts.branch and one_line(facts.branch)),
        pid=claim.pid if claim else None,
        tty=session.terminal.tty,
        tmux_pane=session.terminal.tmux_pane,
        tmux_socket=session.terminal.tmux_socket,
    )
    if tool:
        agent.tool, agent.current_tool, agent.tool_since = tool.name, tool.action.phrase, moment(tool.at)
        agent.activity = Activity(tool.action.kind, tool.action.target)
        agent.tool_file = _file_of(tool.action, folder)
    if costs := extras.costs:
        agent.usage, agent.burn_rate = costs.usage, costs.burn_rate
        agent.subagent_cost, agent.output_is_floor = costs.subagent_cost, costs.output_is_floor
    if facts.context_tokens:
        window = facts.context_window or (costs.context_window if costs else None)
        # More than the listed window means a larger one, whose size the log does not give.
        agent.context = ContextUse(facts.context_tokens, window if window and window >= facts.context_tokens else None)
    return agent


def _finished_at(session: LiveSession, now: float) -> float | None:
    latest_first = (current_turn(session.state, now), *reversed(session.state.turns))
    return next((turn.ended_at for turn in latest_first if turn and turn.ended_at), None)


def _file_of(action: Action, folder: str | None) -> ToolFile | None:
    if action.kind not in ("read", "edit") or not action.detail:
        return None
    # Of several files, the activity names the first.
    return locate_file(action.detail.partition("\n")[0], folder)


def _subagent(child: Child, folder: str | None) -> Subagent:
    launch, state = child.launch, child.state
    tool = next(reversed(state.tools.values()), None)
    return Subagent(
        tool_id=one_line(launch.tool_id),
        label=one_line(launch.label or state.facts.title or state.opening or launch.type or "Subagent", LONGEST_LABEL),
        current_tool=tool.action.phrase if tool else None,
        activity=Activity(tool.action.kind, tool.action.target) if tool else None,
        type=launch.type and one_line(launch.type, LONGEST_LABEL),
        id=child.log.id if child.log else None,
        since=moment_or_none(launch.at),
        tool_file=_file_of(tool.action, state.facts.folder or folder) if tool else None,
    )
