"""Where Codex keeps its MCP servers."""

from agentloft.config_edit import toml
from agentloft.config_edit.config_file import ConfigEntry
from agentloft.sources.codex.source import Codex
from agentloft.sources.registration import ENTRY_NAME, Registration


def registration() -> Registration:
    return Registration(Codex.name, ConfigEntry(Codex.main_root() / "config.toml", toml, ("mcp_servers", ENTRY_NAME)))
