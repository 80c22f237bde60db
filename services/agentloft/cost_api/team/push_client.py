"""Pushing until the hub has every call. The service and `agentloft push` both do it this way."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from agentloft.core.config import settings_for_sending
from agentloft.core.errors import UnavailableError
from agentloft.core.system.locks import take_lock
from agentloft.core.system.paths import Paths
from agentloft.core.user_messages import message
from agentloft.cost_api.team.upstream import TooLargeError, Upstream
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.outbox import MachineOutbox, Outbox
from agentloft.ledger.push_format import FORMAT, MOST_CALLS, Receipt
from agentloft.ledger.revisions import latest_revision

MOST_FRESH_STARTS = 5
TURN_PATIENCE = 600.0


@dataclass
class PushCount:
    sent: int = 0
    withdrawn: int = 0
    # New to the hub, or corrections.
    recorded: int = 0
    # How often the hub turned out to have lost calls that it had confirmed.
    fresh_starts: int = 0


@contextlib.contextmanager
def own_outbox(ledger: Ledger) -> Iterator[Outbox]:
    """The service and the command take turns, or each would keep setting the other back."""
    turn = take_lock(ledger.paths.runtime / "push.lock", TURN_PATIENCE)
    if turn is None:
        raise UnavailableError(
            message("push.busy", "Another push from this machine is still under way. Try again when it has ended.")
        )
    with turn:
        yield MachineOutbox(ledger.database, ledger.machine)


def push_all(
    outbox: Outbox, hub: Upstream, paths: Paths, on_progress: Callable[[int], object] | None = None
) -> PushCount:
    """Safe to interrupt at any moment. An empty push goes first, and shows if the hub was reset or is too old."""
    count, size = PushCount(), 0
    while True:
        # A long history takes a while, and a project may be hidden meanwhile.
        push = outbox.next_push(size, settings_for_sending(paths).hidden_projects)
        try:
            receipt = hub.ask("POST", "/api/push", Receipt, push)
        except TooLargeError:
            if push.size <= 1:
                raise
            size = push.size // 2
            continue
        if receipt.format < FORMAT:
            raise UnavailableError(
                message(
                    "hub.older",
                    "The hub at {url} runs an older agentloft, which cannot take corrections. Upgrade the hub. Nothing "
                    "is lost: this machine keeps its calls until then.",
                    url=hub.url,
                )
            )
        outbox.move_to(min(receipt.revision, push.through))
        if receipt.revision >= push.through:
            count.sent += push.size - push.withdrawn
            count.withdrawn += push.withdrawn
            count.recorded += receipt.recorded
            if on_progress:
                on_progress(push.through)
            if push.size < size or push.through >= latest_revision(outbox.database):
                return count
            size = size or MOST_CALLS
        elif count.fresh_starts < MOST_FRESH_STARTS:
            count.fresh_starts += 1
        else:
            raise UnavailableError(
                message(
                    "hub.forgetful",
                    "The hub at {url} keeps forgetting what it was sent. If several processes answer there, give them "
                    "all the same database_url.",
                    url=hub.url,
                )
            )
