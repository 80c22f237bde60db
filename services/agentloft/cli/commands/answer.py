"""`agentloft answer`: allow or deny what an agent asks, or answer its question."""

import sys
from typing import Annotated
from urllib.parse import quote

import msgspec
import typer

from agentloft.cli.clients.gateway import ask_gateway, tell_gateway
from agentloft.cli.clients.remotes import lost_line
from agentloft.cli.output.requests import request_lines
from agentloft.cli.output.tables import print_table
from agentloft.cli.output.terminal import print_json
from agentloft.core.answer_log import logged_answers
from agentloft.core.answers import Answer, Choice, answers_are_off, no_longer_open
from agentloft.core.config import load_config
from agentloft.core.errors import InputError, NotFoundError, UnavailableError
from agentloft.core.model import Agent, Question, Remote, Request, Shape
from agentloft.core.remotes import remote_id, split_id
from agentloft.core.system.paths import Paths
from agentloft.core.text import counted, one_line
from agentloft.ledger.short_ids import short_id


class _Activity(Shape):
    agents: list[Agent]
    remotes: list[Remote] = msgspec.field(default_factory=list)


def command(
    agent: Annotated[str, typer.Argument(help="Its session, as `agents` lists it, or a part of its name.")] = "",
    allow: Annotated[bool, typer.Option("--allow", help="Allow it, this once.")] = False,
    deny: Annotated[bool, typer.Option("--deny", help="Deny it.")] = False,
    message: Annotated[str, typer.Option(metavar="TEXT", help="With --deny: what to do instead.")] = "",
    choose: Annotated[
        list[str] | None,
        typer.Option(metavar="ANSWER", help="Once for each question: numbers, a label, or your own words."),
    ] = None,
    request_id: Annotated[
        str, typer.Option("--request", metavar="ID", help="Answer only this request, and do not ask first.")
    ] = "",
    log: Annotated[bool, typer.Option("--log", help="List the answers that were given.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="With --log: print JSON.")] = False,
) -> None:
    """Show what an agent asks, and answer it."""
    paths = Paths.from_environment()
    if log:
        _print_log(paths, as_json)
        return
    if deny and (allow or choose):
        raise InputError("Give --deny, or --allow or --choose, but not both.")
    if message and not deny:
        raise InputError("--message goes with --deny.")
    settings = load_config(paths).settings
    if (activity := ask_gateway(paths, settings, "/api/agent-activity")) is None:
        raise UnavailableError("agentloft is not running. Start it with `agentloft up`.")
    asking, request = _find(msgspec.convert(activity, _Activity), agent, request_id)
    _show(asking, request)
    if not (settings.allow_answers or split_id(asking.id)[0]):
        raise answers_are_off()
    if not request.answerable:
        raise UnavailableError(
            "That request can be answered only in the agent's terminal. That is so if answers are not set up for the"
            " agent, if the request's text is uncertain or cut, and for some kinds of request. See docs/answers.md."
        )
    if not (allow or deny or choose):
        print(f"Answer with {'--choose ANSWER' if request.questions else '--allow'} or --deny.")
        return
    answer = Answer(request.id, "deny", message or None) if deny else Answer(request.id, "allow")
    if not deny:
        answer.answers = _choices(request.questions, choose or [])
        # The command was typed before the request was shown, and the request may be another by now.
        if sys.stdin.isatty() and not request_id:
            typer.confirm("Send this answer?" if request.questions else "Allow this?", abort=True)
    tell_gateway(paths, settings, f"/api/agents/{quote(asking.id, safe='')}/answer", answer)
    print("Denied." if deny else "Answered." if request.questions else "Allowed.")


def _find(activity: _Activity, typed: str, request_id: str) -> tuple[Agent, Request]:
    agents = [*activity.agents, *(agent for remote in activity.remotes for agent in remote.agents)]
    wanted = typed.strip().casefold()
    by_id = [each for each in agents if any(name.casefold().startswith(wanted) for name in _ids(each))]
    named = by_id or [each for each in agents if wanted in f"{each.label}\n{each.project or ''}".casefold()]
    asking = [(each, each.request) for each in named if each.request and request_id in ("", each.request.id)]
    if not asking and (lost := [lost_line(each) for each in activity.remotes if each.problem]):
        raise UnavailableError(
            " ".join([*lost, f"No {'such ' if typed or request_id else ''}request is open elsewhere."])
        )
    if typed and not named:
        raise NotFoundError(f"No running agent matches {one_line(typed, 80)!r}. `agentloft agents` lists them.")
    if not asking:
        nobody = NotFoundError("That agent asks for nothing just now." if typed else "No agent is asking just now.")
        raise no_longer_open() if request_id else nobody
    if asking[1:]:
        lines = "".join(f"\n  {each.id}  {one_line(f'{each.label}: {each.detail}', 100)}" for each, _ in asking)
        raise InputError(f"{counted(len(asking), 'agent')} are asking. Name one:{lines}")
    return asking[0]


def _ids(agent: Agent) -> list[str]:
    remote, _ = split_id(agent.id)
    names = [agent.session_id or "", short_id(agent.session_id or "")]
    return [agent.id, *names, *(remote_id(remote, name) for name in names if remote)]


def _show(agent: Agent, request: Request) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    about = ", ".join(filter(None, (agent.project, split_id(agent.id)[0], request.tool)))
    console.print(Text(one_line(f"{agent.label} ({about}) asks:", 400), "bold"))
    for line in request_lines(request, whole=True):
        console.print(Text(f"  {line.text}", line.style))


def _choices(questions: list[Question], typed: list[str]) -> list[Choice]:
    if len(typed) != len(questions):
        raise InputError(f"It asks {counted(len(questions), 'question')}. Give --choose once for each.")
    return [*map(_choice, questions, typed)]


def _choice(question: Question, typed: str) -> list[str]:
    """A label wins over a number, since a label can be one."""
    names = {str(number): option.label for number, option in enumerate(question.options, 1)}
    names |= {option.label.casefold(): option.label for option in question.options}
    for parts in [typed], typed.split(","):
        if all(chosen := [names.get(part.strip().casefold(), "") for part in parts]):
            return chosen
    return [typed]


def _print_log(paths: Paths, as_json: bool) -> None:
    answers = logged_answers(paths)
    if as_json:
        print_json({"answers": answers})
    elif not answers:
        print("No answer has been given yet.")
    else:
        rows = [
            (
                *(f"{each.at.astimezone():%Y-%m-%d %H:%M:%S}", each.device),
                "; ".join(", ".join(chosen) for chosen in each.answers) or each.decision,
                ": ".join(filter(None, (split_id(each.agent)[0], each.request))),
                "" if each.confirmed else "not confirmed",
            )
            for each in answers
        ]
        print_table(("Time", "Device", "Answer", "Request", ""), rows, cut=["Request"])
