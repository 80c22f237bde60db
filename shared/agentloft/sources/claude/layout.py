"""How Claude Code names its logs."""

from agentloft.core.patterns import lazy_pattern
from agentloft.sources.copies import COPY_MARK, UUID

CHILD_PREFIX = "agent-"
# A subagent's is hex digits, perhaps after its name or a word for its kind.
CHILD_IDS = UUID, r"[\w-]*?[0-9a-f]{16}", r"a(?:compact|\w+_\w+)-[0-9a-f]{6,}", r"[0-9a-f]{7,}"
IDS = lazy_pattern(rf"{UUID}|{CHILD_PREFIX}(?:{'|'.join(CHILD_IDS)})(?!\w)")
SUBAGENTS = lazy_pattern(rf"/subagents{COPY_MARK}?/")
