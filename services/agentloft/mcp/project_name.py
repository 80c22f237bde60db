"""The name that the cost API has for the caller's project, which depends on the machine's other projects."""

import asyncio
import contextlib
from typing import NamedTuple

from .api import CostApi
from .caller import Caller
from .connection import CannotAnswerError
from .project import possible_names

LEDGER_PATIENCE = 1.5
# What the API says in place of a name.
NO_NAMES = "(hidden)", "unknown"


class ProjectName(NamedTuple):
    name: str | None
    # True if the API knows that name only as part of other projects' names.
    is_of_others: bool = False


async def project_name(api: CostApi, caller: Caller) -> ProjectName:
    """No folder is sent: a hub hears only the plain name, or one that it has told us."""
    if caller.folder is None:
        return ProjectName(caller.project)
    if ask_ledger := api.connection.own_project:
        with contextlib.suppress(TimeoutError):
            if name := await asyncio.wait_for(asyncio.to_thread(ask_ledger, str(caller.folder)), LEDGER_PATIENCE):
                return ProjectName(name)
    ours = possible_names(caller.folder)
    # An API that cannot say is asked by the plain name, and that answer names the fault.
    with contextlib.suppress(CannotAnswerError, KeyError, TypeError):
        if caller.session and len(names := await _projects(api, session=caller.session)) == 1:
            return ProjectName(names[0])
        names = await _projects(api, agentId=api.connection.agent_id.partition("/")[0])
        if known := [name for name in ours if name in names]:
            return ProjectName(known[-1])
        return ProjectName(ours[0], any(name.endswith(f"/{ours[0]}") for name in names))
    return ProjectName(ours[0])


async def _projects(api: CostApi, **scope: str) -> list[str]:
    reply = await api.stats("report", {"by": "project", **scope})
    return [str(row["key"]) for row in reply["rows"] if row["key"] not in NO_NAMES]
