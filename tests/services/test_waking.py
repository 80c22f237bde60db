"""A service is woken when it must be, and redoes only what has changed."""

import queue
import sys

from agentloft.core.list_cache import ListCache
from agentloft.core.timers import Alarm, Timers
from agentloft.watcher.file_events import FileEvents, Folder
from tests.support.waiting import eventually

PATIENT_UP = """
from agentloft.cli.launch import start, supervisor

supervisor.SETTINGS_SECONDS = 86400
start.start_services(browser=False)
"""


def test_a_folder_stays_watched_for_one_source_when_another_drops_it(tmp_path):
    events, heard = FileEvents(), queue.SimpleQueue()
    kept = Folder(tmp_path, False, heard.put)
    events.watch("one", [kept])
    events.watch("other", [Folder(tmp_path, False, lambda _: None)])
    assert heard.get_nowait() is None
    events.watch("other", [])
    # As the watcher does after news of a whole folder.
    assert heard.get(timeout=30) is None
    events.watch("one", [kept])
    (log := tmp_path.resolve() / "log").touch()
    eventually(lambda: heard.get(timeout=30) == str(log))
    events.watch("one", [])


def test_an_alarm_rings_once_at_the_time_it_was_last_given():
    timers, rung = Timers(), []
    early, late = Alarm(timers, lambda: rung.append("early")), Alarm(timers, lambda: rung.append("late"))
    for alarm, seconds in (early, 3600), (late, 0), (early, 0), (early, 0), (late, 7200):
        alarm.set(seconds)
    timers.run_due()
    assert (rung, early.seconds_left(), timers.wait() > 3600) == (["early"], float("inf"), True)


def test_only_the_new_items_of_a_list_are_worked_on():
    asked, kept = [], [1]
    cache = ListCache(lambda item: asked.append(item[0]) or item[0] * 10)
    assert [cache.map([kept, [number]]) for number in (2, 3)] == [[10, 20], [10, 30]]
    assert asked == [1, 2, 3]


def test_up_is_woken_for_an_optional_service(loft):
    loft.spawn(sys.executable, "-c", PATIENT_UP)
    eventually(lambda: all(each["pid"] for each in loft.status()["services"]))
    with loft.paths.config.open("a") as config:
        config.write("\nallow_answers = true\n")
    eventually(lambda: [each for each in loft.status()["services"] if each["name"] == "responder" and each["pid"]])
