"""The MCP server, joined to this installation's cost API and bus."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from agentloft.core.commands import as_typed
from agentloft.core.errors import AgentloftError
from agentloft.core.system.paths import Paths
from agentloft.mcp.connection import CannotAnswerError, Connection

if TYPE_CHECKING:
    from mcp.server import MCPServer
    from mcp.types import CallToolResult

    from agentloft.core.settings import Settings
    from agentloft.mcp.caller import Caller

BUS_PATIENCE = 1.0
LOCK_PATIENCE_MILLISECONDS = 300


def call_tool(paths: Paths, name: str, arguments: Mapping[str, object]) -> CallToolResult:
    """One tool call, as an agent would make it. A failure is a result with `is_error`."""
    import asyncio

    from mcp import Client

    async def call() -> CallToolResult:
        async with Client(own_server(paths, as_service=False)) as client:
            return await client.call_tool(name, dict(arguments))

    return asyncio.run(call())


def own_connection(paths: Paths) -> Connection:
    from agentloft.core.addresses import local_url
    from agentloft.core.config import load_config
    from agentloft.core.installation import LOCAL_KEY_HEADER, api_token, local_key

    try:
        settings = load_config(paths).settings
        url, proof = local_url("cost-api", paths, settings), {LOCAL_KEY_HEADER: local_key(paths)}
        project = functools.partial(_own_project, paths, settings)
        return Connection(
            url,
            api_token(paths),
            settings.machine_name,
            is_own=True,
            own_headers=proof,
            own_project=project,
            as_typed=as_typed,
        )
    except (AgentloftError, OSError) as error:
        raise CannotAnswerError(as_typed(f"{error} `agentloft doctor` checks the set-up.")) from None


def own_server(paths: Paths, *, as_service: bool = True) -> MCPServer:
    from concurrent.futures import ThreadPoolExecutor

    from agentloft.core.installation import version
    from agentloft.mcp.server import build_server

    # In a thread, so that no answer waits for the bus.
    announcer = ThreadPoolExecutor(max_workers=1)
    return build_server(
        lambda: Connection.from_environment(own_connection(paths)),
        version(),
        on_call=(lambda tool, caller: announcer.submit(_announce, paths, tool, caller)) if as_service else None,
        check_at_start=as_service,
        session_of=functools.partial(_session_of_host, paths),
    )


def _session_of_host(paths: Paths, source: str) -> str | None:
    """The live session of the process that started us. Of several, only one that is at work can be calling."""
    from agentloft.cli.clients.services import is_started
    from agentloft.core.bus import read_snapshot
    from agentloft.core.topics import AGENTS
    from agentloft.mcp.caller import host_pids

    with contextlib.suppress(AgentloftError, OSError):
        agents = read_snapshot(paths, AGENTS, BUS_PATIENCE) if is_started(paths, "parser") else None
        for pid in host_pids():
            if own := [each for each in agents or () if (each.source, each.pid) == (source, pid)]:
                calling = own if len(own) == 1 else [each for each in own if each.status in ("working", "blocked")]
                return calling[0].session_id if len(calling) == 1 else None
    return None


def _own_project(paths: Paths, settings: Settings, folder: str) -> str | None:
    from agentloft.ledger.folder_projects import project_at
    from agentloft.ledger.ledger import open_ledger
    from agentloft.ledger.projects import add_folders

    if not paths.ledger.exists():
        return None
    with contextlib.suppress(AgentloftError, OSError), open_ledger(paths, settings) as ledger:
        ledger.database.execute(f"PRAGMA busy_timeout = {LOCK_PATIENCE_MILLISECONDS}")
        with contextlib.suppress(AgentloftError):  # another writer has the ledger, which can still be read
            add_folders(ledger.database, [folder])
        return project_at(ledger.database, folder)
    return None


def _announce(paths: Paths, tool: str, caller: Caller) -> None:
    """Connects for each call: an open socket would retry ten times a second for as long as there is no broker."""
    from agentloft.core.bus import PUBLISH_SOCKET, Bus
    from agentloft.core.topics import MCP_CALLED, McpCalled

    with contextlib.suppress(AgentloftError, OSError):
        if Path(paths.socket(PUBLISH_SOCKET).removeprefix("ipc://")).exists():
            with Bus(paths) as bus:
                if bus.wait_for_subscriber(MCP_CALLED, BUS_PATIENCE):
                    bus.publish(MCP_CALLED, McpCalled(tool, caller.source, caller.session))
