"""What the cost API would answer, from its own routes but with no port."""

import asyncio
import contextlib
import secrets
from dataclasses import dataclass

from agentloft.cli.output.terminal import print_json
from agentloft.core.errors import AgentloftError, InputError
from agentloft.core.http_client import httpx
from agentloft.core.installation import LOCAL_KEY_HEADER, local_key
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths
from agentloft.cost_api.access import ApiTokens
from agentloft.cost_api.app import build_app
from agentloft.cost_api.ledger_handle import LedgerHandle


@dataclass
class _Host:
    paths: Paths
    settings: Settings


def show_answer(route: str, paths: Paths, settings: Settings) -> None:
    if not (route.startswith("/") and route.isprintable()):
        raise InputError(f"A route looks like /api/stats/cost?period=7d, not {route!r}.")
    answer = asyncio.run(_ask(route, _Host(paths, settings)))
    if not answer.is_success:
        reason = answer.json()["error"] if answer.is_error else answer.reason_phrase
        raise AgentloftError(f"{answer.status_code}: {reason}")
    if "json" in answer.headers["content-type"]:
        print_json(answer.json())
    else:
        print(answer.text, end="")


async def _ask(route: str, host: _Host) -> httpx.Response:
    token = secrets.token_hex()
    with contextlib.closing(LedgerHandle(host.paths, lambda: host.settings, host.settings.database_url)) as handle:
        transport = httpx.ASGITransport(
            build_app(host, handle, ApiTokens(token, secrets.token_hex()), on_change=lambda: None)
        )
        headers = {"x-api-key": token, LOCAL_KEY_HEADER: local_key(host.paths)}
        async with httpx.AsyncClient(transport=transport, headers=headers) as client:
            return await client.get(f"http://localhost{route}")
