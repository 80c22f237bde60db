"""notifier: agents, peers and crossed budgets in, notices out."""

from agentloft.core.notices import AgentChanges, budget_notice
from agentloft.core.service import Service
from agentloft.core.topics import AGENTS, BUDGET_CROSSED, PEERS
from agentloft.notifier.command import NotifyCommand


def wire(service: Service) -> None:
    changes, command = AgentChanges(), NotifyCommand(service)
    service.on(AGENTS, lambda agents: command.send(changes.of_agents(agents)))
    service.on(PEERS, lambda peers: command.send(changes.of_peers(peers)))
    service.on(BUDGET_CROSSED, lambda crossed: command.send([budget_notice(crossed)]))
