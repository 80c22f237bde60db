"""Where Codex keeps its MCP servers."""

from agentloft.sources.codex.source import Codex
from agentloft.sources.editing import toml
from agentloft.sources.editing.config_file import ConfigEntry
from agentloft.sources.registration import ENTRY_NAME, Registration


def registration() -> Registration:
    return Registration(Codex.name, ConfigEntry(Codex().roots()[0] / "config.toml", toml, ("mcp_servers", ENTRY_NAME)))
