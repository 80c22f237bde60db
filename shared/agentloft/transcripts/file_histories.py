"""Edits grouped by the file that they changed, and what each file's add up to. No I/O."""

import functools

from agentloft.core.transcripts import ChangedFile, FileStatus
from agentloft.transcripts.file_names import shown_name
from agentloft.transcripts.log_edits import Edit

# Each file's edits in order, under its last name.
Histories = dict[str, list[Edit]]


def histories_of(edits: list[Edit], folder: str) -> Histories:
    """Their paths become the names that a user is shown."""
    name_of = functools.cache(lambda path: shown_name(path, folder))
    histories: Histories = {}
    for edit in sorted(_without_copies(edits), key=lambda each: each.at or 0):
        name, new_name = name_of(edit.path), edit.moved_to and name_of(edit.moved_to)
        if new_name:
            earlier = histories.pop(name, [])
            histories.setdefault(new_name, []).extend(earlier)
        histories.setdefault(new_name or name, []).append(edit._replace(path=name, moved_to=new_name))
    return histories


def summary_of(name: str, history: list[Edit]) -> ChangedFile:
    first_name, counts = history[0].path, [edit.counts for edit in history]
    return ChangedFile(
        path=name,
        status=_status(name, history[0], history[-1]),
        moved_from=first_name if first_name != name else None,
        edits=len(history),
        added=sum(each.added for each in counts),
        removed=sum(each.removed for each in counts),
        added_is_unsure=any(each.added_is_unsure for each in counts),
        removed_is_unsure=any(each.removed_is_unsure for each in counts),
    )


def _without_copies(edits: list[Edit]) -> list[Edit]:
    """A subagent's log may begin with a copy of its parent's, which comes first."""
    firsts: dict[object, Edit] = {}
    for edit in edits:
        firsts.setdefault(edit.identity, edit)
    return list(firsts.values())


def _status(name: str, first: Edit, last: Edit) -> FileStatus:
    if "delete" in last.remarks:
        return "deleted"
    if "create" in first.remarks:
        return "created"
    if first.path != name:
        return "moved"
    return "written" if "write" in first.remarks and "oldUnknown" in first.remarks else "edited"
