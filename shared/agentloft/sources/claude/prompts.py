"""What the user typed, apart from what Claude Code and its front ends add to a `user` row."""

import re

# Text that the user did not write, or that starts no turn.
HARNESS_TEXT = re.compile(r"\s*(<(command-|local-command-|bash-|system-reminder|ide_|user-prompt-|fork-)|Caveat: )")
# An editor or the desktop app puts these before what was typed, in blocks of their own or in the same text.
CONTEXT = re.compile(r"\s*<(system-reminder|ide_\w+|uploaded_files)>.*?</\1>\s*", re.DOTALL)
# A command that the model answers, such as a skill, has its message first. One like /model has its name first.
SKILL = re.compile(r"\s*<command-message>")
COMMAND_NAME = re.compile(r"<command-name>/?([^<]+)</command-name>")


def split_typed(parts: list[str]) -> tuple[list[str], str]:
    """From the texts of a row's blocks: those that were added, and what was typed."""
    added: list[str] = []
    typed: list[str] = []
    for part in parts:
        start = 0
        while context := CONTEXT.match(part, start):
            start = context.end()
        added += [part[:start]] if start else []
        rest = _skill_call(part[start:]) or part[start:]
        (added if HARNESS_TEXT.match(rest) else typed).append(rest)
    return added, "\n".join(filter(None, typed))


def _skill_call(text: str) -> str | None:
    if not (SKILL.match(text) and (name := COMMAND_NAME.search(text))):
        return None
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"/{name[1]} {arguments.strip()}".strip()
