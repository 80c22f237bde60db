import pytest

from agentloft.peer_broadcast.pace import Pace


def heartbeats(news=(), activities=(), until=35):
    """When heartbeats go out after the one at time 0, in steps of 10 ms."""
    pace, times = Pace(), []
    pace.note_sent(0)
    for step in range(1, until * 100):
        now = step / 100
        if now in news:
            pace.note_news(now)
        if now in activities:
            pace.note_activity()
        if pace.due(30) <= now:
            pace.note_sent(now)
            times.append(now)
    return times


def test_without_news_the_interval_rules():
    assert heartbeats(until=65) == [30, 60]


def test_news_goes_out_at_once_and_twice_more():
    assert heartbeats(news=[2], until=36) == [2, 3, 5, 35]


def test_a_stream_of_news_is_neither_held_back_nor_let_through():
    times = heartbeats(news={step / 100 for step in range(200)}, until=2)
    assert times == pytest.approx([0.4, 0.8, 1.2, 1.6], abs=0.03)


def test_activities_go_out_more_slowly():
    assert heartbeats(activities=[0.1, 0.5, 2.5], until=10) == [2, 4]
