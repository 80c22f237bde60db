"""cost-api: the ledger in, answers over HTTP and news of spending out."""

import gc

from agentloft.core.installation import api_token, member_token
from agentloft.core.service import Service
from agentloft.core.topics import HEALTH, LEDGER_CHANGED
from agentloft.core.web import serve
from agentloft.cost_api import prices
from agentloft.cost_api.access import ApiTokens
from agentloft.cost_api.app import build_app
from agentloft.cost_api.backup_timer import BackupTimer
from agentloft.cost_api.ledger_handle import LedgerHandle
from agentloft.cost_api.spend_publisher import NOTIFIER_PATIENCE, SpendPublisher
from agentloft.cost_api.team.push_timer import PushTimer
from agentloft.cost_api.team.team_budgets import TeamBudgets

# Commands change the ledger without a word on the bus.
CHECK_INTERVAL = 5.0
HINT_DELAY = 0.25


def wire(service: Service) -> None:
    handle = LedgerHandle(service.paths, lambda: service.settings, service.settings.database_url)
    publisher = SpendPublisher(service, handle)
    check_soon = service.coalesced(publisher.check, HINT_DELAY)
    service.on(LEDGER_CHANGED, lambda _: check_soon())
    service.on(HEALTH, publisher.hear_health)
    service.later(NOTIFIER_PATIENCE, lambda: service.ignore(HEALTH))
    service.on_settings(publisher.check)
    service.on_stop(handle.close)
    backups = BackupTimer(service)

    def check_and_save() -> None:
        publisher.check(checkpoint=True)
        backups.check()

    for task in publisher.check_unasked, backups.check:
        service.every(CHECK_INTERVAL, task)

    own_handle = LedgerHandle(service.paths, lambda: service.settings)
    team_budgets = TeamBudgets(service, publisher.hear_team_budgets)
    push_timer = PushTimer(service, own_handle, team_budgets)
    tokens = ApiTokens(api_token(service.paths), member_token(service.paths))
    app = build_app(service, handle, tokens, service.coalesced(check_and_save), push_timer.wake, [prices.router])
    # A long report's rows set the collector off, and a walk through all that is loaded would add half to its time.
    gc.freeze()
    serve(service, "cost-api", app)
    service.on_settings(push_timer.follow_settings)
    service.soon(push_timer.follow_settings)
    service.on_stop(own_handle.close)
