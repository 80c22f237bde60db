"""Whether anything that the spending rests on may have changed. Stamps are far quicker to get than figures."""

import time
from collections import deque

from agentloft.core.files import content_stamp
from agentloft.core.system.paths import Paths
from agentloft.ledger.prices.catalog import fetched_file
from agentloft.ledger.write_ahead_log import log_of


class SpendFiles:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._minute: object = None
        self._files: list[str] = []
        # A commit shows a moment after its write, and a stamp can hide a second write. So a change counts twice.
        self._looks: deque[object] = deque([None, None], maxlen=2)

    def may_have_changed(self, now: float) -> bool:
        """Also true once a minute, and in a new time zone."""
        paths, minute = self._paths, time.localtime(now)[:5]
        if is_new_minute := minute != self._minute:
            files = paths.ledger, log_of(paths.ledger), fetched_file(paths), paths.data / "limits"
            self._minute, self._files = minute, [str(each) for each in files]
        stamps = [content_stamp(each) for each in self._files]
        has_changed = any(each != stamps for each in self._looks)
        self._looks.append(stamps)
        return is_new_minute or has_changed
