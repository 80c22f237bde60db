"""Runs `notify_command` when an agent comes to need the user or a budget is crossed, with no browser open."""

import contextlib
import queue
import subprocess

import msgspec

from agentloft.core.model import Agent, Peer, Shape
from agentloft.core.service import Service
from agentloft.core.text import joined_lines, one_line
from agentloft.core.topics import BudgetCrossed

PATIENCE = 20
MOST_WAITING = 20
BLOCKED_ON = {"permission": "Needs approval", "question": "Has a question"}


class Notice(Shape):
    """The title and message begin with words of ours, so that neither can be taken for an option."""

    kind: str
    title: str
    message: str
    id: str


def notice_of(agent: Agent, before: Agent | None, peer: str | None) -> Notice | None:
    def notice(kind: str, words: str, detail: str | None = None) -> Notice:
        title = one_line(f"agentloft: {f'[{peer}] ' if peer else ''}{agent.label}")
        return Notice(kind, title, joined_lines(f"{words}: {detail}" if detail else words), agent.id)

    # A peer tells only the age of a status, so its `since` drifts.
    if before and before.status == agent.status and (peer or before.since == agent.since):
        return None
    if agent.status == "blocked":
        return notice("blocked", BLOCKED_ON.get(agent.reason or "", "Needs you"), agent.detail)
    if agent.status == "error":
        return notice("error", "Failed", agent.detail)
    # A short turn may begin and end between two snapshots.
    if agent.status == "waiting" and before and (before.status == "working" or before.finished_at != agent.finished_at):
        return notice("finished", "Finished its turn")
    return None


class Notifier:
    def __init__(self, service: Service) -> None:
        self._service = service
        # By peer id, or None for this machine. A first list is no change, so a restart repeats nothing.
        self._known: dict[str | None, dict[str, Agent]] = {}
        self._waiting: queue.Queue[Notice] = queue.Queue(MOST_WAITING)
        service.in_background(self._deliver)

    def hear_agents(self, agents: list[Agent]) -> None:
        self._compare(None, None, agents)

    def hear_peers(self, peers: list[Peer]) -> None:
        peers = [peer for peer in peers if peer.trusted]
        present = {None, *(peer.peer_id for peer in peers)}
        self._known = {owner: agents for owner, agents in self._known.items() if owner in present}
        for peer in peers:
            self._compare(peer.peer_id, peer.name, peer.agents)

    def hear_budget(self, crossed: BudgetCrossed) -> None:
        budget = crossed.budget
        scope = "".join(f" for {name}" for name in (budget.agent_id, budget.project) if name)
        message = f"Used ${budget.used:,.2f} of the ${budget.limit:,.2f} per {budget.period}{scope}"
        self._send(Notice("budget", f"agentloft: {crossed.threshold}% of a budget", one_line(message), budget.id))

    def _compare(self, owner: str | None, name: str | None, agents: list[Agent]) -> None:
        known, self._known[owner] = self._known.get(owner), {agent.id: agent for agent in agents}
        if known is not None:
            for agent in agents:
                if notice := notice_of(agent, known.get(agent.id), name):
                    self._send(notice)

    def _send(self, notice: Notice) -> None:
        if self._service.settings.notify_command:
            with contextlib.suppress(queue.Full):
                self._waiting.put_nowait(notice)

    def _deliver(self) -> None:
        while notice := self._waiting.get():
            if command := self._service.settings.notify_command:
                failure = _run(command, notice)
                self._service.report("notify_command", failure and f"notify_command {failure}. Check config.toml.")


def _run(command: tuple[str, ...], notice: Notice) -> str | None:
    """How it failed, if it did."""
    quiet = subprocess.DEVNULL
    try:
        arguments, data = [*command, notice.title, notice.message], msgspec.json.encode(notice)
        code = subprocess.run(arguments, input=data, stdout=quiet, stderr=quiet, timeout=PATIENCE).returncode
    except subprocess.TimeoutExpired:
        return f"was ended after {PATIENCE} s"
    except (OSError, ValueError) as error:
        return f"could not be started ({error})"
    return f"ended with status {code}" if code else None
