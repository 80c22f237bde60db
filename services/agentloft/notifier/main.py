"""notifier: agents, peers, plan limits and crossed budgets in, notices out."""

from agentloft.core.notice_feed import NoticeFeed
from agentloft.core.service import Service
from agentloft.notifier.command import NotifyCommand


def wire(service: Service) -> None:
    NoticeFeed(service, NotifyCommand(service).send)
