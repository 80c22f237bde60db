"""Where settings come from: flags, then AGENTLOFT_<NAME>, then config.toml, then defaults.

While a privacy setting cannot be read, or may be misspelt, nothing is sent to the LAN or to a hub.
"""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from agentloft.core.errors import OverriddenSettingError, SettingError
from agentloft.core.files import write_atomically
from agentloft.core.model import Shape
from agentloft.core.setting_names import may_concern_privacy, no_such_setting, setting_name
from agentloft.core.settings import FOLLOWS, SETTINGS, Setting, Settings
from agentloft.core.system.locks import take_lock
from agentloft.core.system.paths import Paths
from agentloft.core.text import one_line

Origin = Literal["flag", "environment", "file", "default"]

# Flags travel to child processes as variables; this one remembers which of them were flags.
FLAGS_VARIABLE = "AGENTLOFT_SET_BY_FLAG"
VARIABLE_PREFIX = "AGENTLOFT_"
# Seconds between looks at config.toml, by whatever runs for long.
CONFIG_INTERVAL = 1.0
HIDDEN_SECRET = "********"
NOTHING_IS_SENT = "Until it is corrected, nothing is sent to the LAN or to a hub."
_VARIABLES = {FLAGS_VARIABLE, *(setting.variable for setting in SETTINGS.values())}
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
    # An unknown name is reported but stops no service: it may be a later version's setting.
    warnings: list[str]
    # The first of the warnings, if it may be about a privacy setting. `settings` are then the strictest.
    privacy_doubt: str | None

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
    warnings: list[str] = []
    doubts = list(_doubtful_variables())
    for typed, value in _parse_file(paths.config, _read_file(paths.config)).items():
        if (name := setting_name(typed)) is None:
            warning = f"{paths.config}: {no_such_setting(typed)}"
            (doubts if may_concern_privacy(typed, value) else warnings).append(warning)
        elif name in values:
            raise SettingError(f"{paths.config} sets {name} twice, in two spellings. Delete one line.", name)
        else:
            values[name], origins[name] = _checked(SETTINGS[name], value, f" in {paths.config}"), "file"
    for name, setting in SETTINGS.items():
        if origin := _override(setting):
            values[name] = parse_setting(name, os.environ[setting.variable], f" (from {setting.variable})")
            origins[name] = origin
    settings = Settings(**values)
    followers = {name: getattr(settings, leader) for name, leader in FOLLOWS.items() if name not in values}
    settings = msgspec.structs.replace(settings, **followers)
    doubts = [f"{doubt} {NOTHING_IS_SENT}" for doubt in doubts]
    return Config(strictest(settings) if doubts else settings, origins, doubts + warnings, next(iter(doubts), None))


def settings_for_sending(paths: Paths) -> Settings:
    """The settings as they are now. Raises while any of them that limits what is sent is in doubt."""
    config = load_config(paths)
    if config.privacy_doubt:
        raise SettingError(config.privacy_doubt)
    return config.settings


def strictest(settings: Settings) -> Settings:
    return msgspec.structs.replace(settings, broadcast_enabled=False, share_details=False)


def find_setting(typed: str) -> Setting:
    if (name := setting_name(typed)) is None:
        raise SettingError(no_such_setting(typed), one_line(typed))
    return SETTINGS[name]


def parse_setting(name: str, text: str, where: str = "") -> Any:
    """A value as typed on a command line or in a variable. Lists are separated by commas."""
    setting = find_setting(name)
    value: object = text
    if setting.plain_type is tuple:
        # Also as config.toml has it: ["one", "two"]. But [::1] is an address.
        listed = re.fullmatch(r"\s*\[([^][]*)\]\s*", text) if ":" not in text else None
        items = [item.strip() for item in (listed[1] if listed else text).replace("，", ",").split(",")]
        value = list(filter(None, (item.strip("\"'") if listed else item for item in items)))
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
        for typed, value in changes.items():
            name = find_setting(typed).name
            for spelling in [key for key in document if setting_name(key) == name and (value is None or key != name)]:
                del document[spelling]
            if value is not None:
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


def _doubtful_variables() -> Iterator[str]:
    for variable in sorted(os.environ):
        if variable.upper().startswith(VARIABLE_PREFIX) and os.environ[variable]:
            name = variable[len(VARIABLE_PREFIX) :].lower()
            if variable not in _VARIABLES and may_concern_privacy(name):
                yield f"The variable {one_line(variable, 60)} sets nothing. `agentloft config` lists the settings."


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
        # Behind a link that leads nowhere there were settings, and the defaults would share more than they did.
        if link := next((each for each in (path, *path.parents) if each.is_symlink() and not each.exists()), None):
            raise SettingError(
                f"{link} is a link to {link.readlink()}, which does not exist. Correct the link, or delete it."
            ) from None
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
