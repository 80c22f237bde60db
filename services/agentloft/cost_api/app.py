"""The HTTP app: its routes, behind one token."""

import time
from collections.abc import Callable
from typing import Annotated, Protocol

from fastapi import Depends, FastAPI, HTTPException, Response
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer

from agentloft.core.identity import version
from agentloft.core.paths import Paths
from agentloft.core.settings import Settings
from agentloft.core.spending import LIST_PRICE_NOTE
from agentloft.core.web import JsonResponse, new_app, same_token
from agentloft.cost_api import budgets, hub, stats
from agentloft.cost_api.keeper import LedgerKeeper
from agentloft.cost_api.openapi import add_shapes, described
from agentloft.cost_api.shapes import Health

WRONG_TOKEN = (
    "The token is missing or wrong. Send it as x-api-key or Authorization: Bearer. It is in the file api-token in"
    " the server's agentloft data folder, unless AGENTLOFT_TOKEN sets it."
)

Key = Annotated[str | None, Depends(APIKeyHeader(name="x-api-key", auto_error=False))]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


class Host(Protocol):
    """As much of a service as the routes need."""

    paths: Paths
    settings: Settings


def build_app(service: Host, keeper: LedgerKeeper, token: str, on_change: Callable[[], object]) -> FastAPI:
    """`on_change` is called, in any thread, after a request has changed the ledger."""
    app = new_app("agentloft cost API", version(), LIST_PRICE_NOTE)
    app.state.service, app.state.keeper, app.state.on_change = service, keeper, on_change
    started = time.monotonic()

    @app.get("/api/health", **described(Health))
    async def health() -> JsonResponse:
        return JsonResponse(Health("ok", app.version, round((time.monotonic() - started) * 1000)))

    async def require_token(key: Key, bearer: Bearer) -> None:
        if not any(offered and same_token(offered, token) for offered in (key, bearer and bearer.credentials)):
            raise HTTPException(401, WRONG_TOKEN, {"WWW-Authenticate": "Bearer"})

    @app.get("/openapi.json", include_in_schema=False, dependencies=[Depends(require_token)])
    def description() -> Response:
        return JsonResponse(app.openapi())

    @app.get("/metrics", include_in_schema=False, dependencies=[Depends(require_token)])
    def metrics() -> Response:
        from agentloft.cost_api.metrics import metrics_page  # most machines are never scraped

        return metrics_page(keeper.ledger().database)

    for router in stats.router, budgets.router, hub.router:
        app.include_router(router, dependencies=[Depends(require_token)])
    add_shapes(app)
    return app
