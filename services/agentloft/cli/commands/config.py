"""`agentloft config`: the settings, and where each comes from."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from msgspec.structs import replace

from agentloft.cli.output.tables import print_table
from agentloft.cli.output.terminal import print_json, warn
from agentloft.core.client_table import client_called, find_client
from agentloft.core.config import SettingView, change_client, change_settings, find_setting, load_config, parse_setting
from agentloft.core.errors import InputError
from agentloft.core.setting_names import setting_name
from agentloft.core.setting_values import listed
from agentloft.core.settings import SETTINGS
from agentloft.core.system.paths import Paths, from_here
from agentloft.core.text import printable

Name = Annotated[str, typer.Argument(help="A setting's name, or clients.NAME.", autocompletion=lambda: list(SETTINGS))]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

command = typer.Typer()


@command.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: AsJson = False) -> None:
    """Show, get and set settings. Alone, it lists each with its origin."""
    if context.invoked_subcommand:
        return
    views = _views().values()
    if as_json:
        print_json({view.name: _described(view) for view in views})
    else:
        print_table(["Setting", "Value", "Origin"], [[view.name, _typed(view.value), view.origin] for view in views])


@command.command()
def get(name: Name, as_json: AsJson = False) -> None:
    """Print one setting's value; with --json, its origin too."""
    client = _client_in(name)
    view = _views()["clients" if client else find_setting(name).name]
    if client:
        view = replace(view, value=view.value[find_client(view.value, client)])
    if as_json:
        print_json(_described(view))
    else:
        print(printable(_typed(view.value)))


# A value may begin with a dash.
@command.command("set", context_settings={"ignore_unknown_options": True})
def set_(
    name: Name,
    value: Annotated[
        list[str] | None, typer.Argument(help="Commas separate a list. Leave a secret out to be asked.")
    ] = None,
) -> None:
    """Write a setting to config.toml. Running services pick it up."""
    words = value or []
    if setting_name(name) == "clients" and len(words) > 1:
        name = f"clients.{words.pop(0)}"
    if client := _client_in(name):
        _set_client(client, words)
        return
    setting = find_setting(name)
    if not words and "secret" not in setting.traits and "file" not in setting.traits:
        raise InputError(f"Give {name} a value: {setting.expects}.")
    if "file" in setting.traits:
        parsed: Any = words
    elif len(words) > 1 and setting.plain_type is not tuple:
        raise InputError(f"{name} takes one value. Put quotes around one that has spaces.")
    else:
        parsed = ",".join(words) if words else typer.prompt(name, hide_input=True, err=True)
        parsed = from_here(listed(parsed)) if setting.name == "hidden_projects" else parse_setting(name, parsed)
    _change(setting.name, parsed)
    if setting.name == "hidden_projects" and parsed:
        _check_hidden_projects(parsed)


@command.command()
def unset(name: Name) -> None:
    """Restore a setting's default, or remove a client."""
    if client := _client_in(name):
        change_client(Paths.from_environment(), client, None)
        print(printable(f"The client {client} is removed."))
    else:
        _change(find_setting(name).name, None)


@command.command()
def path() -> None:
    """Print where config.toml is."""
    print(Paths.from_environment().config)


def _client_in(name: str) -> str | None:
    """Of `clients.Acme`."""
    table, _, client = name.partition(".")
    return client.strip('"') if setting_name(table) == "clients" else None


def _set_client(name: str, words: list[str]) -> None:
    if not (entries := from_here(listed(",".join(words)))):
        raise InputError(
            "Give the client's projects or folders, as in `agentloft config set clients.Acme 'acme-*,~/acme'`."
        )
    paths = Paths.from_environment()
    known = client_called(load_config(paths).settings.clients, name)
    change_client(paths, known or name, entries, former_name=known)
    print(printable(f"The client {known or name} is saved: {', '.join(entries)}."))


def _change(name: str, value: object) -> None:
    paths = Paths.from_environment()
    change_settings(paths, {name: value})
    restart = " Restart agentloft to apply it." if "restart" in SETTINGS[name].traits else ""
    print(f"{name} is {'back to its default' if value is None else 'saved'}.{restart}")
    if "privacy" in SETTINGS[name].traits:
        from agentloft.cli.launch.running_settings import refuse_unfollowed

        config = load_config(paths)
        if config.privacy_doubt:
            warn(config.privacy_doubt)
        refuse_unfollowed(paths, config, [name])


def _check_hidden_projects(entries: Sequence[str]) -> None:
    """A name that matches nothing hides nothing, so it is corrected where its words match, and else pointed out."""
    from agentloft.cli.clients.ledger import fresh_ledger
    from agentloft.ledger.masks import explain_unmatched, unmatched

    with fresh_ledger() as ledger:
        names = list(entries)
        for entry in unmatched(ledger.database, entries):
            if len(unknown := unmatched(ledger.database, words := entry.split())) < len(words):
                # Unless every word is a project, the whole may yet be the name of one.
                words += [entry] * bool(unknown)
                names = [name for each in names for name in (words if each == entry else [each])]
                change_settings(ledger.paths, {"hidden_projects": names})
                warn(f"No project is named {entry!r}, so it was saved as {','.join(words)}. Commas separate names.")
            else:
                warn(explain_unmatched(entry))


def _views() -> dict[str, SettingView]:
    from agentloft.sources.registry import unknown_sources

    config = load_config(Paths.from_environment())
    for warning in *config.warnings, *unknown_sources(config.settings):
        warn(warning)
    return {view.name: view for view in config.views()}


def _described(view: SettingView) -> dict[str, object]:
    return {"value": view.value, "origin": view.origin, "description": view.description}


def _typed(value: object) -> str:
    """As `set` would take it."""
    if isinstance(value, list | tuple):
        return ",".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False).removesuffix(".0")
