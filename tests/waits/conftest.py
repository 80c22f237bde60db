import pytest

from agentloft.core.system.paths import Paths
from agentloft.core.waits import ReadTimeline, ReportWaits
from agentloft.waits.agent_states import agent_state
from agentloft.waits.reports import timeline as read_timeline
from agentloft.waits.reports import wait_report
from agentloft.waits.selection import Selection
from agentloft.waits.spell_file import SpellFile
from agentloft.waits.spell_log import SpellLog
from tests.page.conftest import visit  # noqa: F401 - a fixture
from tests.status.conftest import source, timeline  # noqa: F401 - fixtures


class Recorder:
    """What the parser does with each look, on a test's clock."""

    def __init__(self, home):
        self.file, self.now = SpellFile(Paths.under(home / "loft")), 0
        self.restart()

    def restart(self):
        self.log = SpellLog(self.file)

    def note(self, sessions, agents, now):
        self.now = now
        self.log.look([agent_state(session, agent, now) for session, agent in zip(sessions, agents, strict=True)], now)

    def report(self, **query):
        return wait_report(self.log, ReportWaits(**query), Selection(), self.now)

    def day(self, **query):
        return read_timeline(self.log, ReadTimeline(**query), Selection(), self.now)

    def rows(self, **query):
        """Prompts and whole seconds, by what they were about."""
        rows = self.report(**query).rows
        return {" or ".join(row.subjects) or row.kind: (row.prompts, round(row.seconds)) for row in rows}


@pytest.fixture
def recorder(home):
    return Recorder(home)


@pytest.fixture
def watch(timeline, recorder):  # noqa: F811 - the fixture
    """Looks now, and then every five seconds for that long."""

    def look_for(seconds=0):
        for step in [0, *[5] * (seconds // 5)]:
            agents = timeline.look(step).values()
            recorder.note(timeline.reader.sessions, agents, timeline.now)

    return look_for
