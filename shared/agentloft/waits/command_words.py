"""A command's first words: `npm test` of `cd web && TOKEN=abc npm test -- --watch`.

Any argument may be a secret. So only a program's name is kept, and after it only what that program is known to take as
the name of a subcommand, a task or another program.
"""

import itertools
import re
import shlex
import string
from collections.abc import Iterator

from agentloft.core.text import base_name

LONGEST_READ = 4000
DEEPEST = 4

# The programs that only run another, each with its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "timeout": "-k -s --kill-after --signal",
    "nice": "-n --adjustment",
    "time": "-f -o --format --output",
    "exec": "-a",
    **dict.fromkeys(("nohup", "command", "if", "then", "elif", "else", "while", "until", "do", "!", "{"), ""),
}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}
# A command is about one of these only if it has nothing else.
_PRELUDES = {
    *("cd", "pushd", "popd", "export", "unset", "set", "source", ".", "local", "declare", "trap", "umask"),
    *("echo", "printf", "sleep", "true", "test", "[", "[[", "for", "done", "fi", "}", "command"),
}
_WITH_SUBCOMMANDS = {
    *("git", "gh", "glab", "npm", "pnpm", "yarn", "bun", "deno", "npx", "bunx", "pip", "pip3", "uv", "uvx", "poetry"),
    *("pipx", "conda", "cargo", "go", "dotnet", "swift", "flutter", "mvn", "gradle", "gradlew", "bundle", "rails"),
    *("rake", "composer", "mix", "make", "just", "docker", "podman", "docker-compose", "kubectl", "helm", "terraform"),
    *("aws", "gcloud", "az", "brew", "apt", "apt-get", "systemctl", "alembic", "ruff", "playwright"),
}
_WITH_THIRD_WORD = {
    *(f"{runner} {verb}" for runner in ("npm", "pnpm", "yarn", "bun") for verb in ("run", "exec")),
    *("uv run", "uv pip", "poetry run", "bundle exec", "docker compose", "gh pr", "gh issue", "gh repo", "gh run"),
}
# What may come before a subcommand, with how many words each takes up. Any other option may be followed by a secret.
_LEADING_OPTIONS = {
    "git": {"-C": 2, "-c": 2, "--no-pager": 1},
    "make": {"-C": 2, "-f": 2, "-s": 1},
    "npm": {"--prefix": 2, "-w": 2, "--workspace": 2},
    "npx": {"-y": 1, "--yes": 1},
    "pnpm": {"-C": 2, "--filter": 2, "-r": 1},
    "kubectl": {"-n": 2, "--namespace": 2, "--context": 2},
    "docker compose": {"-f": 2, "-p": 2},
}

_TOKEN = re.compile(
    r"""\#[^\n]* | (?P<redirect>\d*(?:<<<|<<|&?>>?&?|<&?)) | (?P<end>[;&|()\n])
      | (?P<word>(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s;&|()<>'"\\])+) | (?P<unclosed>\S)""",
    re.VERBOSE | re.DOTALL,
)
# Where these are not quoted, they make one word of what would otherwise be several.
_EXPANSION = re.compile(r"[$=<>]\([^()]*\)|\$\{[^{}]*\}|`[^`]*`|\(\([^()]*\)\)|(?<=\[\[ ).+?(?= \]\])")
# In a `$'…'` string, a backslash keeps a quote from closing it.
_ESCAPED_STRING = re.compile(r"(?<![^\s=])\$'(?:\\.|[^'\\])*'", re.DOTALL)
_ASSIGNMENT = re.compile(r"\w+\+?=")
_DURATION = re.compile(r"[\d.]+[smhd]?")
_PROGRAM = re.compile(r"[\w.+-]{1,40}")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9]{0,15}([:_.-][a-z][a-z0-9]{0,15}){0,2}")
_PYTHON = re.compile(r"python[\d.]*")


def first_words(command: str, depth: int = 0) -> str | None:
    """None if no program can be told."""
    prelude = None
    for words in filter(None, map(_unwrapped, _simple_commands(command))):
        program = base_name(words[0])
        if program in _PRELUDES:
            prelude = prelude or program
        elif not _PROGRAM.fullmatch(program):
            return None
        elif program in _SHELLS:
            return (_script_of(words[1:], depth) if depth < DEEPEST else None) or program
        else:
            return _with_subcommands(program, words[1:])
    return prelude


def _simple_commands(script: str) -> Iterator[list[str]]:
    """It stops where it cannot tell a command from data: at a here-document's text, or a quote that is not closed."""
    script, before = _ESCAPED_STRING.sub("$", script[:LONGEST_READ].replace("\\\n", "")), ""
    while script != before:
        before, script = script, _EXPANSION.sub(lambda match: "=$" if match[0][0] == "=" else "$", script)
    words: list[str] = []
    is_target = has_document = False
    for token in _TOKEN.finditer(script):
        if token["unclosed"] or (has_document and token[0] == "\n") or (token[0] == "(" and words):
            break
        if token["end"]:
            yield words
            words = []
        elif token["word"] and not is_target:
            words.append("".join(shlex.split(token["word"])))
        is_target, has_document = bool(token["redirect"]), has_document or token[0].lstrip(string.digits) == "<<"
    yield words


def _unwrapped(words: list[str]) -> list[str]:
    while words := list(itertools.dropwhile(_ASSIGNMENT.match, words)):
        is_lookup = words[:2] in (["command", "-v"], ["command", "-V"])
        if is_lookup or (with_values := _WRAPPERS.get(base_name(words[0]))) is None:
            break
        words = words[1:]
        while words and (words[0].startswith("-") or _DURATION.fullmatch(words[0])):
            words = words[2 if _takes_next_word(words[0], with_values.split()) else 1 :]
    return words


def _takes_next_word(word: str, with_values: list[str]) -> bool:
    """`-Eu name` does, and `-uname` does not."""
    options = [f"-{letter}" for letter in word[1:]] if re.fullmatch(r"-\w+", word) else [word]
    return [each in with_values for each in options] == [*[False] * (len(options) - 1), True]


def _script_of(arguments: list[str], depth: int) -> str | None:
    """What a shell is told to run. Its own options end there: those that follow are the script's."""
    letters = ""
    while arguments and arguments[0].startswith(("-", "+")):
        option = "" if arguments[0].startswith("--") else arguments[0]
        takes_value = option.endswith(("o", "O")) or arguments[0] in ("--rcfile", "--init-file")
        letters, arguments = letters + option, arguments[1 + takes_value :]
    # With -s, the script comes from its input.
    if not arguments or "s" in letters:
        return None
    if "c" in letters:
        return first_words(arguments[0], depth + 1)
    return name if _PROGRAM.fullmatch(name := base_name(arguments[0])) else None


def _with_subcommands(program: str, arguments: list[str]) -> str:
    if _PYTHON.fullmatch(program) and arguments[:1] == ["-m"]:
        return " ".join([program, "-m", *filter(_SUBCOMMAND.fullmatch, arguments[1:2])])
    said = program
    while said in _WITH_SUBCOMMANDS or said in _WITH_THIRD_WORD:
        while arguments and (length := _LEADING_OPTIONS.get(said, {}).get(arguments[0])):
            arguments = arguments[length:]
        if not (arguments and _SUBCOMMAND.fullmatch(arguments[0])):
            break
        said, arguments = f"{said} {arguments[0]}", arguments[1:]
    return said
