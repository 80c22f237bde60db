"""Which changes of agents and budgets the user is told of, and in what words."""

from agentloft.core.cost_text import dollars
from agentloft.core.model import Agent, Peer, Shape
from agentloft.core.text import joined_lines, one_line
from agentloft.core.topics import BudgetCrossed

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


def budget_notice(crossed: BudgetCrossed) -> Notice:
    budget = crossed.budget
    scope = "".join(f" for {name}" for name in (budget.agent_id, budget.project) if name)
    message = f"Used {dollars(budget.used)} of the {dollars(budget.limit)} per {budget.period}{scope}"
    return Notice("budget", f"agentloft: {crossed.threshold}% of a budget", one_line(message), budget.id)


class AgentChanges:
    """Compares each list of agents with the one before. A first list is no change, so a restart repeats nothing."""

    def __init__(self) -> None:
        # By peer id, or None for this machine.
        self._known: dict[str | None, dict[str, Agent]] = {}

    def of_agents(self, agents: list[Agent]) -> list[Notice]:
        return self._compare(None, None, agents)

    def of_peers(self, peers: list[Peer]) -> list[Notice]:
        peers = [peer for peer in peers if peer.trusted]
        present = {None, *(peer.peer_id for peer in peers)}
        self._known = {owner: agents for owner, agents in self._known.items() if owner in present}
        return [notice for peer in peers for notice in self._compare(peer.peer_id, peer.name, peer.agents)]

    def _compare(self, owner: str | None, name: str | None, agents: list[Agent]) -> list[Notice]:
        known, self._known[owner] = self._known.get(owner), {agent.id: agent for agent in agents}
        if known is None:
            return []
        return [notice for agent in agents if (notice := notice_of(agent, known.get(agent.id), name))]
