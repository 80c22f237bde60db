"""What each tool asks the cost API."""

from typing import Literal

from . import wording
from .api import CostApi, Reply, UnknownAgentError
from .caller import Caller
from .connection import CannotAnswerError
from .project_name import project_name
from .wording import Answer

Scope = Literal["agent", "project", "session"]


async def token_usage(api: CostApi, caller: Caller, period: str, model: str, scope: Scope) -> Answer:
    subject, reply = await _scoped(api, caller, scope, "tokens", period=period, model=model)
    if not model:
        return _doubting_zero(wording.tokens(reply, subject), scope)
    answer = wording.tokens(reply, f"{subject} on {model}")
    if reply.get("requestCount") == 0:
        # A model calls itself "opus", and must not conclude that it has used nothing.
        _, spent = await _scoped(api, caller, scope, "cost", period=period, breakdown="true")
        if used := ", ".join(each["model"] for each in spent.get("breakdown", ())):
            return answer._replace(warning=f"No call has exactly that model. The models used were: {used}.")
    return answer


async def cost(api: CostApi, caller: Caller, period: str, breakdown: bool, scope: Scope) -> Answer:
    subject, reply = await _scoped(api, caller, scope, "cost", period=period, breakdown="true" if breakdown else "")
    return _doubting_zero(wording.cost(reply, subject), scope)


async def budget_status(api: CostApi, caller: Caller) -> Answer:
    project, _ = await project_name(api, caller)
    asker = {"agentId": api.connection.agent_id, "project": project, "session": caller.session}
    reply = await api.stats("budget", asker)
    if not reply["hasLimit"] and (caller.project or caller.session):
        # With no budget, `used` is narrowed by all that was given, and would differ from `get_cost`.
        reply = await api.stats("budget", {"agentId": api.connection.agent_id})
    return wording.budget(reply)


async def estimate(api: CostApi, model: str, input_tokens: int, output_tokens: int) -> Answer:
    reply = await api.estimate({"model": model, "inputTokens": input_tokens, "outputTokens": output_tokens})
    return wording.estimate(reply, input_tokens, output_tokens)


async def identity(api: CostApi, caller: Caller) -> Answer:
    """Answers whatever state the API is in, since it is how one finds out."""
    health, connected, problem = {}, True, ""
    try:
        health = await api.health()
        await api.check_access()
    except CannotAnswerError as error:
        connected, problem = isinstance(error, UnknownAgentError), str(error)
    facts = {
        "agentId": api.connection.agent_id,
        "endpoint": api.connection.endpoint,
        "connected": connected,
        "source": caller.source,
        "sessionId": caller.session,
        "project": (await project_name(api, caller)).name,
    }
    return wording.identity(health | facts, problem)


def _doubting_zero(answer: Answer, scope: Scope) -> Answer:
    """A session that calls a tool has spent something, whatever the ledger has heard so far."""
    if scope == "session" and answer.reply.get("requestCount") == 0 and answer.reply["period"] != "yesterday":
        return answer._replace(warning="None of this session's calls has reached the cost API yet. Ask again later.")
    return answer


async def _scoped(api: CostApi, caller: Caller, scope: Scope, name: str, **parameters: str) -> tuple[str, Reply]:
    """What a scope stands for, in words, and the API's reply about it."""
    # A session that runs past midnight has not become cheaper.
    parameters["period"] = parameters["period"] or ("all" if scope == "session" else "today")
    if scope == "agent":
        return api.connection.agent_id, await api.stats(name, {"agentId": api.connection.agent_id, **parameters})
    known = caller.session if scope == "session" else caller.project
    if not known:
        raise CannotAnswerError(f'This host does not say which {scope} is calling. Use the scope "agent" instead.')
    # On a machine that the API has never heard of, a figure would look like an answer and leave this machine out.
    await api.check_access()
    if scope == "session":
        return "this session", await api.stats(name, {"session": known, **parameters})
    project, is_of_others = await project_name(api, caller)
    if is_of_others:
        raise CannotAnswerError(
            f"The cost API has other projects called {project}, but no call of this one under its name."
            ' Use the scope "session" instead.'
        )
    return f"the project {project}", await api.stats(name, {"project": project, **parameters})
