"""A line that is added at the end of config.toml falls into the last table, where a setting would do nothing."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentloft.core.client_table import may_be_setting
from agentloft.core.errors import SettingError
from agentloft.core.price_table import TIERS, rate_name
from agentloft.core.setting_names import is_like, may_concern_privacy, setting_name
from agentloft.core.settings import SETTINGS, RemoteEntry
from agentloft.core.text import one_line
from agentloft.core.user_messages import Message, message, sentences


def refuse_stray_lines(path: Path, setting: str, value: object) -> None:
    """Only keys are named, since any value may hold a token."""
    for name, inner in _lines(value) if setting == "clients" else ():
        if may_be_setting(name, inner) or (not isinstance(inner, str | list) and _is_setting(name)):
            advice = message("clients.orRename", "If it is a client, give it another name.")
            raise SettingError(sentences(_misplaced(path, setting, name), advice), setting)
    strays = list(_strays(setting, value))
    for heading, name in strays:
        if _is_setting(name):
            raise SettingError(_misplaced(path, heading, name), setting)
    for heading, name in strays:
        if heading.startswith("remotes."):
            raise SettingError(
                message(
                    "config.strayKey",
                    "{path} has {name} under [{table}], which takes only url and token. Correct or delete that line.",
                    path=path,
                    name=one_line(name, 60),
                    table=heading,
                ),
                setting,
            )


def misplaced_in(path: Path, unknown_table: str, value: object) -> Message | None:
    names = (name for name, _ in _lines(value) if setting_name(name))
    return next((_misplaced(path, one_line(unknown_table, 60), name) for name in names), None)


def _strays(setting: str, value: object) -> Iterator[tuple[str, str]]:
    """The keys that may not belong to their table, each with its heading."""
    for name, inner in _lines(value) if setting in ("folders", "remotes", "prices") else ():
        shown = one_line(name, 60)
        if setting == "folders" or not isinstance(inner, dict):
            yield setting, name
        elif setting == "remotes":
            yield from ((f"remotes.{shown}", key) for key in inner if key not in RemoteEntry.__struct_fields__)
        else:
            for key, rate in inner.items():
                if rate_name(key) == TIERS:
                    tiers = (tier for tier, each in _lines(rate) if setting_name(tier) or not _is_multiple(each))
                    yield from ((f'prices."{shown}".{TIERS}', tier) for tier in tiers)
                elif rate_name(key) is None and (setting_name(key) or not isinstance(rate, dict)):
                    yield f'prices."{shown}"', key


def _lines(table: object) -> list[tuple[str, Any]]:
    return list(table.items()) if isinstance(table, dict) else []


def _is_multiple(value: object) -> bool:
    return any(map(str.isdigit, str(value))) and not isinstance(value, list)


def _is_setting(name: str) -> bool:
    return bool(setting_name(name)) or may_concern_privacy(name) or is_like(name, SETTINGS)


def _misplaced(path: Path, heading: str, name: str) -> Message:
    return message(
        "config.misplaced",
        "{path} has {name} under [{table}], where it sets nothing. Move it above the first table.",
        path=path,
        name=one_line(name, 60),
        table=heading,
    )
