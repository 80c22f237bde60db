"""An edit as the lines that it removes and adds, and what those leave unsaid."""

import difflib
import re
from collections import Counter
from typing import NamedTuple

from agentloft.core.edits import Remark
from agentloft.sources.events import Change

# Matching lines takes quadratic time, so a larger edit is shown as one removal and one addition.
MOST_COMPARED_PAIRS = 1_000_000

_FIRST_HUNK = re.compile(r"^@@", re.MULTILINE)


class LineCounts(NamedTuple):
    added: int
    removed: int
    # True where the log does not hold enough for an exact count.
    added_is_unsure: bool
    removed_is_unsure: bool


def diff_of(change: Change) -> str:
    if change.patch is not None:
        return change.patch.replace("\r\n", "\n")
    before, after = _lines(change.before), _lines(change.after)
    if _is_too_large(before, after):
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    # An edit holds only a piece of its file, so line numbers would mislead.
    lines = list(difflib.unified_diff(before, after, lineterm=""))[3:]
    return "\n".join("@@" if line.startswith("@@") else line for line in lines)


def hunks_of(unified_diff: str) -> str:
    """Of one file's diff: all but its header."""
    first = _FIRST_HUNK.search(unified_diff)
    return unified_diff[first.start() :].rstrip("\n") if first else ""


def remarks_on(change: Change) -> list[Remark]:
    holds: dict[Remark, object] = {
        "failed": change.failed,
        "create": change.kind == "create",
        "write": change.kind == "write",
        "delete": change.kind == "delete",
        "cell": change.kind == "cell",
        "move": change.moved_to,
        "everywhere": change.everywhere,
        "uncounted": _is_uncounted(change),
        "oldUnknown": change.lacks_old,
    }
    return [remark for remark, is_so in holds.items() if is_so]


def line_counts(change: Change) -> LineCounts:
    """Where the old text is not known, every line that was written counts as added."""
    if change.patch is not None:
        signs = Counter(line[:1] for line in change.patch.split("\n"))
        return LineCounts(signs["+"], signs["-"], False, change.lacks_old)
    before, after = _lines(change.before), _lines(change.after)
    added, removed = _compared(before, after)
    if _is_uncounted(change) or _is_too_large(before, after):
        return LineCounts(added, removed, True, True)
    if change.kind != "edit":
        return LineCounts(added, removed, False, change.lacks_old)
    # Its texts may begin and end in the middle of a line, whose rest the log does not hold. Would that matter?
    added_inside, removed_inside = _compared(_lines(f"\0{change.before}\1"), _lines(f"\0{change.after}\1"))
    return LineCounts(added, removed, added_inside != added, removed_inside != removed)


def _compared(before: list[str], after: list[str]) -> tuple[int, int]:
    if _is_too_large(before, after):
        kept = (Counter(before) & Counter(after)).total()
    else:
        kept = sum(block.size for block in difflib.SequenceMatcher(None, before, after).get_matching_blocks())
    return len(after) - kept, len(before) - kept


def _is_uncounted(change: Change) -> bool:
    return change.everywhere and change.patch is None


def _is_too_large(before: list[str], after: list[str]) -> bool:
    return len(before) * len(after) > MOST_COMPARED_PAIRS


def _lines(text: str) -> list[str]:
    """`splitlines` would also break at characters that end no line in a program."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
