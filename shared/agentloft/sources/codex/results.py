"""What a command printed, taken out of the wrapping that Codex gives it for the model."""

import re

from agentloft.sources.records import Record, children, parse_record, text

_HEADER = re.compile(
    r"(?:(?:Script completed|Chunk ID: \w+|Wall time:? [\d.]+ seconds|Original token count: \d+"
    r"|(?:Process exited with code|Exit code:) (-?\d+))\n)+Output:\n*"
)


def readable_output(output: str) -> str:
    """Anything of an unknown shape is left as it is."""
    code = None
    if header := _HEADER.match(output):
        output, code = output[header.end() :], header[1]
        if output.strip() == "{}" and header[0].startswith("Script completed"):
            return ""  # what a script prints of a tool that says nothing, such as a patch
    if '"chunk_id"' in output:
        output = "\n".join(map(_unwrapped, output.split("\n")))
    return with_exit_code(output, code)


def _unwrapped(line: str) -> str:
    """A script prints the result of a command, or a list of them, as one line of JSON."""
    listed = line if line.startswith("[") else f"[{line}]"
    chunks = children(parse_record('{"chunks":' + listed + "}") or {}, "chunks")
    if not chunks or not all("chunk_id" in chunk and "output" in chunk for chunk in chunks):
        return line
    return "\n\n".join(map(_chunk_text, chunks))


def _chunk_text(chunk: Record) -> str:
    return with_exit_code(text(chunk, "output").rstrip("\n"), chunk.get("exit_code"))


def with_exit_code(output: str, code: object) -> str:
    return output if code in (None, 0, "0") else f"Exit code {code}\n{output}"
