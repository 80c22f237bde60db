"""A budget as people type it, in a command, the page's form or a request."""

import re

from agentloft.core.errors import InputError
from agentloft.core.spending import Budget, BudgetPeriod
from agentloft.core.text import encodable, one_line
from agentloft.core.typed_amounts import parse_dollars
from agentloft.core.user_messages import message

_PERIODS: dict[BudgetPeriod, str] = {
    "day": "d|days?|daily|today",
    "week": "w|wk|weeks?|weekly",
    "month": "m|mo|months?|monthly",
    "session": "sessions?",
}


def parse_budget(period: str, limit: float | str, agent_id: str | None, project: str | None) -> Budget:
    agent_id, project = (encodable(each or "").strip() or None for each in (agent_id, project))
    return Budget(_period(period), parse_limit(limit), agent_id, project)


def parse_limit(limit: float | str) -> float:
    return parse_dollars(limit) if isinstance(limit, str) else limit


def _period(typed: str) -> BudgetPeriod:
    for period, words in _PERIODS.items():
        if re.fullmatch(rf"((per|a|each|every|this)[ -]|/|1 ?)?({words})", typed.strip().lower()):
            return period
    raise InputError(
        message(
            "budget.badPeriod",
            "{value!r} is not a budget's period. Use day, week, month or session.",
            value=one_line(typed, 60),
        )
    )
