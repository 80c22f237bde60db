"""How pi names its logs, and what their first line says."""

import re
from pathlib import Path

from agentloft.core.patterns import lazy_pattern
from agentloft.sources.copies import UUID, original_name
from agentloft.sources.records import Record, parse_record
from agentloft.sources.stores import FileStore

IDS = lazy_pattern(UUID)
_OWN_NAME = lazy_pattern(r"(?:Copy of )?\d{4}-\d\d-\d\dT[\d-]+Z_(.+)\.jsonl", re.DOTALL)


def project_folder(root: Path, working_folder: str) -> Path:
    slug = re.sub(r"[/\\:]", "-", working_folder.removeprefix("/"))
    return root / "sessions" / f"--{slug}--"


def is_in_a_project_folder(path: str) -> bool:
    folder = path.rpartition("/")[0].rpartition("/")[2]
    return folder.startswith("--") and folder.endswith("--")


def has_own_name(path: str) -> bool:
    """Otherwise it was imported, and has kept the name that it came with."""
    return _OWN_NAME.fullmatch(path.rpartition("/")[2]) is not None


def is_log(path: str) -> bool:
    return path.endswith(".jsonl") and (has_own_name(path) or is_in_a_project_folder(path))


def session_of(path: str) -> str:
    name = path.rpartition("/")[2]
    own = _OWN_NAME.fullmatch(name)
    return original_name(own[1] if own else name.removesuffix(".jsonl"), IDS)


def header_of(path: str) -> Record:
    with FileStore(path) as store:
        return parse_record(store.line_at(0)) or {}
