"""The parser's main thread: hears hints and signals, and publishes who is doing what."""

import contextlib
import math
import time
from collections.abc import Mapping

import msgspec

from agentloft.core.errors import NotFoundError
from agentloft.core.model import Agent, Follow
from agentloft.core.presence import Presence
from agentloft.core.queries import Rename, SetFollowing
from agentloft.core.service import SNAPSHOT_INTERVAL, Service
from agentloft.core.session_names import SessionNames
from agentloft.core.text import one_line
from agentloft.core.topics import (
    AGENTS,
    FOLLOW,
    INGEST,
    SESSION_APPENDED,
    Ingest,
    LogChanged,
    McpCalled,
    SessionAppended,
)
from agentloft.live.agent_view import Extras, agent_view
from agentloft.live.following import PAUSED, session_to_follow
from agentloft.live.liveness import LiveSession, live_sessions
from agentloft.live.log_index import LogIndex
from agentloft.live.observations import load_observations, save_observations
from agentloft.live.session_state import OpenTool
from agentloft.parser.bookkeeper import Bookkeeper
from agentloft.parser.summary import summarise_sources
from agentloft.sources.actions import OWN_TOOLS, action
from agentloft.sources.logs import Log
from agentloft.sources.signals import no_signals
from agentloft.sources.source import Source

# At start, how long the first picture waits for the watcher's signals, and for the ledger's figures.
WATCHER_PATIENCE = 3.0
FIGURES_PATIENCE = 0.5
# Counted in ticks, which stop with the machine, so that waking from sleep is no outage.
WATCHER_SILENT_TICKS = 2.5 * SNAPSHOT_INTERVAL
COST_QUESTION_SECONDS = 10
# Soon after a line, seconds matter to the rules. Later only the half hours do, and a limit's reset.
LIVELY_TICKS = 12
TICKS_PER_CALM_ROLL = 5
SUMMARY_DELAY = 0.05


class Live:
    def __init__(self, service: Service, sources: Mapping[str, Source]) -> None:
        self._service, self._sources = service, sources
        self.index = LogIndex(sources)
        self.refresh = service.coalesced(self._publish_agents)
        self._refresh_summary = service.coalesced(self._publish_summary, SUMMARY_DELAY)
        self.bookkeeper = Bookkeeper(service, sources, self._hear_bookkeeper)
        self._names = SessionNames(service.paths)
        self._sightings_file = service.paths.runtime / "observations.json"
        self._observations = load_observations(self._sightings_file, time.time())
        self._saved = b""
        self._summarised: object = None
        self._signals: list[Presence] = []
        self._silent_ticks = WATCHER_SILENT_TICKS - WATCHER_PATIENCE
        self._calm_ticks = 0
        self._has_listing = False
        self._subagents: set[str] | None = None
        self._first_roll_at = math.inf
        self._sessions: list[LiveSession] = []
        self._agents: list[Agent] | None = None
        self._follow = Follow("idle", "The parser is starting.", "no_agent")
        self._cost_questions: dict[str, OpenTool] = {}

    def hear_hint(self, hint: LogChanged) -> None:
        if hint.source in self._sources:
            self._take([log for path in hint.paths for log in self.index.look(hint.source, path)])
            self.refresh()

    def hear_signals(self, signals: list[Presence]) -> None:
        self._silent_ticks = 0
        if (known := [each for each in signals if each.source in self._sources]) != self._signals:
            self._signals, self._calm_ticks = known, 0
            self.refresh()

    def hear_mcp_call(self, call: McpCalled) -> None:
        callers = [each for each in self._sessions if call.source in (None, each.source) and _is_caller(each, call)]
        # A host that does not say who calls leaves no doubt only if a single session of its own is working.
        if len(callers) == 1 and call.tool in OWN_TOOLS:
            question = OpenTool(call.tool, action("cost", OWN_TOOLS[call.tool]), False, time.time())
            self._cost_questions[callers[0].id] = question
            self._calm_ticks = 0
            self.refresh()

    def take_listing(self, logs: list[Log]) -> None:
        self.index.take_listing(logs)
        self._has_listing = True
        self._publish_agents()
        self.bookkeeper.read_all(logs)

    def take_subagents(self, ids: set[str]) -> None:
        self._subagents = ids
        self._refresh_summary()

    def tick(self) -> None:
        """Once a second, since time alone changes statuses."""
        self._silent_ticks += 1
        if self._silent_ticks > WATCHER_SILENT_TICKS:
            self._signals = no_signals(self._sources, "The watcher is not running. Start it with `agentloft up`.")
            self._calm_ticks = 0
        self._calm_ticks += 1
        now = time.time()
        has_reset = any(now >= (session.result.resets_at or math.inf) for session in self._sessions)
        if self._calm_ticks > LIVELY_TICKS and self._calm_ticks % TICKS_PER_CALM_ROLL and not has_reset:
            return
        self._take(self.index.poll())
        self._publish_agents()
        # Its age tells the next parser whether this one has only just stopped.
        with contextlib.suppress(OSError):
            self._sightings_file.touch()

    def stop(self) -> None:
        self._observations.watching_since = 0
        save_observations(self._sightings_file, self._observations)

    def rename(self, query: Rename) -> object:
        if query.id not in self.index.logs and all(session.id != query.id for session in self._sessions):
            raise NotFoundError(f"There is no agent {one_line(query.id, 100)!r} on this machine.")
        name = self._names.give(query.id, query.name)
        self._publish_agents()
        return {"id": query.id, "name": name}

    def set_following(self, query: SetFollowing) -> Follow:
        self._observations.following = query.following
        self._publish_agents()
        return self._follow

    def _hear_bookkeeper(self) -> None:
        self.refresh()
        self._refresh_summary()

    def _take(self, changed: list[Log]) -> None:
        if changed:
            self._calm_ticks = 0
            self.bookkeeper.read(changed)
            self._service.publish(SESSION_APPENDED, SessionAppended(sorted({log.id for log in changed})))

    def _publish_agents(self) -> None:
        if not (self._has_listing and self._signals):
            return
        now, before = time.time(), self._agents
        self._sessions = sessions = live_sessions(self.index, self._signals, self._observations, now)
        self.bookkeeper.want({session.id: session.state.facts.model for session in sessions})
        if before is None and self._awaits_figures():
            return
        self._cost_questions = {
            each: tool for each, tool in self._cost_questions.items() if 0 <= now - tool.at < COST_QUESTION_SECONDS
        }
        self._agents = [agent_view(each, self._sources[each.source], self._extras(each.id), now) for each in sessions]
        self._service.publish(AGENTS, self._agents)
        following = self._observations.following
        self._follow = (
            session_to_follow(self.index, self._signals, sessions, self._service.settings) if following else PAUSED
        )
        self._service.publish(FOLLOW, self._follow)
        if (observations := msgspec.json.encode(self._observations)) != self._saved:
            self._saved = observations
            save_observations(self._sightings_file, self._observations)
        if (shape := (len(self.index.logs), [each.id for each in sessions], self._signals)) != self._summarised:
            self._summarised = shape
            self._refresh_summary()

    def _awaits_figures(self) -> bool:
        """So that a restart does not flash zero costs."""
        if self._first_roll_at == math.inf:
            self._first_roll_at = time.monotonic()
            self._service.later(FIGURES_PATIENCE, self.refresh)
        is_whole = all(session.id in self.bookkeeper.figures for session in self._sessions)
        return not is_whole and time.monotonic() - self._first_roll_at < FIGURES_PATIENCE

    def _extras(self, session_id: str) -> Extras:
        figures = self.bookkeeper.figures.get(session_id)
        return Extras(self._names.get(session_id), figures, self._cost_questions.get(session_id))

    def _publish_summary(self) -> None:
        if self._agents is not None and self._subagents is not None:
            broken = self.bookkeeper.broken_lines
            sources = summarise_sources(self.index, self._signals, self._agents, self._subagents, broken)
            step = self.bookkeeper.loading
            done, total = (step.done_bytes, step.total_bytes) if step else (0, 0)
            self._service.publish(INGEST, Ingest(step is not None, done, total, sources))


def _is_caller(session: LiveSession, call: McpCalled) -> bool:
    if call.session_id is None:
        return session.result.status == "working"
    return call.session_id in (session.name, session.id, *(child.launch.child for child in session.children))
