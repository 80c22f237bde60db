"""What stays the same one from heartbeat to heartbeat: a subagent, and a failure."""

import pytest

from agentloft.core.clock import moment
from agentloft.core.model import Subagent
from agentloft.lan.privacy import shared_agents
from agentloft.lan.reading import read_heartbeat, read_peer
from agentloft.lan.writing import Sender, write_heartbeat
from tests.lan.samples import NOW, agent, datagram

FORMS = pytest.mark.parametrize("form", [("", None), ("", "fox"), ("key", "fox")], ids=["details", "general", "team"])


def heard(form, *agents, peer_id="me", now=NOW):
    numbers = {each.id: number for number, each in enumerate(agents, 1)}
    sent = write_heartbeat(Sender(peer_id, "desk", 30, "install", *form), shared_agents(agents), numbers, now)
    return read_peer(read_heartbeat(sent, form[0]), "10.0.0.2", now)


def subagent_ids(peer):
    return [each.tool_id for each in peer.agents[0].subagents]


@FORMS
def test_subagents_keep_their_ids_when_one_ends(form):
    three = [Subagent(f"t{n}", "task", type="Explore") for n in range(3)]
    before = subagent_ids(heard(form, agent(subagents=three)))
    assert len(set(before)) == 3
    assert subagent_ids(heard(form, agent(subagents=three[1:]))) == before[1:]


def test_agent_viewers_subagents_are_known_by_their_tasks():
    def ids(*subagents):
        sent = datagram(agents=[{"id": 1, "subagents": subagents}])
        return subagent_ids(read_peer(read_heartbeat(sent), "10.0.0.2", NOW))

    audit, docs = {"label": "audit"}, {"label": "docs"}
    assert ids(audit, docs)[1:] == ids(docs)
    assert len(set(ids(audit, audit, {"tag": "ab"}, {"tag": "ab"}, {"tag": ["ab"]}))) == 5


@FORMS
def test_the_subagent_that_asks_is_told(form):
    two = [Subagent("t1", "task"), Subagent("t2", "task", status="blocked")]
    [parent] = heard(form, agent(status="blocked", subagents=two)).agents
    assert [each.status for each in parent.subagents] == ["working", "blocked"]


@FORMS
def test_a_failure_keeps_its_name_over_a_restart_and_no_other_has_it(form):
    def failed(session, at):
        return agent(session, "error", since=moment(at))

    first = heard(form, failed("a", NOW - 9), failed("b", NOW - 9), agent("c")).failures
    assert list(first) == ["me:1", "me:2"]
    assert first["me:1"] != first["me:2"]
    later = heard(form, failed("b", NOW - 8), failed("a", NOW - 9), peer_id="again", now=NOW + 77.7).failures
    assert later["again:2"] == first["me:1"]
    assert later["again:1"] not in first.values()
