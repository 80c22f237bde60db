"""`agentloft ledger`: looking after the ledger."""

import time
from pathlib import Path
from typing import Annotated, cast

import typer

from agentloft.cli.fresh_ledger import fresh_ledger
from agentloft.core.config import load_config
from agentloft.core.errors import InputError
from agentloft.core.paths import Paths
from agentloft.core.text import printable
from agentloft.ledger.backups import back_up_postgres
from agentloft.ledger.database import SqliteDatabase

command = typer.Typer(no_args_is_help=True, help="Back up the ledger, which remembers calls after their logs are gone.")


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
