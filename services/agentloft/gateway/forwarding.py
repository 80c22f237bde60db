"""Cost questions go on to cost-api, with its token, which the page never sees."""

import http.client
from urllib.parse import quote, urlsplit

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Request, Response

from agentloft.core.addresses import local_url
from agentloft.core.errors import InputError, UnavailableError
from agentloft.core.installation import LOCAL_KEY_HEADER, api_token, local_key
from agentloft.core.service import Service
from agentloft.core.web import read_bytes

PATIENCE = 30
MOST_AT_ONCE = 16


def cost_routes(service: Service) -> APIRouter:
    router = APIRouter()
    # Each has threads of its own, so that a slow hub holds up neither our own costs nor the gateway's other routes.
    own_threads, team_threads = CapacityLimiter(MOST_AT_ONCE), CapacityLimiter(MOST_AT_ONCE)

    def ask(method: str, target: str, body: bytes) -> Response:
        address = urlsplit(local_url("cost-api", service.paths, service.settings)).netloc
        headers = {
            "x-api-key": api_token(service.paths).encode(),
            LOCAL_KEY_HEADER: local_key(service.paths).encode(),
            "Content-Type": b"application/json",
        }
        connection = http.client.HTTPConnection(address, timeout=PATIENCE)
        try:
            connection.request(method, target, body or None, headers)
            answer = connection.getresponse()
            content = answer.read()
        except (OSError, http.client.HTTPException):
            raise UnavailableError("The cost API does not answer. See `agentloft status`.") from None
        finally:
            connection.close()
        if answer.status == 401:
            raise UnavailableError("The cost API refuses the gateway's token. Give both the same AGENTLOFT_TOKEN.")
        return Response(content, answer.status, media_type=answer.getheader("Content-Type"))

    async def forward(request: Request) -> Response:
        path = request.scope["path"]
        if ".." in path.split("/"):
            raise InputError("A route has no `..` in it.")
        target = f"{quote(path, errors='replace')}?{quote(request.scope['query_string'], safe='%&=+')}"
        threads = team_threads if path.startswith("/api/team/") else own_threads
        return await to_thread.run_sync(ask, request.method, target, await read_bytes(request), limiter=threads)

    for route in "/api/stats/{rest:path}", "/api/budgets", "/api/budgets/{rest:path}", "/api/team/{rest:path}":
        router.add_route(route, forward, ["GET", "POST", "PUT", "DELETE"], include_in_schema=False)
    return router
