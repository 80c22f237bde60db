"""Where settings come from: flags, then AGENTLOFT_<NAME>, then config.toml, then defaults.

While a privacy setting cannot be read, or may be misspelt, nothing is sent to the LAN or to a hub.
"""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import msgspec

from agentloft.core.client_table import checked_clients, move_client, with_client, write_clients
from agentloft.core.config_file import edited_file, key_of, parse_file, read_file, value_of
from agentloft.core.errors import OverriddenSettingError, SettingError
from agentloft.core.host_name import host_name
from agentloft.core.model import Shape
from agentloft.core.overrides import FLAGS_VARIABLE, override_of, overrider
from agentloft.core.setting_names import may_concern_privacy, no_such_setting, setting_name
from agentloft.core.setting_values import as_meant, checked, from_text
from agentloft.core.settings import FOLLOWS, SETTINGS, RemoteEntry, Setting, Settings
from agentloft.core.stray_lines import misplaced_in, refuse_stray_lines
from agentloft.core.system.paths import Paths
from agentloft.core.text import one_line
from agentloft.core.user_messages import Message, message, sentences

Origin = Literal["flag", "environment", "file", "default"]

VARIABLE_PREFIX = "AGENTLOFT_"
# Seconds between the broker's looks at config.toml. It tells the other services of a change.
CONFIG_INTERVAL = 2.0
HIDDEN_SECRET = "********"
NOTHING_IS_SENT = message("config.nothingSent", "Until it is corrected, nothing is sent to the LAN or to a hub.")
LAST_GOOD_KEPT = message("config.lastGoodKept", "Otherwise the last good settings stay in use.")
_VARIABLES = {FLAGS_VARIABLE, "AGENTLOFT_HOME", *(setting.variable for setting in SETTINGS.values())}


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


class Config(msgspec.Struct, frozen=True):
    settings: Settings
    origins: dict[str, Origin]
    # An unknown name is reported but stops no service: it may be a later version's setting.
    warnings: list[Message]
    # The first of the warnings, if it may be about a privacy setting. `settings` are then the strictest.
    privacy_doubt: Message | None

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
    warnings: list[Message] = []
    doubts = list(_doubtful_variables())
    for typed, value in parse_file(paths.config, read_file(paths.config)).items():
        if (name := setting_name(typed)) is None:
            warning = message("config.inFile", "{path}: {problem}", path=paths.config, problem=no_such_setting(typed))
            (doubts if may_concern_privacy(typed, value) else warnings).append(
                sentences(warning, misplaced_in(paths.config, typed, value))
            )
        elif name in values:
            raise SettingError(
                message(
                    "config.twice",
                    "{path} sets {name} twice, in two spellings. Delete one line.",
                    path=paths.config,
                    name=name,
                ),
                name,
            )
        else:
            refuse_stray_lines(paths.config, name, value)
            values[name], origins[name] = (
                checked(
                    SETTINGS[name], value, message("setting.inFile", "{name} in {path}", name=name, path=paths.config)
                ),
                "file",
            )
    for name, setting in SETTINGS.items():
        if origin := override_of(setting):
            named = message("setting.fromVariable", "{name} (from {variable})", name=name, variable=setting.variable)
            values[name] = parse_setting(name, os.environ[setting.variable], named)
            origins[name] = origin
    if "machine_name" not in values:
        values["machine_name"] = host_name(paths)
    settings = Settings(**values)
    followers = {name: getattr(settings, leader) for name, leader in FOLLOWS.items() if name not in values}
    settings = msgspec.structs.replace(settings, **followers)
    doubts = [sentences(doubt, NOTHING_IS_SENT) for doubt in doubts]
    return Config(strictest(settings) if doubts else settings, origins, doubts + warnings, next(iter(doubts), None))


def settings_for_sending(paths: Paths) -> Settings:
    """The settings as they are now. Raises while any of them that limits what is sent is in doubt."""
    config = load_config(paths)
    if config.privacy_doubt:
        raise SettingError(config.privacy_doubt)
    return config.settings


def strictest(settings: Settings) -> Settings:
    return msgspec.structs.replace(settings, broadcast_enabled=False, share_details=False, notify_details=False)


def find_setting(typed: str) -> Setting:
    if (name := setting_name(typed)) is None:
        raise SettingError(no_such_setting(typed), one_line(typed))
    return SETTINGS[name]


def parse_setting(name: str, text: str, named: Message | None = None) -> Any:
    """A value as typed on a command line or in a variable. Lists are separated by commas."""
    setting = find_setting(name)
    return checked(setting, from_text(setting, text), named, strict=False)


def change_settings(paths: Paths, changes: Mapping[str, object]) -> None:
    """Write all of the changes to config.toml or none, keeping its comments. None restores a default."""
    for name, value in changes.items():
        _check_change(find_setting(name), value)
    with edited_file(paths) as document:
        _check_listening(paths, document.unwrap(), changes)
        clients = None
        for typed, value in changes.items():
            name = find_setting(typed).name
            if name == "clients" and value is not None:
                clients = checked(SETTINGS[name], value)
                continue
            for spelling in [key for key in document if setting_name(key) == name and (value is None or key != name)]:
                del document[spelling]
            if value is not None:
                document[name] = msgspec.to_builtins(as_meant(SETTINGS[name], value))
        if clients is not None:  # last, since its heading may be new
            write_clients(document, clients)


def change_client(
    paths: Paths, name: str, entries: Sequence[str] | None, former_name: str | None = None, before: str | None = None
) -> None:
    """Set a client's entries, and rename it if it has a `former_name`. None removes it. The others stay as they are."""
    _check_change(SETTINGS["clients"], None)
    with edited_file(paths) as document:
        clients = checked(SETTINGS["clients"], value_of(document, "clients"))
        changed = with_client(clients, name, entries, former_name)
        write_clients(document, checked_clients(changed), renamed=(former_name, name.strip()))
        if before:
            move_client(document, name.strip(), before)


def change_remote(paths: Paths, name: str, entry: RemoteEntry | None) -> None:
    """None removes it."""
    with edited_file(paths, private=bool(entry and entry.token)) as document:
        key = key_of(document, "remotes")
        if entry:
            table = {"url": entry.url, **({"token": entry.token} if entry.token else {})}
            # Amid keys like `remotes.box.url`, tomlkit would begin a table that takes in the settings after it.
            if key in document and not any(each and each.key == key and each.is_dotted() for each, _ in document.body):
                document[key][name] = table
            else:
                document[key] = {**(document.pop(key).unwrap() if key in document else {}), name: table}
        elif name in document.get(key, ()):
            del document[key][name]


def _check_change(setting: Setting, value: object) -> None:
    name = setting.name
    if name == "prices":
        raise SettingError(
            message("setting.pricesOnly", "Set prices with `agentloft prices set`, or by editing config.toml."), name
        )
    if "file" in setting.traits:
        raise SettingError(
            message("setting.fileOnly", "{name} can only be set by editing config.toml.", name=name), name
        )
    if value is not None:
        checked(setting, value)
    if override_of(setting):
        raise OverriddenSettingError(
            message(
                "setting.overridden",
                "{name} is set by {cause}. Restart without it to change it here.",
                name=name,
                cause=overrider(setting),
            ),
            name,
        )


def _check_listening(paths: Paths, in_file: Mapping[str, object], changes: Mapping[str, object]) -> None:
    """The file may hold other mistakes, which this change is not to wait for."""
    from agentloft.core.ports import LISTENING_SETTINGS, clash, refuse_unusable

    asked = {find_setting(typed).name: value for typed, value in changes.items()}
    if asked.keys().isdisjoint(LISTENING_SETTINGS):
        return
    written = {setting_name(typed): value for typed, value in in_file.items()}
    before, after = _listening(written), _listening(written | asked)
    changed = [name for name in LISTENING_SETTINGS if getattr(before, name) != getattr(after, name)]
    refuse_unusable(paths, after, changed)
    # The next start may be without the flags of this one.
    if {*changed} - {"udp_port"} and (fault := clash(_listening(written | asked, with_flags=False))):
        raise SettingError(fault.cause, changed[0])


def _listening(written: Mapping[Any, object], *, with_flags: bool = True) -> Settings:
    from agentloft.core.ports import LISTENING_SETTINGS

    values = {}
    for name in LISTENING_SETTINGS:
        setting = SETTINGS[name]
        with contextlib.suppress(SettingError):
            if (origin := override_of(setting)) and (with_flags or origin != "flag"):
                values[name] = parse_setting(name, os.environ[setting.variable])
            elif written.get(name) is not None:
                values[name] = checked(setting, written[name])
    return Settings(**values)


def _doubtful_variables() -> Iterator[Message]:
    for variable in sorted(os.environ):
        if variable.upper().startswith(VARIABLE_PREFIX) and os.environ[variable]:
            name = variable[len(VARIABLE_PREFIX) :].lower()
            if variable not in _VARIABLES and may_concern_privacy(name):
                yield message(
                    "config.unknownVariable",
                    "The variable {name} sets nothing. `agentloft config` lists the settings.",
                    name=one_line(variable, 60),
                )
