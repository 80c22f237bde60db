"""Where settings come from: flags, then AGENTLOFT_<NAME>, then config.toml, then defaults."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from agentloft.core.errors import OverriddenSettingError, SettingError
from agentloft.core.files import take_lock, write_atomically
from agentloft.core.model import Shape
from agentloft.core.paths import Paths
from agentloft.core.settings import FOLLOWS, SETTINGS, Setting, Settings
from agentloft.core.text import one_line

Origin = Literal["flag", "environment", "file", "default"]

# Flags travel to child processes as variables; this one remembers which of them were flags.
FLAGS_VARIABLE = "AGENTLOFT_SET_BY_FLAG"
HIDDEN_SECRET = "********"
SWITCH_WORDS = {"yes": "true", "on": "true", "no": "false", "off": "false"}


class SettingView(Shape):
    """A setting as a person sees it."""

    name: str
    value: Any
    kind: str
    origin: Origin
    description: str
    editable: bool
    secret: bool
    needs_restart: bool


@dataclass(frozen=True)
class Config:
    settings: Settings
    origins: dict[str, Origin]
    # A misspelt name is reported but stops nothing: it may be a later version's setting.
    warnings: list[str]

    def views(self) -> list[SettingView]:
        kinds = {bool: "boolean", int: "integer", float: "number", str: "text", tuple: "list", dict: "table"}
        views = []
        for name, setting in SETTINGS.items():
            value, secret = msgspec.to_builtins(getattr(self.settings, name)), "secret" in setting.traits
            views.append(
                SettingView(
                    name=name,
                    value=HIDDEN_SECRET if secret and value else value,
                    kind=kinds[setting.plain_type],
                    origin=self.origins[name],
                    description=setting.description,
                    editable=self.origins[name] in ("file", "default") and "file" not in setting.traits,
                    secret=secret,
                    needs_restart="restart" in setting.traits,
                )
            )
        return views


def apply_flags(**flags: object) -> None:
    """Let command-line flags override settings, in this process and its children. None means not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    for name, value in given.items():
        parse_setting(name, str(value))
        os.environ[SETTINGS[name].variable] = str(value)
    os.environ[FLAGS_VARIABLE] = ",".join(given)


def load_config(paths: Paths) -> Config:
    values: dict[str, Any] = {}
    origins: dict[str, Origin] = dict.fromkeys(SETTINGS, "default")
    warnings = []
    for name, value in _parse_file(paths.config, _read_file(paths.config)).items():
        if name in SETTINGS:
            values[name], origins[name] = _checked(SETTINGS[name], value, f" in {paths.config}"), "file"
        else:
            warnings.append(f"{paths.config}: {_unknown_setting(name)}")
    for name, setting in SETTINGS.items():
        if origin := _override(setting):
            values[name] = parse_setting(name, os.environ[setting.variable], f" (from {setting.variable})")
            origins[name] = origin
    settings = Settings(**values)
    followers = {name: getattr(settings, leader) for name, leader in FOLLOWS.items() if name not in values}
    return Config(msgspec.structs.replace(settings, **followers), origins, warnings)


def find_setting(name: str) -> Setting:
    if name not in SETTINGS:
        raise SettingError(_unknown_setting(name), one_line(name))
    return SETTINGS[name]


def parse_setting(name: str, text: str, where: str = "") -> Any:
    """A value as typed on a command line or in a variable. Lists are separated by commas."""
    setting = find_setting(name)
    value: object = text
    if setting.plain_type is tuple:
        value = [item.strip() for item in text.split(",") if item.strip()]
    elif setting.plain_type is bool:
        value = SWITCH_WORDS.get(text.strip().lower(), text.strip().lower())
    return _checked(setting, value, where, strict=False)


def change_settings(paths: Paths, changes: Mapping[str, object]) -> None:
    """Write all of the changes to config.toml or none, keeping its comments. None restores a default."""
    import tomlkit

    for name, value in changes.items():
        _check_change(find_setting(name), value)
    lock = take_lock(paths.runtime / "config.lock", patience=5)
    if lock is None:
        raise SettingError(f"Another program is changing {paths.config}. Try again.")
    with lock:
        text = _read_file(paths.config)
        _parse_file(paths.config, text)
        document = tomlkit.parse(text.replace("\r\n", "\n"))
        for name, value in changes.items():
            if value is None:
                document.pop(name, None)
            else:
                document[name] = value
        changed = tomlkit.dumps(document)
        _parse_file(paths.config, changed)
        try:
            write_atomically(paths.config, changed.replace("\n", "\r\n" if "\r\n" in text else "\n").encode())
        except OSError as error:
            raise SettingError(f"Cannot write {paths.config}: {error.strerror}. Nothing was changed.") from None


def _check_change(setting: Setting, value: object) -> None:
    name = setting.name
    if "file" in setting.traits:
        raise SettingError(f"{name} can only be set by editing config.toml.", name)
    if value is not None:
        _checked(setting, value)
    if origin := _override(setting):
        cause = "a command-line flag" if origin == "flag" else setting.variable
        raise OverriddenSettingError(f"{name} is set by {cause}. Restart without it to change it here.", name)


def _override(setting: Setting) -> Origin | None:
    if "file" in setting.traits or not os.environ.get(setting.variable):
        return None
    return "flag" if setting.name in os.environ.get(FLAGS_VARIABLE, "").split(",") else "environment"


def _checked(setting: Setting, value: object, where: str = "", *, strict: bool = True) -> Any:
    try:
        checked = msgspec.convert(value, setting.type, strict=strict)
        msgspec.json.encode(checked)  # refuses lone surrogates, which no file could hold
    except ValueError as error:
        if setting.plain_type is dict:
            found = f": {error}. A name with a dot needs its quotes"
        else:
            found = "" if "secret" in setting.traits else f", not {one_line(ascii(value), 60)}"
            if strict and isinstance(value, str) and setting.plain_type in (int, float, bool):
                found += " in quotes"
        raise SettingError(f"{setting.name}{where} must be {setting.expects}{found}.", setting.name) from None
    return checked


def _read_file(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise SettingError(f"{path} is not UTF-8. Save it again as UTF-8.") from None
    except OSError as error:
        raise SettingError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None


def _parse_file(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        pasted = " It holds no-break spaces or curly quotes, which TOML does not take for plain ones."
        hint = pasted if set(text) & set("\xa0“”") else ""
        raise SettingError(f"{path} is not valid TOML: {error}.{hint} Correct that line.") from None


def _unknown_setting(name: str) -> str:
    import difflib

    nearest = difflib.get_close_matches(name.lower()[:64], SETTINGS, n=1)
    advice = f"Did you mean {nearest[0]}?" if nearest else "`agentloft config` lists them all."
    return f"There is no setting named {one_line(name, 60)!r}. {advice}"
