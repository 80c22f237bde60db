"""Values of settings as people type them: what one means, or why it cannot be used."""

import contextlib
import re
import shlex
from typing import Any

import msgspec

from agentloft.core.client_table import checked_clients
from agentloft.core.errors import SettingError
from agentloft.core.patterns import lazy_pattern
from agentloft.core.price_table import checked_rates
from agentloft.core.settings import Setting
from agentloft.core.system.paths import expand_home
from agentloft.core.text import one_line
from agentloft.core.user_messages import Message, message

SWITCH_WORDS = {"yes": "true", "on": "true", "no": "false", "off": "false"}
# After a comma, three digits could be thousands.
_DURATION = lazy_pattern(r"([0-9]{1,6}(?:\.[0-9]+|,[0-9]{1,2})?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?)?")
_SECONDS = {"s": 1, "m": 60, "h": 3600}
_QUOTED = lazy_pattern(r"""\\.|'[^']*'|"(\\.|[^"\\])*\"""")
_FOR_A_SHELL = lazy_pattern(r"[|&;<>`]|\$(?!HOME/|\{HOME\}/)|\A\s*\w+=")


def listed(text: str) -> list[str]:
    """Separated by commas, or as config.toml has it: ["one", "two"]. But [::1] is an address."""
    inside = re.fullmatch(r"\s*\[([^][]*)\]\s*", text) if ":" not in text else None
    items = [item.strip() for item in (inside[1] if inside else text).replace("，", ",").split(",")]
    return list(filter(None, (item.strip("\"'") if inside else item for item in items)))


def from_text(setting: Setting, text: str) -> object:
    """What was typed on a command line or in a variable."""
    if setting.plain_type is tuple:
        return listed(text)
    if setting.plain_type is bool:
        return SWITCH_WORDS.get(text.strip().lower(), text.strip().lower())
    if setting.plain_type is float and (match := _DURATION.fullmatch(text.strip().lower())):
        return float(match[1].replace(",", ".")) * _SECONDS[(match[2] or "s")[0]]
    if setting.plain_type is int:
        return text.strip()
    if setting.name == "clients":
        import json

        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise SettingError(
                message(
                    "clients.text",
                    "Set one client with `agentloft config set clients.Acme 'acme-*,~/acme'`, or all of them as JSON.",
                ),
                setting.name,
            ) from None
    return text


def checked(setting: Setting, value: object, named: Message | None = None, *, strict: bool = True) -> Any:
    """`named` is the setting's name with where it was found."""
    try:
        converted = msgspec.convert(as_meant(setting, value), setting.type, strict=strict)
        msgspec.json.encode(converted)  # refuses lone surrogates, which no file could hold
    except ValueError:
        raise SettingError(_refusal(setting, value, named, strict=strict), setting.name) from None
    except SettingError as error:
        told = message("config.inFile", "{path}: {problem}", path=named, problem=error.args[0]) if named else None
        raise SettingError(told or error.args[0], setting.name) from None
    return converted


def as_meant(setting: Setting, value: object) -> object:
    """Above all, people write one value where a list is wanted."""
    match setting.name, value:
        case "clients", dict() as clients:
            return checked_clients(clients)
        case "prices", dict() as tables:
            return {model: checked_rates(model, table) for model, table in tables.items()}
        case "notify_command", str(line):
            return _command(line)
        case "notify_command", [str(line)]:
            with contextlib.suppress(SettingError):  # a list is the program's very name, unless it reads as more
                return _command(line)
        case "notify_kinds", str(text):
            return text.lower().replace(",", " ").split()
        case "notify_kinds", list(kinds):
            return [kind.strip().lower() if isinstance(kind, str) else kind for kind in kinds]
        # A comma may be part of a URL, or of a name that must stay hidden.
        case "notify_urls" | "hidden_projects", str(text):
            return [text] if text.strip() else []
        case _, str(text) if setting.plain_type is tuple:
            return listed(text)
    return value


def _command(line: str) -> list[str]:
    """Split as a shell would, unless the whole is a program, whose path may have spaces."""
    import shutil

    if "\0" not in line and shutil.which(expand_home(line)):
        return [line]
    if not _FOR_A_SHELL.search(_QUOTED.sub("", line)):
        with contextlib.suppress(ValueError):
            return shlex.split(line)
    raise SettingError(
        message(
            "notify.needsShell",
            "It has an open quote, a pipe, a redirection or a variable, and no shell runs it. Write a list like"
            ' ["notify-send", "-u", "critical"], or ["sh", "-c", "…", "sh"] for a shell, with the title as $1 and the'
            " message as $2.",
        )
    )


def _refusal(setting: Setting, value: object, named: Message | None, *, strict: bool) -> Message:
    about = {"name": named or setting.name, "expects": setting.expects}
    if "secret" in setting.traits:
        return message("setting.badSecret", "{name} must be {expects}.", **about)
    found = one_line(repr(value), 60)
    if strict and isinstance(value, str) and setting.plain_type in (int, float, bool):
        with contextlib.suppress(ValueError):  # then it would be wrong without them too
            msgspec.convert(value, setting.type, strict=False)
            return message(
                "setting.badQuotes", "{name} must be {expects}, not {value} in quotes.", **about, value=found
            )
    return message("setting.bad", "{name} must be {expects}, not {value}.", **about, value=found)
