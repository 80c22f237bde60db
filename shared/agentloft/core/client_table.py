"""The table `[clients]`: which names and entries it takes, and writing it so that its comments stay."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from agentloft.core.config_file import key_of, value_of
from agentloft.core.errors import SettingError
from agentloft.core.patterns import lazy_pattern
from agentloft.core.setting_names import PRIVACY_SETTINGS, is_like, setting_name
from agentloft.core.settings import SETTINGS, ClientName, FolderPath
from agentloft.core.text import caseless, one_line
from agentloft.core.user_messages import message

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

Clients = Mapping[str, Sequence[str]]

# A name with a capital must be this like a privacy setting's to be taken for it. "Team Sky" is not `team_key`.
NEAR_IDENTITY = 0.9
_PRIVACY_GUESS = lazy_pattern(
    r"((no|disable)[-_]?)?(hid(e|den)|private|privacy|excluded?|ignored?|broadcast|share|sharing)([-_]?projects?)?"
)


def may_be_setting(name: str, value: object) -> bool:
    """Whether a line below `[clients]` was meant as a setting. `Port = ["docks"]` and `Host = "inn"` were not."""
    known, is_plain = setting_name(name), name.islower() or "_" in name
    if (
        is_like(name, PRIVACY_SETTINGS, NEAR_IDENTITY)
        or _PRIVACY_GUESS.fullmatch(name)
        or ("_" in name and is_like(name, SETTINGS))
        or (is_plain and is_like(name, PRIVACY_SETTINGS))
    ):
        return True
    if known is None:
        return False
    kind = SETTINGS[known].plain_type
    if isinstance(value, list):
        return kind is tuple
    if not isinstance(value, str) or re.fullmatch(r"[\d.:]+|localhost|true|false|yes|no|on|off", value.lower()):
        return True
    return kind in (str, tuple) and (is_plain or "_" in known)


def checked_clients(table: Mapping[str, object]) -> dict[str, list[str]]:
    """A lone string stands for one entry."""
    clients: dict[str, list[str]] = {}
    for name, value in table.items():
        shown = one_line(name, 100)
        if not (name.strip() and _is(name, ClientName)):
            raise SettingError(message("clients.name", "A client needs a name of 1 to 100 characters."), "name")
        if may_be_setting(name, value):
            raise SettingError(
                message(
                    "clients.likeSetting",
                    "{name} would be taken for a setting. Give the client another name, such as {name} Ltd.",
                    name=shown,
                ),
                "name",
            )
        if (twin := client_called(clients, name)) is not None:
            raise SettingError(
                message(
                    "clients.twice",
                    "{other!r} and {name!r} would be one client, since letter case does not count. Keep one of them.",
                    name=shown,
                    other=one_line(twin, 100),
                ),
                "name",
            )
        entries: Any = [value] if isinstance(value, str) else value
        if not _is(entries, list[FolderPath]):
            raise SettingError(
                message(
                    "clients.entries",
                    '{name} needs a list like ["acme-*", "~/code/acme"]. A name with a dot needs its quotes.',
                    name=shown,
                ),
                "entries",
            )
        clients[name] = list(entries)
    return clients


def client_called(names: Iterable[str], typed: str) -> str | None:
    return next((name for name in names if caseless(name) == caseless(typed)), None)


def find_client(names: Iterable[str], typed: str) -> str:
    if (name := client_called(names, typed)) is None:
        raise SettingError(
            message("clients.unknown", "There is no client {name!r}.", name=one_line(typed, 100)), "name"
        )
    return name


def with_client(clients: Clients, name: str, entries: Sequence[str] | None, former_name: str | None) -> Clients:
    """Without `former_name` it is a new client. Without `entries` it is removed."""
    name = name.strip()
    old = find_client(clients, former_name or name) if former_name or entries is None else None
    others = {each: theirs for each, theirs in clients.items() if each != old}
    if entries is None:
        return others
    if (twin := client_called(others, name)) is not None:
        raise SettingError(message("clients.taken", "There is already a client {name!r}.", name=twin), "name")
    own = {caseless(entry): entry.strip() for entry in reversed(entries) if entry.strip()}
    had = {*map(caseless, clients[old])} if old else set()
    for other, theirs in others.items():
        for entry in sorted({*map(caseless, theirs)} & {*own} - had):
            raise SettingError(
                message(
                    "clients.shared",
                    "{entry} already belongs to {name}. Remove it there first.",
                    entry=one_line(own[entry], 100),
                    name=other,
                ),
                "entries",
            )
    return {**others, name: [entry for entry in dict.fromkeys(map(str.strip, entries)) if entry in own.values()]}


def write_clients(document: "TOMLDocument", clients: Clients, renamed: tuple[str | None, str] = (None, "")) -> None:
    """Only what differs is touched."""
    from agentloft.core.toml_tables import rename_key, write_table

    keys, before, (former, new) = [key_of(document, "clients")], value_of(document, "clients"), renamed
    old = client_called(before, former) if former else None
    wanted = {old if old and name == new else name: list(entries) for name, entries in clients.items()}
    if not isinstance(before, dict):
        del document[keys[0]]
        before = {}
    lone = {name: value for name, value in before.items() if [value] == wanted.get(name)}
    write_table(document, keys, before, wanted | lone)
    if old and old in wanted and old != new:
        rename_key(document, keys, old, new)


def move_client(document: "TOMLDocument", name: str, before: str) -> None:
    from agentloft.core.toml_tables import move_key

    move_key(document, [key_of(document, "clients")], name, before)


def _is(value: Any, kind: Any) -> bool:
    try:
        msgspec.json.encode(msgspec.convert(value, kind))
    except ValueError:
        return False
    return True
