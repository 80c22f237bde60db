from agentloft.core.system.paths import Paths
from agentloft.lan.privacy import shared_agents
from agentloft.peer_broadcast.numbers import Numbers
from tests.lan.samples import agent


def numbered(numbers, *sessions):
    return list(numbers.of(shared_agents(map(agent, sessions))).values())


def test_an_agent_that_blinks_out_keeps_its_number(home):
    numbers = Numbers(Paths.under(home))
    assert numbered(numbers, "a", "b") == [1, 2]
    assert numbered(numbers, "c", "b") == [3, 2]
    assert numbered(numbers, "a") == [1]


def test_past_999_the_numbers_of_departed_agents_are_used_again(home):
    numbers = Numbers(Paths.under(home))
    numbered(numbers, "stays")
    given = [numbered(numbers, visitor, "stays") for visitor in range(1200)]
    assert given == [[number, 1] for number in (*range(2, 1000), *range(2, 204))]
