"""What Claude Code's editing tools are asked to do, and what they say that they did."""

from agentloft.sources.events import Change
from agentloft.sources.records import Record, children, text

# In a subagent's log, a result has only its text.
CREATED = "File created successfully"


def asked_changes(name: str, path: str, arguments: Record) -> list[Change]:
    if name == "Write":
        return [Change.writing(path, text(arguments, "content"))]
    if name == "NotebookEdit":
        return [_cell(path, arguments)]
    return [
        Change.replacing(path, text(edit, "old_string"), text(edit, "new_string"), edit.get("replace_all"))
        for edit in children(arguments, "edits") or [arguments]
    ]


def logged_change(details: Record) -> Change | None:
    """From a `toolUseResult`."""
    if (notebook := text(details, "notebook_path")) and not details.get("error"):
        return _cell(notebook, details)
    if not (path := text(details, "filePath")) or "structuredPatch" not in details:
        return None
    if details.get("type") == "create":
        return Change(path, after=text(details, "content"), kind="create")
    patch = "\n".join(map(_hunk, children(details, "structuredPatch")))
    # There is also no patch if the file was too large to compare.
    if not patch and text(details, "content") != details.get("originalFile"):
        return None
    is_new = details.get("oldString") == "" and not details.get("originalFile")
    return Change(path, patch=patch, kind="create" if is_new else "write" if "content" in details else "edit")


def _cell(path: str, fields: Record) -> Change:
    mode = fields.get("edit_mode")
    after = "" if mode == "delete" else text(fields, "new_source")
    lacks_old = mode != "insert" and "old_source" not in fields
    return Change(path, text(fields, "old_source"), after, kind="cell", lacks_old=lacks_old)


def _hunk(hunk: Record) -> str:
    lines = hunk.get("lines")
    header = f"@@ -{hunk.get('oldStart')},{hunk.get('oldLines')} +{hunk.get('newStart')},{hunk.get('newLines')} @@"
    return "\n".join([header, *map(str, lines if isinstance(lines, list) else [])])
