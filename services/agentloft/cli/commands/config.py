"""`agentloft config`: the settings, and where each comes from."""

import json
from collections.abc import Sequence
from typing import Annotated

import typer

from agentloft.cli.output.tables import print_table
from agentloft.cli.output.terminal import print_json, warn
from agentloft.core.config import SettingView, change_settings, find_setting, load_config, parse_setting
from agentloft.core.errors import InputError
from agentloft.core.settings import SETTINGS
from agentloft.core.system.paths import Paths
from agentloft.core.text import printable

Name = Annotated[str, typer.Argument(help="A setting's name.", autocompletion=lambda: list(SETTINGS))]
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
    view = _views()[find_setting(name).name]
    if as_json:
        print_json(_described(view))
    else:
        print(printable(_typed(view.value)))


# A value may begin with a dash.
@command.command("set", context_settings={"ignore_unknown_options": True})
def set_(
    name: Name,
    value: Annotated[str | None, typer.Argument(help="Commas separate a list. Leave a secret out to be asked.")] = None,
) -> None:
    """Write a setting to config.toml. Running services pick it up."""
    setting = find_setting(name)
    if value is None and "secret" not in setting.traits:
        raise InputError(f"Give {name} a value: {setting.expects}.")
    text = typer.prompt(name, hide_input=True, err=True) if value is None else value
    parsed = text if "file" in setting.traits else parse_setting(name, text)
    _change(setting.name, parsed)
    if setting.name == "hidden_projects" and parsed:
        _check_hidden_projects(parsed)


@command.command()
def unset(name: Name) -> None:
    """Restore a setting's default."""
    _change(find_setting(name).name, None)


@command.command()
def path() -> None:
    """Print where config.toml is."""
    print(Paths.from_environment().config)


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
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
