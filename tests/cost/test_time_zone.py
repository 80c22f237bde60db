"""Services follow a change of the machine's time zone."""

import time
from datetime import datetime
from pathlib import Path
from zoneinfo import TZPATH, ZoneInfo

import pytest

from tests.support.waiting import eventually


def zone_file(hour):
    """Of a zone in which it is now about this hour."""
    offset = (time.gmtime().tm_hour - hour + 12) % 24 - 12
    return next(file for folder in TZPATH if (file := Path(folder, f"Etc/GMT{offset:+}")).exists())


@pytest.mark.parametrize("how", ["linked", "overwritten"])
def test_the_service_agrees_with_the_command_after_a_change(scratch, loft, how):
    def move_to(hour):
        if how == "linked":
            (loft.home / "next").symlink_to(zone_file(hour))
            (loft.home / "next").replace(zone)
        else:
            zone.write_bytes(zone_file(hour).read_bytes())

    def published(events, cost):
        return next(data for name, data in events if name == "spend" and data["today"]["totalCost"] == cost)

    zone = loft.home / "localtime"
    loft.env["TZ"] = f":{zone}"
    move_to(12)
    scratch.spend(15, time.time() - 5 * 3600)
    loft.cli("budget", "set", "20")
    loft.up()
    with loft.events() as events:
        published(events, 15)
        move_to(2)
        (budget,) = loft.api.get("/api/budgets").json()["budgets"]
        assert budget["used"] == loft.usage("--since", "today")["totals"]["totalCost"] == 0
        assert published(events, 0)["budgets"] == [budget]
    with zone.open("rb") as file:
        offset = datetime.now(ZoneInfo.from_file(file)).isoformat()[-6:]
    assert eventually(lambda: offset in loft.ui.get("/api/sessions/claude:one/export").text)
