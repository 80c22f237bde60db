"""From a request's parameters to the calls that it asks about."""

import time
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Annotated

from fastapi import Depends, Query, Request

from agentloft.cost_api.access import Granted
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.periods import KNOWN_PERIODS, parse_zone, span_of_period
from agentloft.ledger.scope import Scope, find_scope
from agentloft.ledger.summaries import is_hub
from agentloft.sources.registry import SOURCE_TYPES

SOURCES = tuple(source.name for source in SOURCE_TYPES)

Period = Annotated[str, Query(description=f"One of {KNOWN_PERIODS}.")]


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


def _question(
    ledger: OpenLedger,
    access: Granted,
    agent_id: Annotated[
        str, Query(alias="agentId", description="A machine's name, or that narrowed: `MACHINE/SOURCE/AGENT`.")
    ] = "",
    source: Annotated[str, Query(description=f"One of {', '.join(SOURCES)}.")] = "",
    project: str = "",
    model: str = "",
    session: Annotated[str, Query(description="A session's id. Its subagents are included.")] = "",
    timezone: Annotated[str, Query(description="An IANA name. The server's by default.")] = "",
) -> Question:
    scope = find_scope(
        ledger.database, SOURCES, agent_id=agent_id, source=source, project=project, session=session, model=model
    )
    mask = access.mask(ledger)
    # The owner's own script may ask for a hidden project by name. On a hub, others may hold that token and guess.
    if scope.project in mask.names and not (access.is_member or is_hub(ledger.database)):
        mask = mask.knowing(scope.project)
    return Question(ledger, replace(scope, mask=mask), parse_zone(timezone), time.time())


Asked = Annotated[Question, Depends(_question)]
