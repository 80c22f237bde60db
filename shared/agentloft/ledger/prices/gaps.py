"""Where the prices and the calls do not meet: rates that are missing, and overrides that price nothing."""

import shlex
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import msgspec

from agentloft.core.spending import MissingRate
from agentloft.core.text import one_line
from agentloft.ledger.database import Database, placeholders
from agentloft.ledger.prices.book import PriceBook, tier_and_surcharge
from agentloft.ledger.prices.names import spelling_of
from agentloft.ledger.prices.rates import STANDARD
from agentloft.ledger.rollup import COUNTS

LATEST_BUCKETS = 100


class Gap(NamedTuple):
    name: str
    # Those of `agentloft prices set` that fill it, and what their N stands for.
    options: str
    meaning: str


def models_in_use(database: Database) -> list[str]:
    return sorted(name for (name,) in database.execute("SELECT DISTINCT model FROM rollup"))


def missing_rates(database: Database, prices: PriceBook, models: Collection[str]) -> list[MissingRate]:
    """What calls of these models lack besides standard rates. If a model lacks those too, they come first."""
    listed = [model for model in models if prices.find(model)]
    unlisted = [model for model in models if model not in listed]
    rows = _unpriced_kinds(database, listed, "", []) if listed else []
    if unlisted:
        # A new model may have made most calls, and each report asks. What this misses shows once it has rates.
        latest = f"""AND thread IN (SELECT thread FROM rollup WHERE model IN ({placeholders(unlisted)})
                                    ORDER BY bucket DESC LIMIT {LATEST_BUCKETS})"""
        rows += _unpriced_kinds(database, unlisted, latest, unlisted)
    missing: dict[tuple[str, str | None], None] = {}
    for model, tier, searches, at in rows:
        found, speed = prices.find(model), tier_and_surcharge(tier)[0]
        covered = found.tiers if found else (STANDARD, spelling_of(model).tier)
        lacks: list[str | None] = [] if speed in covered else [speed]
        if searches and prices.search_fee(model, at) is None:
            lacks.append(None)
        if lacks and not found:
            lacks.insert(0, STANDARD)
        missing |= {(model, each): None for each in lacks}
    return [MissingRate(*each) for each in missing]


def pricing_advice(unpriced: Collection[str], missing: Collection[MissingRate], hub: str = "") -> Iterator[str]:
    """One command for each model. `hub` is the address of the hub whose report it is."""
    for model in sorted({*unpriced, *(each.model for each in missing)}):
        tiers = [each.tier for each in missing if each.model == model] or [STANDARD]
        lacks = " and ".join(f"no {_gap(tier).name}" for tier in tiers)
        yield f"{one_line(model, 80)} has {lacks}. {how_to_price(model, tiers, hub)}"


def how_to_price(model: str, tiers: Collection[str | None] = (STANDARD,), hub: str = "") -> str:
    run = f"Only the hub's prices count. On the hub ({hub}), run" if hub else "Run"
    command = _set_command(model, " ".join(_gap(tier).options for tier in tiers))
    meanings = ", or ".join(dict.fromkeys(_gap(tier).meaning for tier in tiers))
    start, end = ("“", "”") if hub else ("`", "`")
    return f"{run} {start}agentloft prices update{end}, or {start}{command}{end}, where N is {meanings}."


def unused_overrides(database: Database, prices: PriceBook) -> Iterator[str]:
    """In words, each with the model that may have been meant."""
    if not prices.overrides:
        return
    import difflib

    # Not the rollup, which is long: `usage` asks this at every run.
    tables = {model: prices.table_of(model) for (model,) in database.execute("SELECT model FROM priced_models")}
    by_plain_name = {spelling_of(model).names[-1]: model for model in sorted(tables, key=len, reverse=True)}
    for table in sorted({*prices.overrides} - {*tables.values()}):
        nearest = difflib.get_close_matches(spelling_of(table).names[-1], by_plain_name, n=1, cutoff=0.5)
        advice = f"The nearest is {one_line(by_plain_name[nearest[0]], 80)}." if nearest else "Check its name."
        yield f"{heading(table)} in config.toml applies to no model in use. {advice}"


def _unpriced_kinds(database: Database, models: list[str], condition: str, values: list[str]) -> list[Any]:
    return list(
        database.execute(
            f"""SELECT model, tier, max(searches), max(at) FROM calls
                WHERE cost IS NULL AND {COUNTS} AND model IN ({placeholders(models)}) {condition}
                GROUP BY model, tier ORDER BY model, tier""",
            [*models, *values],
        )
    )


def _gap(tier: str | None) -> Gap:
    if tier is None:
        return Gap("fee for web searches", "--per-thousand-searches N", "dollars per thousand searches")
    if tier == STANDARD:
        return Gap("rates", "--input N --output N", "dollars per million tokens")
    option = "--fast-multiplier N" if tier == "fast" else f"--tier {_word(tier, 'TIER')}=N"
    return Gap(f"rate for the tier {one_line(tier, 40)}", option, "the tier's multiple of the standard rates")


def _set_command(model: str, options: str) -> str:
    name = _word(model, "MODEL")
    return f"agentloft prices set {options} -- {name}" if name[0] == "-" else f"agentloft prices set {name} {options}"


def _word(name: str, stand_in: str) -> str:
    """A name from a log, safe to paste into a shell. Shells differ on a backslash in quotes."""
    return shlex.quote(name) if name == one_line(name) and not {*name} & {*"`\\"} else stand_in


def heading(model: str) -> str:
    # JSON's quoting is also TOML's.
    return f"[prices.{msgspec.json.encode(one_line(model, 200)).decode()}]"
