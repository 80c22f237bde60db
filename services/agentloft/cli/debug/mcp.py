"""What an agent gets from one MCP tool."""

from collections.abc import Sequence

from mcp.types import TextContent

from agentloft.cli.clients.mcp import call_tool
from agentloft.cli.output.terminal import print_json, warn
from agentloft.core.errors import AgentloftError, InputError
from agentloft.core.system.paths import Paths


def show_call(paths: Paths, tool: str, arguments: Sequence[str]) -> None:
    result = call_tool(paths, tool, dict(map(_argument, arguments)))
    text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
    if result.is_error:
        raise AgentloftError(text)
    warn(text)
    print_json(result.structured_content)


def _argument(word: str) -> tuple[str, str]:
    """Values stay text: the tool's own schema makes numbers and switches of them."""
    name, equals, value = word.partition("=")
    if not (name and equals):
        raise InputError(f"An argument looks like period=7d, not {word!r}.")
    return name, value
