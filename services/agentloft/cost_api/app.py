"""The HTTP app: its routes, behind its tokens."""

import time
from collections.abc import Callable
from typing import Protocol

from fastapi import Depends, FastAPI, Response

from agentloft.core.installation import version
from agentloft.core.settings import Settings
from agentloft.core.spending import LIST_PRICE_NOTE
from agentloft.core.system.paths import Paths
from agentloft.core.web import JsonResponse, new_app
from agentloft.cost_api import budgets, stats
from agentloft.cost_api.access import ApiTokens, Granted, require_token
from agentloft.cost_api.ledger_handle import LedgerHandle
from agentloft.cost_api.openapi import add_shapes, described
from agentloft.cost_api.shapes import Health
from agentloft.cost_api.team import hub


class Host(Protocol):
    """As much of a service as the routes need."""

    paths: Paths
    settings: Settings


def build_app(
    service: Host,
    handle: LedgerHandle,
    tokens: ApiTokens,
    on_change: Callable[[], object],
    on_team_budgets: Callable[[], object] = lambda: None,
) -> FastAPI:
    """Both are called in any thread: after a request has changed the ledger, or was about the hub's budgets."""
    app = new_app("agentloft cost API", version(), LIST_PRICE_NOTE)
    app.state.service, app.state.handle, app.state.on_change = service, handle, on_change
    app.state.tokens, app.state.on_team_budgets = tokens, on_team_budgets
    started = time.monotonic()

    @app.get("/api/health", **described(Health))
    async def health() -> JsonResponse:
        return JsonResponse(Health("ok", app.version, round((time.monotonic() - started) * 1000)))

    @app.get("/openapi.json", include_in_schema=False, dependencies=[Depends(require_token)])
    def description() -> Response:
        return JsonResponse(app.openapi())

    @app.get("/metrics", include_in_schema=False)
    def metrics(access: Granted) -> Response:
        from agentloft.cost_api.metrics import metrics_page  # most machines are never scraped

        ledger = handle.ledger()
        return metrics_page(ledger.database, access.mask(ledger))

    for router in stats.router, budgets.router, hub.router:
        app.include_router(router, dependencies=[Depends(require_token)])
    add_shapes(app)
    return app
