"""The entry point. Only the command that was asked for is imported, which keeps each one quick to start."""

import atexit
import contextlib
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from agentloft.core.commands import as_typed, program
from agentloft.core.errors import AgentloftError, InputError
from agentloft.mcp.telemetry import ignore_telemetry_variables

if TYPE_CHECKING:
    import typer

CCUSAGE_COMMANDS = "daily", "weekly", "monthly", "session", "blocks"
# By help panel. Each is a module in `commands/` whose `command` is a function, or a Typer app with subcommands.
COMMANDS = {
    "Run": ("up", "open", "pair", "demo", "run", "service"),
    "Agents": ("agents", "answer", "waits", "sessions", "search", "tail", "export", "peers", "remote", "notify"),
    "Cost": ("usage", "budget", "prices", "statusline", "push", "ledger"),
    "Cost, with ccusage's flags and JSON": CCUSAGE_COMMANDS,
    "MCP": ("mcp", "install", "uninstall"),
    "Look inside": ("status", "config", "doctor", "debug", "bus"),
}


def build_app(only: str | None = None) -> "typer.Typer":
    import typer

    def show_version(wanted: bool) -> None:
        if wanted:
            from agentloft.core.installation import version

            print(f"agentloft {version()}")
            raise typer.Exit

    def root(
        _version: Annotated[
            bool, typer.Option("--version", help="Show the version and exit.", is_eager=True, callback=show_version)
        ] = False,
    ) -> None:
        """See every coding agent on your machines: which one needs you, what each is doing, what it costs."""

    app = typer.Typer(
        callback=root,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        add_completion=only is None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for panel, names in COMMANDS.items():
        for name in names:
            if only in (None, name):
                command = importlib.import_module(f"agentloft.cli.commands.{name}").command
                if isinstance(command, typer.Typer):
                    app.add_typer(command, name=name, rich_help_panel=panel)
                else:
                    app.command(name, rich_help_panel=panel)(command)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal takes UTF-8
    # Or the interpreter, as it ends, goes through every object several times.
    atexit.register(gc.freeze)
    try:
        try:
            _run(sys.argv[1:])
        finally:
            _flush()
    # Typer would see to these two in the same way.
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os._exit(1)
    except (AgentloftError, OSError) as error:
        from agentloft.core.text import printable

        print(printable(as_typed(_explained(error))), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def _run(words: list[str]) -> None:
    asked = next((name for names in COMMANDS.values() for name in names if words[:1] == [name]), None)
    if words == ["statusline"] or (words[:-1] == ["statusline", "--wrap"]):
        # It runs after every response, so it does without the time that Typer takes to load.
        gc.disable()  # it ends in a moment, and reads no more than a few megabytes
        importlib.import_module("agentloft.cli.status_line").print_cost_line(*words[2:])
        _end_abruptly()
    elif words in (["usage"], ["usage", "--json"]):
        _print_plain_report(as_json=bool(words[1:]))
        _end_abruptly()
    elif words[:-1] == ["hook"]:
        importlib.import_module("agentloft.cli.hook").run_hook(words[1])
    elif words in (["up"], ["up", "--no-browser"]):
        # It stays all day, so it does without the memory that Typer takes.
        ignore_telemetry_variables()
        importlib.import_module("agentloft.cli.launch.start").start_services(browser=not words[1:])
    elif not asked and words[1:] and words[1] in CCUSAGE_COMMANDS and _is_source(words[0]):
        raise InputError(f"To report on one agent, run `agentloft {words[1]} --source {words[0]}`.")
    else:
        ignore_telemetry_variables()
        with _lasting_imports():
            if asked in ("usage", *CCUSAGE_COMMANDS) and {"-h", "--help"}.isdisjoint(words):
                _begin_report()
            app = build_app(asked)
        arguments = _as_ccusage_reads(words) if asked in CCUSAGE_COMMANDS else None
        # A shell's completion is set up for the plain name.
        app(arguments, prog_name=program() if asked else "agentloft")


def _flush() -> None:
    """Here, where a closed pipe or a full disk is caught."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the interpreter would try again, and complain
        raise


def _end_abruptly() -> None:
    """Once all is written, the interpreter need not take every module apart."""
    _flush()
    atexit.register(os._exit, 0)


def _print_plain_report(*, as_json: bool) -> None:
    """The commonest report. Typer would add a quarter to its time."""
    with _lasting_imports():
        # Where it can, msgspec loads `typing_extensions`, and with that `inspect`. None of our types needs them.
        with _hidden("typing_extensions"):
            importlib.import_module("msgspec")
        _begin_report()
        from agentloft.cli.usage import Layout, report_here
        from agentloft.core.spending import Filters
    report_here(Filters(), Layout(as_json=as_json))


def _begin_report() -> None:
    importlib.import_module("agentloft.cli.clients.head_start").begin()


@contextlib.contextmanager
def _hidden(module: str) -> Iterator[None]:
    modules: dict[str, Any] = sys.modules
    modules.setdefault(module, None)
    yield
    if modules[module] is None:
        del modules[module]


@contextlib.contextmanager
def _lasting_imports() -> Iterator[None]:
    """What is imported stays to the end, so the garbage collector need never look at it."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def _as_ccusage_reads(arguments: list[str]) -> list[str]:
    """Typer would take the `=` of `-s=20260601` for a part of the value."""
    return [part for each in arguments for part in (each.split("=", 1) if re.match(r"-[a-z]=", each) else [each])]


def _is_source(word: str) -> bool:
    from agentloft.sources.registry import SOURCE_TYPES

    return any(each.name == word for each in SOURCE_TYPES)


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        where = f"Cannot use {os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
        return f"{where}{error.strerror}. Check the permissions, and that the disk has room."
    return str(error)
