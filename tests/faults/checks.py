"""What a running agentloft says about its trouble, and whether its totals are exact."""

from tests.support.waiting import eventually

COUNTS = {
    "requestCount": "request_count",
    "inputTokens": "input_tokens",
    "outputTokens": "output_tokens",
    "cacheReadTokens": "cache_read_tokens",
    "cacheWriteTokens": "cache_write_tokens",
}


def problems(loft):
    return [problem for service in loft.status()["services"] for problem in service["problems"]]


def wait_for_problem(loft, *words, timeout=20):
    def find():
        said = problems(loft)
        assert any(all(word in problem for word in words) for problem in said), said
        return True

    eventually(find, timeout)


def pids(loft):
    return {service["name"]: service["pid"] for service in loft.status()["services"]}


def spent_by(*agents):
    return {name: sum(getattr(agent.spent, field) for agent in agents) for name, field in COUNTS.items()}


def counts(usage):
    return {name: usage.get(name) for name in COUNTS}


def wait_until_well(loft, *agents, despite=()):
    """No service complains, and the ledger holds what these agents spent, with no command to help it."""

    def check():
        assert counts(loft.api.get("/api/stats/tokens?period=all").json()) == spent_by(*agents)
        for service in loft.status()["services"]:
            assert service["pid"]
            assert [each["text"] for each in service["messages"] if each["code"] not in despite] == []
        return True

    eventually(check)
