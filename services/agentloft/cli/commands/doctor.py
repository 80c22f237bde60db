"""`agentloft doctor`: what is wrong on this machine, and how to fix it."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentloft.cli.output.terminal import print_json
from agentloft.core.system.paths import Paths
from agentloft.core.text import counted, one_line

if TYPE_CHECKING:
    from agentloft.cli.doctor.finding import Finding

COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}
MARGIN = 19


def command(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Check the set-up, and say how to fix what is wrong. Exits with 1 on a problem."""
    from agentloft.cli.doctor.checks import run_checks

    findings = []
    for finding in run_checks(Paths.from_environment()):
        findings.append(finding)
        if not as_json:
            _print(finding)
    problems = sum(finding.level == "problem" for finding in findings)
    if as_json:
        print_json({"findings": findings})
    else:
        print(f"\nFound {counted(problems, 'problem')}." if problems else "\nFound no problem.")
    raise typer.Exit(1 if problems else 0)


def _print(finding: "Finding") -> None:
    # Not a table, which would break the paths and commands that one wants to copy.
    level = typer.style(f"{finding.level:<9}", fg=COLOURS[finding.level])
    typer.echo(f"{level}{finding.check:<10}{one_line(finding.text, 1000)}")
    if finding.fix:
        typer.echo(f"{'→ ':>{MARGIN}}{one_line(finding.fix, 1000)}")
