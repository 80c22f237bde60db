"""`agentloft ledger`: looking after the ledger."""

import contextlib
import time
from pathlib import Path
from typing import Annotated, cast

import typer

from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.core.config import load_config
from agentloft.core.errors import InputError
from agentloft.core.system.paths import Paths
from agentloft.core.text import counted, printable
from agentloft.ledger.automatic_backups import end_lost_ledger_notice
from agentloft.ledger.backups import back_up_postgres, open_backup, restore
from agentloft.ledger.database import SqliteDatabase
from agentloft.ledger.summaries import is_hub

command = typer.Typer(
    no_args_is_help=True, help="Back up and restore the ledger, which remembers calls after their logs are gone."
)


@command.command()
def backup(
    name: Annotated[str, typer.Argument(metavar="PATH", help="A new file, or a folder to put a dated one in.")],
) -> None:
    """Write a consistent copy of the ledger, even while it is in use. With database_url, it is of PostgreSQL."""
    target = Path(name)
    if target.is_dir() or name.endswith("/"):
        target /= time.strftime("agentloft-%Y%m%d-%H%M%S.sqlite")
    if target.exists() or target.is_symlink():
        raise InputError(f"{target} exists, and was left as it is. Name a new file, or a folder.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}. Make it first.")
    if url := load_config(Paths.from_environment()).settings.database_url:
        back_up_postgres(url, target)
    else:
        with fresh_ledger() as ledger:
            cast(SqliteDatabase, ledger.database).copy_to(target.absolute())
    print(printable(f"Wrote {target}."))


@command.command("restore")
def restore_(source: Annotated[Path, typer.Argument(metavar="PATH", help="A backup, or a copy of a ledger.")]) -> None:
    """Put a backup in the ledger's place, and keep the file that was there. Stop agentloft first."""
    paths = Paths.from_environment()
    if source.exists() and paths.ledger.exists() and source.samefile(paths.ledger):
        raise InputError(f"{source} is the ledger itself. Name a backup.")
    with contextlib.closing(open_backup(source)) as saved:
        if load_config(paths).settings.database_url and is_hub(saved):
            raise InputError("This hub's ledger is in PostgreSQL. Fill it with `agentloft push --from PATH`.")
        kept = restore(saved, paths.ledger)
        calls, budgets = (saved.value(f"SELECT count(*) FROM {table}") for table in ("calls", "budgets"))
    end_lost_ledger_notice(paths.ledger)
    print(printable(f"Restored {counted(calls, 'call')} and {counted(budgets, 'budget')} from {source}."))
    print("Newer calls are read again from the logs that still exist.")
    if kept:
        print(printable(f"The file that it replaced is kept as {kept}."))
