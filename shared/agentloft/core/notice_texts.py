"""What a notice says. `notices.py` decides when there is one."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote

from agentloft.core.cost_text import cost_text, dollars
from agentloft.core.model import Agent, Shape
from agentloft.core.settings import NoticeKind
from agentloft.core.spending import LimitWindow, PlanLimits
from agentloft.core.text import one_line
from agentloft.core.topics import BudgetCrossed
from agentloft.core.user_messages import Message, message

ASKS = {
    "permission": message("notice.permission", "Needs approval"),
    "question": message("notice.question", "Has a question"),
    "plan": message("notice.plan", "Has a plan to approve"),
    "dialog": message("notice.dialog", "Needs you"),
}
# A path alone does not say what is to be done with it.
ASKS_TO = {
    "edit": message("notice.edit", "Needs approval to edit"),
    "read": message("notice.read", "Needs approval to read"),
}
UNCERTAIN = message("notice.uncertain", "Needs approval, probably for")
ENDINGS: dict[str, tuple[NoticeKind, Message]] = {
    "error": ("error", message("notice.error", "Failed")),
    "stopped": ("limit", message("notice.stopped", "Stopped by a limit")),
    "reset": ("limit", message("notice.reset", "Its limit has reset, and it can go on again")),
    "finished": ("finished", message("notice.finished", "Finished")),
}


class Origin(NamedTuple):
    """The machine that a notice is about, and this machine's page."""

    machine: str
    # Gives its address, which is read from a file and so only when there is a notice.
    page: Callable[[], str]
    # The sources' titles, by name.
    titles: Mapping[str, str] = {}
    is_peer: bool = False
    # By how many seconds its clock is ahead of ours, at most.
    clock_ahead: float = 0


class Notice(Shape, kw_only=True):
    """The title and message begin with words of ours, so that neither can be taken for an option."""

    kind: NoticeKind
    title: str
    message: str
    id: str
    project: str | None = None
    branch: str | None = None
    machine: str
    url: str
    # For the page: what tells this notice from any other, and its parts, to be translated.
    key: str
    name: str | None
    heading: Message
    detail: str | None = None


def of_agent(news: str, mark: str, agent: Agent, origin: Origin) -> Notice:
    kind, heading, detail = _request_words(agent) if news == "blocked" else _ending_words(news, agent)
    name = f"[{origin.machine}] {agent.label}" if origin.is_peer else agent.label
    place = ", ".join(
        filter(None, (agent.project, agent.branch, agent.account, None if origin.is_peer else origin.machine))
    )
    route = "sessions/" if kind == "finished" and not origin.is_peer else "list?need="
    return Notice(
        kind=kind,
        title=one_line(f"agentloft: {name} ({place})" if place else f"agentloft: {name}", 400),
        message=f"{heading}: {detail}" if detail else heading.text,
        id=agent.id,
        project=agent.project,
        branch=agent.branch,
        machine=origin.machine,
        url=f"{origin.page()}/#/{route}{quote(agent.id, safe='')}",
        key=f"{agent.id} {news} {mark}",
        name=name,
        heading=heading,
        detail=detail,
    )


def details_of(agent: Agent) -> str:
    """All that a notice of it in its present status can quote."""
    reply = agent.last_message if agent.status == "waiting" else None
    return " ".join(filter(None, (agent.detail, reply, agent.request.subagent if agent.request else None)))


def of_window(limits: PlanLimits, window: LimitWindow, origin: Origin) -> Notice:
    length = (
        message("notice.days", "{count}-day", count=f"{window.minutes / 1440:.3g}")
        if window.minutes >= 1440
        else message("notice.hours", "{count}-hour", count=f"{window.minutes / 60:.3g}")
    )
    used = {"percent": f"{window.used_percent:.0f}", "length": length}
    heading = (
        message(
            "notice.windowUntil", "Used {percent}% of the {length} limit, which resets at {time}", **used, time=time
        )
        if (time := _local_time(window.resets_at))
        else message("notice.window", "Used {percent}% of the {length} limit", **used)
    )
    pool = [each for each in (limits.account, limits.limit_id) if each and each != limits.source]
    name, pool_id = one_line(" ".join([origin.titles.get(limits.source, limits.source), *pool])), [limits.source, *pool]
    return Notice(
        kind="limit",
        title=one_line(f"agentloft: {name} ({origin.machine})"),
        message=heading.text,
        id=":".join(pool_id),
        machine=origin.machine,
        url=f"{origin.page()}/#/cost",
        key=f"{pool_id} {window.minutes} {limits.read_at}",
        name=name,
        heading=heading,
    )


def of_budget(crossed: BudgetCrossed, origin: Origin) -> Notice:
    budget = crossed.budget
    scope = "".join(f" for {name}" for name in (budget.agent_id, budget.project) if name)
    heading = (
        message("notice.teamBudget", "{percent}% of a team budget", percent=crossed.threshold)
        if budget.team
        else message("notice.budget", "{percent}% of a budget", percent=crossed.threshold)
    )
    used = cost_text(budget.used, budget.unpriced_tokens, budget.output_is_floor)
    # A session's title may be the start of a prompt, so it stays out of the message, which a push quotes.
    name = budget.session_title and one_line(budget.session_title, 80)
    session = f", in session {budget.session_short_id}" if budget.session_short_id else ""
    figures = f"{used} / {dollars(budget.limit)}"
    occasion = budget.session or budget.resets_at
    return Notice(
        kind="budget",
        title=budget_title(heading, origin.machine, name),
        message=one_line(f"Used {used} of the {dollars(budget.limit)} per {budget.period}{scope}{session}", 400),
        id=budget.id,
        project=budget.project,
        machine=origin.machine,
        url=f"{origin.page()}/#/cost{'?ledger=team' * budget.team}",
        key=f"budget {budget.team} {budget.id} {budget.edition} {budget.limit} {crossed.threshold} {occasion}",
        name=name,
        heading=heading,
        detail=one_line(" ".join(filter(None, (figures, budget.agent_id, budget.session_short_id)))),
    )


def budget_title(heading: Message, machine: str, session_title: str | None = None) -> str:
    return one_line(f"agentloft: {heading}{f', by {session_title}' if session_title else ''} ({machine})", 400)


def of_test(machine: str, page: str) -> Notice:
    heading = Message("This is a test. You will hear like this when an agent needs you.")
    return Notice(
        kind="blocked",
        title=one_line(f"agentloft: Test ({machine})"),
        message=heading.text,
        id="test",
        machine=machine,
        url=f"{page}/#/list",
        key="test",
        name=None,
        heading=heading,
    )


def _request_words(agent: Agent) -> tuple[NoticeKind, Message, str | None]:
    request = agent.request
    heading = ASKS[request.kind if request else agent.reason or "dialog"]
    if request and request.kind == "permission" and request.tool and agent.activity:
        heading = ASKS_TO.get(agent.activity.kind, heading)
    if request and request.candidates:
        heading = UNCERTAIN
    elif request and request.subagent:
        heading = message("notice.subagent", "{asks} (subagent {name})", asks=heading, name=request.subagent)
    return "blocked", heading, agent.detail


def _ending_words(news: str, agent: Agent) -> tuple[NoticeKind, Message, str | None]:
    kind, heading = ENDINGS[news]
    if news == "stopped" and (time := _local_time(agent.resets_at)):
        return kind, message("notice.stoppedUntil", "Stopped by a limit until {time}", time=time), None
    return kind, heading, agent.last_message if news == "finished" else agent.detail


def _local_time(moment: datetime | None) -> str | None:
    """In digits alone, which read the same in every language."""
    if moment is None:
        return None
    local = moment.astimezone()
    return f"{local:%H:%M}" if local.date() == datetime.now().astimezone().date() else f"{local:%Y-%m-%d %H:%M}"
