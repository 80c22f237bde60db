"""What can be said of an edit beside its lines. The page has these in each language, in `ui/core/edits.js`."""

from collections.abc import Iterable
from typing import Literal

Remark = Literal["failed", "create", "write", "delete", "cell", "move", "everywhere", "uncounted", "oldUnknown"]

REMARKS: dict[Remark, str] = {
    "failed": "not applied",
    "create": "new file",
    "write": "whole file",
    "delete": "file deletion",
    "cell": "notebook cell",
    "move": "move",
    "everywhere": "every occurrence",
    "uncounted": "the log does not say how many",
    "oldUnknown": "the log does not say what was there before",
}


def edit_title(path: str, moved_to: str | None) -> str:
    return f"{path} → {moved_to}" if moved_to else path


def with_remarks(title: str, remarks: Iterable[Remark]) -> str:
    said = "; ".join(REMARKS[each] for each in remarks)
    return f"{title} ({said})" if said else title
