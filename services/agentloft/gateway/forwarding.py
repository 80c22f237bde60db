"""Cost questions go on to cost-api, with its token, which the page never sees."""

from typing import TYPE_CHECKING
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from agentloft.core.addresses import local_url
from agentloft.core.errors import InputError, UnavailableError
from agentloft.core.installation import LOCAL_KEY_HEADER, api_token, local_key
from agentloft.core.service import Service
from agentloft.core.user_messages import message
from agentloft.core.web import read_bytes

if TYPE_CHECKING:
    from agentloft.core.http_client import httpx

PATIENCE = 30


def cost_routes(service: Service) -> APIRouter:
    router = APIRouter()

    async def forward(request: Request) -> Response:
        path = request.scope["path"]
        if ".." in path.split("/"):
            raise InputError("A route has no `..` in it.")
        target = f"{quote(path, errors='replace')}?{quote(request.scope['query_string'], safe='%&=+')}"
        answer = await ask_cost_api(service, request.method, target, await read_bytes(request))
        return Response(answer.content, answer.status_code, media_type=answer.headers.get("Content-Type"))

    for route in "/api/stats/{rest:path}", "/api/budgets", "/api/budgets/{rest:path}", "/api/team/{rest:path}":
        router.add_route(route, forward, ["GET", "POST", "PUT", "DELETE"], include_in_schema=False)
    router.add_route("/api/prices", forward, ["PUT", "DELETE"], include_in_schema=False)
    return router


async def ask_cost_api(service: Service, method: str, target: str, body: bytes = b"") -> "httpx.Response":
    from agentloft.core.http_client import LOCAL, httpx  # 3 MiB, which only the Cost view needs

    url = local_url("cost-api", service.paths, service.settings) + target
    headers = {
        b"x-api-key": api_token(service.paths).encode(),
        LOCAL_KEY_HEADER.encode(): local_key(service.paths).encode(),
        b"Content-Type": b"application/json",
    }
    try:
        # A client for each request, so that a slow hub cannot use up the connections of our own costs.
        async with httpx.AsyncClient(**LOCAL, timeout=PATIENCE) as client:
            answer = await client.request(method, url, content=body, headers=headers)
    except httpx.InvalidURL:
        raise InputError(message("request.tooLong", "The address is too long.")) from None
    except httpx.HTTPError:
        raise UnavailableError(
            message("costApi.stopped", "The cost API does not answer. See `agentloft status`.")
        ) from None
    if answer.status_code == 401:
        raise UnavailableError(
            message(
                "costApi.otherToken",
                "The cost API refuses the gateway's token. Give both the same AGENTLOFT_TOKEN.",
            )
        )
    return answer
