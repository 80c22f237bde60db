"""The run loop of every long-running service: bus messages, timers, readable sockets, settings and health."""

import contextlib
import functools
import logging
import os
import queue
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, NoReturn, Protocol, TypeVar

import zmq

from agentloft.core.bus import Bus
from agentloft.core.config import LAST_GOOD_KEPT, NOTHING_IS_SENT, load_config, strictest
from agentloft.core.errors import AgentloftError, SettingError, UnavailableError
from agentloft.core.files import file_stamp
from agentloft.core.pacing import Allowance, until_next
from agentloft.core.service_table import LOCK_PATIENCE
from agentloft.core.settings import Settings
from agentloft.core.system.locks import take_lock
from agentloft.core.system.paths import Paths
from agentloft.core.system.time_zone import follow_time_zone
from agentloft.core.timers import Alarm, Task, Timers
from agentloft.core.topics import CONFIG_CHANGED, HEALTH, ConfigChanged, Health, Topic
from agentloft.core.user_messages import Message, message_of, sentences

M = TypeVar("M")

SNAPSHOT_INTERVAL = 5.0


class Readable(Protocol):
    def fileno(self) -> int: ...


class Service:
    """Handlers run one at a time, on the main thread. Others may use `soon`, `call`, `publish`, `report` and `stop`.

    An exception in a handler ends the process: its supervisor starts it again, and it rebuilds itself from files.
    """

    def __init__(self, name: str, paths: Paths) -> None:
        self.name = name
        self.paths = paths
        self.log = logging.getLogger(name)
        self._lock = take_lock(paths.runtime / f"{name}.lock", LOCK_PATIENCE)
        if self._lock is None:
            raise UnavailableError(f"Another {name} is already running for {paths.data}. Stop it first.")
        # Before any thread starts. A service that is forked again has the zone that its supervisor began with.
        follow_time_zone()
        self._config_stamp = file_stamp(paths.config)
        config = load_config(paths)
        self.settings: Settings = config.settings
        self.privacy_doubt = config.privacy_doubt
        # Shown with the service's health.
        self.counters: dict[str, int] = {}
        self._problems: dict[str, Message] = {}
        self._bus = Bus(paths)
        self._handlers: dict[str, list[Callable[[Any], object]]] = {}
        self._timers = Timers()
        self._queued: deque[Task] = deque()
        self._readers: dict[object, Task] = {}
        self._settings_handlers: list[Task] = []
        self._stop_handlers: list[Task] = []
        self._stopping = False
        self._poller = zmq.Poller()
        self._bell, self._bell_button = socket.socketpair()
        self._bell_button.setblocking(False)
        self.watch(self._bell, lambda: self._bell.recv(4096))
        for bus_socket, task in (self._bus.publisher, self._bus.greet_subscribers), (self._bus.subscriber, self._hear):
            self._poller.register(bus_socket, zmq.POLLIN)
            self._readers[bus_socket] = task

    def on(self, topic: Topic[M], handler: Callable[[M], object]) -> None:
        if topic.name not in self._handlers:
            self._bus.subscribe(topic)
        self._handlers.setdefault(topic.name, []).append(handler)

    def ignore(self, topic: Topic[Any]) -> None:
        """From now on, its messages do not even wake the service."""
        if self._handlers.pop(topic.name, None):
            self._bus.subscriber.unsubscribe(topic.name)

    def on_settings(self, handler: Task) -> None:
        """Called after `settings` has changed."""
        self._settings_handlers.append(handler)

    def on_stop(self, handler: Task) -> None:
        """Called on a clean stop, the last registered first."""
        self._stop_handlers.append(handler)

    def watch(self, readable: Readable, handler: Task) -> None:
        self._poller.register(readable.fileno(), zmq.POLLIN)
        self._readers[readable.fileno()] = handler

    def unwatch(self, readable: Readable) -> None:
        self._poller.unregister(readable.fileno())
        del self._readers[readable.fileno()]

    def later(self, seconds: float, task: Task) -> None:
        self._timers.add(seconds, task)

    def alarm(self, task: Task) -> Alarm:
        return Alarm(self._timers, task)

    def every(self, interval: float | Callable[[], float], task: Task) -> None:
        """Run a task now and then repeatedly. A function's interval is asked for again when settings change.

        Waking costs more than most tasks do, so those of all services fall on the same moments of the clock.
        """
        seconds = interval if callable(interval) else lambda: interval

        def run() -> None:
            task()
            alarm.set(until_next(seconds()))

        (alarm := self.alarm(run)).set(0)
        if callable(interval):
            self.on_settings(run)

    def soon(self, task: Task) -> None:
        """Run a task on the main thread, after the messages that are waiting."""
        self._queued.append(task)
        if threading.current_thread() is not threading.main_thread():
            with contextlib.suppress(BlockingIOError):  # a full buffer rings the bell just as well
                self._bell_button.send(b"!")

    def call(self, task: Callable[[], M]) -> M:
        """From another thread, run a task on the main one and wait for what it returns or raises."""
        outcome: queue.SimpleQueue[Callable[[], M]] = queue.SimpleQueue()

        def run() -> None:
            try:
                result = task()
                outcome.put(lambda: result)
            except AgentloftError as error:
                outcome.put(functools.partial(_throw, error))

        self.soon(run)
        return outcome.get()()

    def coalesced(self, task: Task, delay: float | Callable[[], float] = 0) -> Callable[[], None]:
        """A trigger, safe in any thread, that runs the task once however often it is pulled meanwhile."""
        pending = False

        def run() -> None:
            nonlocal pending
            pending = False
            task()

        def start() -> None:
            if seconds := delay() if callable(delay) else delay:
                self.later(seconds, run)
            else:
                run()

        def trigger() -> None:
            nonlocal pending
            if not pending:
                pending = True
                self.soon(start)

        return trigger

    def paced(self, task: Task, allowance: Allowance) -> Callable[[], None]:
        """Like `coalesced`, for a task that runs at once only while its allowance lasts."""

        def run() -> None:
            with allowance.spending():
                task()

        return self.coalesced(run, allowance.wait)

    def in_background(self, task: Task) -> threading.Thread:
        """Run a task in its own thread. If it fails, so does the service, rather than going on half alive."""

        def run() -> None:
            try:
                task()
            except BaseException as error:  # noqa: BLE001 - raised again on the main thread
                self.soon(functools.partial(_throw, error))

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def publish(self, topic: Topic[M], message: M) -> None:
        if threading.current_thread() is threading.main_thread():
            self.log.debug("Publishing %s", topic.name)
            self._bus.publish(topic, message)
        else:
            self.soon(lambda: self.publish(topic, message))

    def report(self, subject: str, problem: Message | None, level: int = logging.WARNING) -> None:
        """Set or clear one of the problems shown in this service's health."""
        if threading.current_thread() is not threading.main_thread():
            self.soon(lambda: self.report(subject, problem, level))
        elif self._problems.get(subject) != problem:
            if problem is None:
                del self._problems[subject]
                self.log.info("Recovered: %s", subject)
            else:
                self._problems[subject] = problem
                self.log.log(level, "%s", problem)
            self._publish_health()

    def stop(self) -> None:
        self._stopping = True
        self.soon(lambda: None)

    def run(self) -> None:
        signal.set_wakeup_fd(self._bell_button.fileno(), warn_on_full_buffer=False)
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda *_: self.stop())
        self.reload_settings(force=True)
        self.on(CONFIG_CHANGED, lambda _: self.reload_settings())
        self.every(SNAPSHOT_INTERVAL, self._keep_up)
        while not self._stopping:
            self._turn()
        for handler in reversed(self._stop_handlers):
            handler()
        self._publish_health()
        self._bus.close()

    def reload_settings(self, *, force: bool = False) -> None:
        """Pick up a changed config.toml. A broken one is reported; the last good settings stay, but share nothing."""
        stamp = file_stamp(self.paths.config)
        if stamp == self._config_stamp and not force and "config" not in self._problems:
            return
        if stamp != self._config_stamp:
            self._config_stamp = stamp
            self.publish(CONFIG_CHANGED, ConfigChanged())
        try:
            config = load_config(self.paths)
        except SettingError as error:
            self.report("config", sentences(message_of(error), NOTHING_IS_SENT, LAST_GOOD_KEPT))
            settings, doubt = strictest(self.settings), None
        else:
            self.report("config", None)
            settings, doubt = config.settings, config.privacy_doubt
        if (settings, doubt) != (self.settings, self.privacy_doubt):
            self.settings, self.privacy_doubt = settings, doubt
            for handler in self._settings_handlers:
                handler()

    def _turn(self) -> None:
        for ready, _ in self._poller.poll(0 if self._queued else int(self._timers.wait() * 1000) + 1):
            if handler := self._readers.get(ready):
                handler()
        for _ in range(len(self._queued)):
            self._queued.popleft()()
        self._timers.run_due()

    def _hear(self) -> None:
        for topic, message in self._bus.receive():
            self.log.debug("Heard %s", topic.name)
            for handler in self._handlers.get(topic.name, ()):
                handler(message)

    def _keep_up(self) -> None:
        follow_time_zone()
        self.reload_settings()
        self._publish_health()
        self._bus.repeat_snapshots()

    def _publish_health(self) -> None:
        problems = list(self._problems.values())
        health = Health(self.name, os.getpid(), "degraded" if problems else "running", problems, dict(self.counters))
        if self._stopping:
            health.state = "stopped"
        self._bus.publish(HEALTH, health)


def _throw(error: BaseException) -> NoReturn:
    raise error
