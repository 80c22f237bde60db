"""An MCP host, as the tests need it: the SDK's client over stdio, without the `await`."""

import contextlib
import functools
import tempfile
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import Implementation

TOOLS = ["get_token_usage", "get_cost", "get_budget_status", "estimate_cost", "whoami"]
SMALL_REQUEST = {"model": "claude-sonnet-5-6", "input_tokens": 10_000, "output_tokens": 1_000}


class Host:
    def __init__(self, portal, client, log):
        self._portal, self._client, self._log = portal, client, log

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def call(self, tool, meta=None, **arguments):
        return self._portal.call(functools.partial(self._client.call_tool, tool, arguments, meta=meta))

    def reply(self, tool, meta=None, **arguments):
        return self._succeed(tool, meta, arguments).structured_content

    def text(self, tool, meta=None, **arguments):
        return self._succeed(tool, meta, arguments).content[0].text

    def error(self, tool, meta=None, **arguments):
        result = self.call(tool, meta, **arguments)
        assert result.is_error, result
        return result.content[0].text

    def stderr(self):
        return Path(self._log.name).read_text()

    def _succeed(self, tool, meta, arguments):
        result = self.call(tool, meta, **arguments)
        assert not result.is_error, result.content
        return result


@contextlib.contextmanager
def hosting(command, env, *, folder="/", name="some-editor", mode="auto"):
    program, *arguments = map(str, command)
    server = StdioServerParameters(command=program, args=arguments, env=env, cwd=folder)
    with tempfile.NamedTemporaryFile("a") as log, start_blocking_portal() as portal:
        client = Client(stdio_client(server, log), client_info=Implementation(name=name, version="1"), mode=mode)
        with portal.wrap_async_context_manager(client):
            yield Host(portal, client, log)


def codex_meta(session, thread=None):
    return {"threadId": thread or session, "sessionId": session}
