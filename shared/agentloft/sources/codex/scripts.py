"""The tool calls inside the JavaScript of an `exec` call. It is read, never run."""

import re
from collections import Counter
from typing import NamedTuple

from agentloft.sources.records import Record

# One that is never closed ends with the script. Otherwise each later quote would search the rest again.
_STRING = "(?:{})".format("|".join(rf"{quote}(?:[^{quote}\\]|\\.?)*+{quote}?" for quote in "\"'`"))
_TOKEN = re.compile(
    rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)|\btools\.(?P<tool>\w+)\s*\(|(?P<open>\()|(?P<close>\))"
    r"|(?P<parallel>\bPromise\.)|(?P<timer>\b(?:setTimeout|sleep)\b)"
    r"|(?P<branch>\b(?:if|for|while|do|switch|catch|function)\b|=>|\?|&&|\|\|)",
    re.DOTALL,
)
# A string is passed over whole, so that what looks like a property inside one is not taken for one.
_PROPERTY = re.compile(rf"""["']?\b(\w{{1,40}})["']?\s*:\s*({_STRING})(?=\s*[,}}])|{_STRING}""", re.DOTALL)
_PATCH = re.compile(rf"(?=.\s*\*\*\* Begin Patch){_STRING}", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|u\{([0-9a-fA-F]{1,5})\}|(.))", re.DOTALL)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
# A script without its strings and its white space, if all that it does is to apply one of them as a patch.
_LONE_PATCH = re.compile(
    r'(?:const(?P<name>\w+)="";)?(?:text\(|const\w+=)?awaittools\.apply_patch\((?(name)(?P=name)|"")\)\)?;?'
    r"(?:text\((?:\w+|JSON\.stringify\(\w+\))\);?)?"
)
_CONSTANT = re.compile(rf"\bconst\s+(\w+)\s*=\s*(String\.raw)?({_STRING})(?=\s*;|\n\s*\w)|{_STRING}", re.DOTALL)
_NAMED_PROPERTY = re.compile(rf"[{{,]\s*(\w+)\s*(?::\s*(\w+)\s*)?(?=[,}}])|{_STRING}", re.DOTALL)
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\n]*", re.DOTALL)
_DECLARED = re.compile(r"\b(?:const|let)\b\s*(\w+|[\[{][\w\s,]*)")
# All the words that it takes to make calls and print what they give.
_PLUMBING = re.compile(
    r"const|let|await|tools|text|Promise|all|allSettled|JSON|stringify|String|raw|output|true|false|\d+"
)
MOST_CALLS = 100


class ScriptedCall(NamedTuple):
    tool: str
    # The text between its brackets.
    source: str

    def literal_arguments(self) -> Record:
        """Those that are plain strings. What a script computes cannot be known."""
        return dict(reversed(self.literals()))

    def literals(self) -> list[tuple[str, str]]:
        """Each property that is a plain string, at any depth."""
        pairs = _PROPERTY.findall(self.source)
        return [(name, _unquote(value)) for name, value in pairs if name and not _is_filled_in(value)]

    def named_arguments(self, constants: dict[str, str]) -> Record:
        """Those that are given as the name of a constant."""
        pairs = _NAMED_PROPERTY.findall(self.source)
        return {name: constants[value or name] for name, value in pairs if (value or name) in constants}


class Script(NamedTuple):
    calls: list[ScriptedCall]
    # It may make its calls side by side; leave one out or repeat it; or let time pass between them.
    is_parallel: bool
    branches: bool
    pauses: bool
    # False if there are calls that could not be read.
    is_whole: bool


def read_script(script: str) -> Script:
    spans: list[tuple[int, int, str]] = []
    brackets: list[re.Match[str]] = []
    first_at: dict[str | None, int] = {}
    for token in _TOKEN.finditer(script):
        if token["tool"] or token["open"]:
            brackets.append(token)
        elif token["close"] and brackets and (opening := brackets.pop())["tool"]:
            spans.append((opening.end(), token.start(), opening["tool"]))
        first_at.setdefault(token.lastgroup, token.start())
    # What follows the last call has no say in whether that is made.
    last_call = max((start for start, _, _ in spans), default=0)
    is_parallel, branches = (first_at.get(kind, last_call) < last_call for kind in ("parallel", "branch"))
    calls = [ScriptedCall(tool, script[start:end].strip()) for start, end, tool in sorted(spans)[:MOST_CALLS]]
    # A quote inside a regular expression can make code look like a string.
    return Script(
        calls, is_parallel, branches, "timer" in first_at, script.count("await tools.") <= len(spans) <= MOST_CALLS
    )


def constants_in(script: str) -> dict[str, str]:
    """The strings that it gives names to. A name that is given twice could mean either."""
    found = [each for each in _CONSTANT.findall(script) if each[0]]
    counts = Counter(name for name, _, _ in found)
    known = (each for each in found if counts[each[0]] == 1 and not _is_filled_in(each[2]))
    return {name: value[1:-1] if is_raw else _unquote(value) for name, is_raw, value in known}


def only_calls(script: str) -> bool:
    """Whether it computes nothing, so that its calls say all that it does."""
    if any(map(_is_filled_in, _STRING_OR_COMMENT.findall(script))):
        return False
    code = _STRING_OR_COMMENT.sub("", script)
    names = set(re.findall(r"\w+", " ".join(_DECLARED.findall(code))))
    words = re.findall(r"\w+|[+?&|>]", re.sub(r"\btools\.\w+|\b\w+\s*:", "", code))
    return all(word in names or _PLUMBING.fullmatch(word) for word in words)


def unescaped(script: str) -> str:
    """With each string as the text that it stands for."""
    return re.sub(_STRING, lambda each: each[0][0] + _unquote(each[0]) + each[0][0], script, flags=re.DOTALL)


def patch_in(arguments: str, script: str) -> str:
    """Of a call that is given a string, or a name for one. A patch that is computed cannot be known."""
    patch = _PATCH.search(script) if arguments.isidentifier() else _PATCH.fullmatch(arguments.rstrip(", \n"))
    return _unquote(patch[0]) if patch else ""


def is_lone_patch(script: str) -> bool:
    """Whether `patch_in` gives exactly what the script applies. Any other script may alter it, or apply another."""
    is_filled_in = any(map(_is_filled_in, re.findall(_STRING, script, re.DOTALL)))
    skeleton = "".join(re.sub(_STRING, '""', script, flags=re.DOTALL).split())
    return not is_filled_in and _LONE_PATCH.fullmatch(skeleton) is not None


def _is_filled_in(literal: str) -> bool:
    """A shell's own `${NAME}` is escaped."""
    return literal[0] == "`" and "${" in re.sub(r"\\.", " ", literal)


def _unquote(literal: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        digits = match[1] or match[2] or match[3]
        return chr(int(digits, 16)) if digits else _LETTERS.get(match[4], match[4])

    # JavaScript spells a character beyond U+FFFF as two escapes.
    return _ESCAPE.sub(unescape, literal[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
