"""What Copilot CLI says that an edit did, or would do: a diff in the manner of Git's."""

import re

from agentloft.sources.diffs import hunks_of
from agentloft.sources.events import Change
from agentloft.sources.records import Record, child, children, text

NO_FILE = "/dev/null"
_FILE_START = re.compile(r"^diff --git ", re.MULTILINE)
_PATHS = re.compile(r"^--- a(.+)\n\+\+\+ b(.+)$", re.MULTILINE)
# It takes what follows a file's last newline for one more line.
_LAST_NOTHING = re.compile(r"\n[-+ ]\Z")


def logged_changes(data: Record) -> list[Change]:
    """From a `tool.execution_complete`. Reading a file gives a diff too, and `create` is better told by its call."""
    result = child(data, "result")
    if not children(data, "fileEdits") or text(result, "content").startswith("Created file"):
        return []
    return [change for diff in _FILE_START.split(text(result, "detailedContent")) if (change := _change(diff))]


def asked_change(path: str, diff: str) -> Change:
    paths = _PATHS.search(diff)
    old, new = paths.groups() if paths else (path, path)
    return Change(
        path,
        patch=hunks_of(diff) or diff.strip("\n"),
        kind="create" if old == NO_FILE else "delete" if new == NO_FILE else "edit",
    )


def _change(diff: str) -> Change | None:
    if not (paths := _PATHS.search(diff)):
        return None
    (old, new), hunks = paths.groups(), hunks_of(diff)
    if old == NO_FILE:
        return Change(new, patch=_LAST_NOTHING.sub("", hunks), kind="create")
    if new == NO_FILE:
        return Change(old, patch=_LAST_NOTHING.sub("", hunks), kind="delete")
    return Change(old, patch=hunks.removesuffix("\n "), moved_to=new if new != old else None)
