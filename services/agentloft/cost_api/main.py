"""cost-api: the ledger in, answers over HTTP and news of spending out."""

from agentloft.core.identity import api_token, member_token
from agentloft.core.service import Service
from agentloft.core.topics import LEDGER_CHANGED
from agentloft.core.web import serve
from agentloft.cost_api.access import Tokens
from agentloft.cost_api.announcer import Announcer
from agentloft.cost_api.app import build_app
from agentloft.cost_api.backup_timer import BackupTimer
from agentloft.cost_api.keeper import LedgerKeeper
from agentloft.cost_api.pusher import Pusher

# Commands change the ledger without a word on the bus.
CHECK_INTERVAL = 3.0
HINT_DELAY = 0.25


def wire(service: Service) -> None:
    keeper = LedgerKeeper(service.paths, lambda: service.settings, service.settings.database_url)
    announcer = Announcer(service, keeper)
    check_soon = service.coalesced(announcer.check, HINT_DELAY)
    service.on(LEDGER_CHANGED, lambda _: check_soon())
    service.on_settings(announcer.check)
    service.on_stop(keeper.close)
    backups = BackupTimer(service)

    def check_and_save() -> None:
        announcer.check(checkpoint=True)
        backups.check()

    service.every(CHECK_INTERVAL, check_and_save)
    tokens = Tokens(api_token(service.paths), member_token(service.paths))
    serve(service, "cost-api", build_app(service, keeper, tokens, on_change=service.coalesced(check_and_save)))

    own_keeper = LedgerKeeper(service.paths, lambda: service.settings)
    pusher = Pusher(service, own_keeper)
    service.on_settings(pusher.follow_settings)
    service.soon(pusher.follow_settings)
    service.on_stop(own_keeper.close)
