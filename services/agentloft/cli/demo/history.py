"""Two months of finished sessions, for the Cost and Sessions views."""

import random
from pathlib import Path
from typing import NamedTuple

from agentloft.cli.demo.imitations import FIRST, LARGE, MEDIUM, OTHERS, SECOND, THIRD, model_of
from agentloft.cli.demo.scheduler import PROJECTS_FOLDER
from agentloft.cli.demo.steps import ScriptedAgent, Step, edit, finish, prompt, use
from agentloft.core.clock import moment
from agentloft.sources.imitation import Imitation

# On any day, that is all of last month.
DAYS = 63
DAY, HOUR = 86400, 3600

# Each kind of agent, with its model's size and its share of the sessions.
SHARES: dict[tuple[type[Imitation], int], int] = {
    (FIRST, LARGE): 8,
    (FIRST, MEDIUM): 5,
    (SECOND, LARGE): 3,
    (SECOND, MEDIUM): 3,
    **{(kind, LARGE): 1 for kind in (THIRD, *OTHERS)},
}
PARTS = {
    "storefront": ("wishlist", "coupons", "shipping", "reviews", "inventory", "checkout", "recommendations"),
    "payments-api": ("invoices", "payouts", "disputes", "currencies", "receipts"),
    "docs-site": ("navigation", "redirects", "sitemap"),
    "data-pipeline": ("exports", "backfill", "scheduler"),
}
BRANCHES = ("main", "feature/{}", "fix/{}")
TASKS = ("Add tests for {}", "Fix the timeout in {}", "Add types to {}", "Simplify {}", "Log errors in {}")


class PastSession(NamedTuple):
    agent: Imitation
    title: str
    project: str
    ended_at: float


def write_history(home: Path, now: float) -> list[PastSession]:
    chance, sessions = random.Random(0), []
    for days_ago in range(DAYS):
        latest = now - days_ago * DAY - HOUR
        is_weekend = moment(latest).astimezone().weekday() >= 5
        for _ in range(chance.randint(1, 2) if is_weekend else chance.randint(4, 8)):
            sessions += [_write_session(home, latest - chance.uniform(0, 5 * HOUR), chance)]
    return sessions


def _write_session(home: Path, now: float, chance: random.Random) -> PastSession:
    [(kind, size)] = chance.choices(list(SHARES), list(SHARES.values()))
    project, part = chance.choice([(project, part) for project, parts in PARTS.items() for part in parts])
    title = chance.choice(TASKS).format(part)
    # Each part has one branch, so that a branch has several sessions.
    branch = BRANCHES[PARTS[project].index(part) % len(BRANCHES)].format(part)
    agent = kind(home, f"{PROJECTS_FOLDER}/{project}", model=model_of(kind, size), branch=branch, clock=lambda: now)
    scripted = ScriptedAgent(agent, chance.randint(60_000, 170_000), start=list, chance=chance)
    for seconds in scripted.run(_script(title, part, attempts=chance.randint(1, 5))):
        now += seconds
    agent.name(title)
    return PastSession(agent, title, project, now)


def _script(title: str, part: str, attempts: int) -> list[Step]:
    steps = [prompt(title), use("search", part, f"src/{part}.py\ntests/test_{part}.py")]
    for failing in reversed(range(attempts)):
        outcome = f"{failing} failed, {30 - failing} passed" if failing else "30 passed"
        steps += [
            use("read", f"src/{part}.py", f"def load_{part}(client):\n    return client.get('/{part}')"),
            edit(f"src/{part}.py", f"client.get('/{part}')", f"client.get('/{part}', timeout=5)"),
            use("run", f"pytest tests/test_{part}.py", outcome, failed=failing > 0),
        ]
    return [*steps, finish(f"Done. The change is in `src/{part}.py`, and its 30 tests pass.", 0)]
