"""What Codex says that a patch did."""

from agentloft.sources.diffs import hunks_of
from agentloft.sources.events import Change, Edited
from agentloft.sources.records import Record, child, text


def edited(item: Record) -> Edited:
    """From a `FileChange`, or the older `patch_apply_end`."""
    call_id, files = text(item, "call_id", "id"), child(item, "changes")
    is_applied = item.get("status") == "completed" or item.get("success") is True
    changes = [_change(path, child(files, path)) for path in files if is_applied]
    # The patch of a script has an id of its own, which leads to no call.
    return Edited(None if call_id.startswith("exec-") else call_id, changes)


def _change(path: str, logged: Record) -> Change:
    match logged.get("type"):
        case "add":  # also when it writes over a file
            return Change.writing(path, text(logged, "content"))
        case "delete":
            return Change(path, before=text(logged, "content"), kind="delete", lacks_old="content" not in logged)
    return Change(path, patch=hunks_of(text(logged, "unified_diff")), moved_to=text(logged, "move_path") or None)
