"""From a request's parameters to the calls that it asks about."""

import time
from dataclasses import dataclass
from datetime import tzinfo
from typing import Annotated

from fastapi import Depends, Query, Request
from msgspec.structs import replace

from agentloft.core.errors import InputError
from agentloft.core.spending import NOT_ON_A_HUB, Filters
from agentloft.core.web import no_values
from agentloft.cost_api.access import Granted
from agentloft.ledger.clients import load_clients
from agentloft.ledger.filters import find_scope
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.periods import KNOWN_PERIODS, parse_zone, span_of_period
from agentloft.ledger.scope import Scope
from agentloft.ledger.summaries import is_hub
from agentloft.sources.registry import SOURCE_TYPES

SOURCES = tuple(source.name for source in SOURCE_TYPES)

Period = Annotated[str, Query(description=f"One of {KNOWN_PERIODS}.")]
Names = Annotated[list[str], Query(default_factory=no_values)]


def _ledger(request: Request) -> Ledger:
    ledger: Ledger = request.app.state.handle.ledger()
    return ledger


OpenLedger = Annotated[Ledger, Depends(_ledger)]


@dataclass(frozen=True)
class Question:
    ledger: Ledger
    scope: Scope
    zone: tzinfo | None
    now: float

    def during(self, period: str) -> Scope:
        return replace(self.scope, span=span_of_period(period, self.now, self.zone))


def _filters(
    agent_id: Annotated[
        list[str],
        Query(
            default_factory=no_values,
            alias="agentId",
            description="A machine's name, or that narrowed: `MACHINE/SOURCE/AGENT`.",
        ),
    ],
    source: Annotated[list[str], Query(default_factory=no_values, description=f"One of {', '.join(SOURCES)}.")],
    session: Annotated[list[str], Query(default_factory=no_values, description="Its subagents are included.")],
    project: Names,
    model: Names,
    branch: Names,
    account: Names,
    client: Names,
) -> Filters:
    return Filters(agent_id, source, project, session, model, branch, account, client)


def _question(
    request: Request,
    ledger: OpenLedger,
    access: Granted,
    filters: Annotated[Filters, Depends(_filters)],
    timezone: Annotated[str, Query(description="An IANA name. The server's by default.")] = "",
) -> Question:
    database, query = ledger.database, request.query_params
    named = {*(name for name, value in query.multi_items() if value), *query.getlist("by"), *query.getlist("split")}
    # A hub's own ledger has them.
    if access.is_member and named & {"branch", "account"}:
        raise InputError(NOT_ON_A_HUB)
    clients = load_clients(database, request.app.state.service.settings.clients) if "client" in named else None
    scope, mask = find_scope(database, SOURCES, filters, clients, knows_folders=access.is_local), access.mask(ledger)
    # The owner's own script may ask for a hidden project by name. On a hub, others may hold that token and guess.
    if scope.projects and not (access.is_member or is_hub(database)):
        mask = mask.knowing(scope.projects)
    return Question(ledger, replace(scope, mask=mask), parse_zone(timezone), time.time())


Asked = Annotated[Question, Depends(_question)]
