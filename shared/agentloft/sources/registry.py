"""Every agent that we can read. A new one is a folder beside these, and a line here."""

from agentloft.sources.claude.source import Claude
from agentloft.sources.codex.source import Codex
from agentloft.sources.openclaw.source import OpenClaw
from agentloft.sources.source import Source

SOURCE_TYPES: tuple[type[Source], ...] = (Claude, Codex, OpenClaw)


def load_sources() -> dict[str, Source]:
    return {source.name: source() for source in SOURCE_TYPES}
