"""Cost questions go on to cost-api, with its token, which the page never sees."""

import http.client
from urllib.parse import quote, urlsplit

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from agentloft.core.addresses import local_url
from agentloft.core.errors import InputError, UnavailableError
from agentloft.core.identity import api_token
from agentloft.core.service import Service
from agentloft.core.web import read_bytes

PATIENCE = 30


def cost_routes(service: Service) -> APIRouter:
    router = APIRouter()

    def ask(method: str, target: str, body: bytes) -> Response:
        address = urlsplit(local_url("cost-api", service.paths, service.settings)).netloc
        headers = {"x-api-key": api_token(service.paths).encode(), "Content-Type": b"application/json"}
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
        return await run_in_threadpool(ask, request.method, target, await read_bytes(request))

    for route in "/api/stats/{rest:path}", "/api/budgets", "/api/budgets/{rest:path}", "/api/team/{rest:path}":
        router.add_route(route, forward, ["GET", "POST", "PUT", "DELETE"], include_in_schema=False)
    return router
