"""`agentloft push`: send this machine's calls to the team's hub, once."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.output.terminal import warn
from agentloft.core.config import settings_for_sending
from agentloft.core.errors import ConflictError, ForbiddenError, NotFoundError
from agentloft.core.spending import BudgetStatus
from agentloft.core.system.paths import Paths, typed_path
from agentloft.core.text import counted
from agentloft.cost_api.shapes import Budgets
from agentloft.cost_api.team.push_client import own_outbox, push_all
from agentloft.cost_api.team.upstream import Upstream
from agentloft.ledger.backups import in_todays_format, open_backup
from agentloft.ledger.budget_projects import shown_names
from agentloft.ledger.database import Database
from agentloft.ledger.kept_budgets import kept_budgets
from agentloft.ledger.masks import Mask, mask_of
from agentloft.ledger.outbox import Outbox
from agentloft.ledger.revisions import latest_revision
from agentloft.ledger.summaries import is_hub


def command(
    backup: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Push a backup instead, to fill a new hub.")
    ] = None,
) -> None:
    """Catch up with the logs, and push what is new to the team's hub."""
    paths = Paths.from_environment()
    settings = settings_for_sending(paths)
    with Upstream(paths, settings) as hub:
        if backup is None:
            with fresh_ledger() as ledger, own_outbox(ledger) as outbox:
                _push(outbox, hub, paths)
            return
        with contextlib.closing(open_backup(typed_path(backup))) as saved, in_todays_format(saved) as database:
            _push(Outbox(database), hub, paths)
            # One machine's budget for everything would become the whole team's.
            if is_hub(database):
                _restore_budgets(database, hub, mask_of(database, None, settings.hidden_projects))


def _push(outbox: Outbox, hub: Upstream, paths: Paths) -> None:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Pushing", total=latest_revision(outbox.database))
        count = push_all(outbox, hub, paths, lambda revision: bar.update(task, completed=revision))
    if count.fresh_starts:
        print("The hub lacked calls that had been pushed before, so they were sent again.")
    if count.sent:
        known = f" It already had {count.sent - count.recorded:,} of them." if count.recorded < count.sent else ""
        print(f"Pushed {counted(count.sent, 'call')} to {hub.url}.{known}")
    if count.withdrawn:
        print(f"Withdrew {counted(count.withdrawn, 'call')} from {hub.url}.")
    if not (count.sent or count.withdrawn):
        print(f"The hub at {hub.url} is up to date.")


def _restore_budgets(database: Database, hub: Upstream, mask: Mask) -> None:
    """Those that the hub already has are newer, and stay."""
    present = {(each.period, each.agent_id, each.project) for each in hub.get("/api/budgets", Budgets).budgets}
    restored = 0
    for _, budget, _, projects, _ in kept_budgets(database):
        if len(projects.names) > 1 or projects.is_parent_folder(database):
            place = projects.folder or budget.project
            warn(f"Left out the budget of {place}. A new hub knows no folders: set one for each project.")
        elif shown_names(projects.names, projects.folder, mask) not in ([], [budget.project]):
            warn(f"Left out the budget of the hidden project {budget.project}. Set it on the new hub itself.")
        elif (budget.period, budget.agent_id, budget.project) not in present:
            try:
                hub.ask("PUT", "/api/budgets", BudgetStatus, budget, [("replace", "false")])
                restored += 1
            except ConflictError:  # the hub has it under another spelling
                continue
            except ForbiddenError:
                raise ForbiddenError(
                    "The calls are pushed, but a member's token cannot restore budgets. Run this again with"
                    " AGENTLOFT_UPSTREAM_TOKEN set to the hub's api-token."
                ) from None
            except NotFoundError:
                warn(f"Left out the budget of {budget.agent_id}, which the hub does not know. Run this again later.")
    if restored:
        print(f"Restored {counted(restored, 'budget')}.")
