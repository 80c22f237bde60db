"""When the next heartbeat is due. No I/O, and the clock is an argument."""

import math

# However fast things change, this long passes between two heartbeats.
SHORTEST_GAP = 0.4
# A new activity is worth telling, but a busy agent has several a second.
ACTIVITY_GAP = 2.0
# Broadcasts get lost, on Wi-Fi above all, and a listener may be just starting. So news goes out three times.
NEWS_DELAYS = (0.0, 1.0, 3.0)


class Pace:
    def __init__(self) -> None:
        self._last = -math.inf
        self._news_times: list[float] = []
        self._activity_changed = False

    def note_news(self, now: float) -> None:
        first = max(now, self._last + SHORTEST_GAP)
        self._news_times = [first + delay for delay in NEWS_DELAYS]

    def note_activity(self) -> None:
        self._activity_changed = True

    def note_sent(self, now: float) -> None:
        self._last = now
        self._news_times = [time for time in self._news_times if time > now]
        self._activity_changed = False

    def due(self, interval: float) -> float:
        times = [self._last + interval]
        if self._news_times:
            times.append(max(self._news_times[0], self._last + SHORTEST_GAP))
        if self._activity_changed:
            times.append(self._last + ACTIVITY_GAP)
        return min(times)
