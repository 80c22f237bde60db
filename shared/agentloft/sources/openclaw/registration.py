"""Where OpenClaw keeps its MCP servers."""

from agentloft.config_edit import json5
from agentloft.config_edit.config_file import ConfigEntry
from agentloft.sources.openclaw.source import OpenClaw
from agentloft.sources.registration import ENTRY_NAME, Registration


def registration() -> Registration:
    file = OpenClaw.path_in("OPENCLAW_CONFIG_PATH") or OpenClaw.main_root() / "openclaw.json"
    # Not the usual top-level `mcpServers`, with which its gateway refuses to start.
    return Registration(OpenClaw.name, ConfigEntry(file, json5, ("mcp", "servers", ENTRY_NAME)))
