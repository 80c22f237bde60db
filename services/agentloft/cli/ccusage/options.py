"""The five commands' flags. Typer cannot inherit parameters, so each command takes a dataclass of them."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import typer

from agentloft.cli.report_options import AsJson, Projects, Since, Sources, Until, Zone
from agentloft.core.errors import InputError
from agentloft.core.text import one_line

MOST_PERIODS = 10_000
# Prices are always offline, and tables always fit, have no colour, and write dates one way.
IDLE_FLAGS = "--offline", "-O", "--no-offline", "--compact", "--color", "--no-color", "--all", "--single-thread"


def refused(*names: str, instead: str) -> Any:
    def refuse(value: object) -> None:
        if value not in (None, False):
            raise InputError(f"{names[0]} is not offered here. {instead}")

    return typer.Option(*names, hidden=True, callback=refuse)


def choice_meant(typed: str, flag: str, choices: Sequence[str]) -> str:
    """In any letter case, whole or shortened."""
    if len(meant := [each for each in choices if each.startswith(typed.strip().lower())]) == 1:
        return meant[0]
    raise InputError(f"{flag} takes {' or '.join(meant or choices)}, not {one_line(typed, 60)!r}.")


def _check_mode(typed: str) -> None:
    if choice_meant(typed, "--mode", ("auto", "calculate", "display")) == "display":
        raise InputError("--mode display is not offered here. Leave it out: costs come from tokens and list prices.")


_CHECK = "`agentloft prices` shows the rates in use, and `agentloft doctor` checks the logs."


@dataclass
class ForeignFlags:
    """Those of ccusage that change nothing here, or that are refused with what to do instead."""

    idle: Annotated[bool, typer.Option(*IDLE_FLAGS, hidden=True)] = False
    locale: Annotated[str, typer.Option("--locale", "-l", hidden=True)] = ""
    mode: Annotated[str, typer.Option("--mode", "-m", hidden=True, callback=_check_mode)] = "auto"
    jq: Annotated[str | None, refused("--jq", "-q", instead="Add --json, and pipe the output to jq.")] = None
    config: Annotated[str | None, refused("--config", instead="Give its settings as flags.")] = None
    sections: Annotated[str | None, refused("--sections", instead="Run one command for each section.")] = None
    speed: Annotated[str | None, refused("--speed", instead="Leave it out: a call's tier is read from its log.")] = None
    debug: Annotated[bool, refused("--debug", "-d", instead=_CHECK)] = False
    debug_samples: Annotated[str | None, refused("--debug-samples", instead=_CHECK)] = None
    project_aliases: Annotated[
        str | None,
        refused("--project-aliases", instead="Name them under [clients], and run `agentloft usage --by client`."),
    ] = None


@dataclass
class Options(ForeignFlags):
    since: Since = ""
    until: Until = ""
    timezone: Zone = ""
    source: Sources = None
    project: Projects = None
    account: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this account. Repeatable.")] = None
    order: Annotated[str, typer.Option("--order", "-o", metavar="asc|desc", help="By time.")] = "asc"
    breakdown: Annotated[bool, typer.Option("--breakdown", "-b", help="Show each model under its row.")] = False
    as_json: AsJson = False
    no_cost: Annotated[bool, typer.Option("--no-cost", help="Leave costs out of the JSON.")] = False

    def __post_init__(self) -> None:
        self.is_descending = choice_meant(self.order, "--order", ("ascending", "descending")) == "descending"
        if self.no_cost and not self.as_json:
            raise InputError("A table always shows costs. Add --json to --no-cost.")


@dataclass
class PeriodOptions(Options):
    instances: Annotated[bool, typer.Option("--instances", "-i", help="Show each project apart.")] = False
    by_agent: Annotated[bool, typer.Option("--by-agent", help="Show each source apart.")] = False
    last: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MOST_PERIODS, help="Only the latest N periods. 1 is the present one."),
    ] = None


T = TypeVar("T", bound=Options)


def takes(kind: type[T]) -> Callable[[Callable[[T], None]], Callable[..., None]]:
    """Make a command that has a flag for each field."""

    def decorate(run: Callable[[T], None]) -> Callable[..., None]:
        def command(**given: Any) -> None:
            run(kind(**given))

        command.__doc__, command.__signature__ = run.__doc__, inspect.signature(kind)  # type: ignore[attr-defined]
        return command

    return decorate
