"""Where the prices and the calls do not meet: rates that are missing, and overrides that price nothing."""

import json
import re
from collections.abc import Collection, Iterator

from agentloft.core.spending import MissingRate
from agentloft.core.text import one_line
from agentloft.ledger.database import Database, placeholders
from agentloft.ledger.prices.book import HOW_TO_PRICE, PriceBook
from agentloft.ledger.prices.names import spelling_of
from agentloft.ledger.rollup import COUNTS


def models_in_use(database: Database) -> list[str]:
    return sorted(name for (name,) in database.execute("SELECT DISTINCT model FROM rollup"))


def missing_rates(database: Database, prices: PriceBook, models: Collection[str]) -> list[MissingRate]:
    """What keeps calls of these models unpriced although the model itself has rates."""
    listed = {model: found for model in models if (found := prices.find(model))}
    if not listed:  # the usual case, which then visits no call
        return []
    rows = database.execute(
        f"""SELECT model, tier, max(searches), max(at) FROM calls
            WHERE cost IS NULL AND {COUNTS} AND model IN ({placeholders([*listed])})
            GROUP BY model, tier ORDER BY model, tier""",
        [*listed],
    )
    missing: dict[tuple[str, str | None], None] = {}
    for model, tier, searches, at in rows:
        if (speed := tier.partition("+")[0]) not in listed[model].tiers:
            missing[model, speed] = None
        if searches and prices.search_fee(model, at) is None:
            missing[model, None] = None
    return [MissingRate(*each) for each in missing]


def pricing_advice(unpriced: Collection[str], missing: Collection[MissingRate]) -> Iterator[str]:
    if {*unpriced} - {each.model for each in missing}:
        yield HOW_TO_PRICE
    for each in missing:
        if each.tier is None:
            lack, line, meaning = "fee for web searches", "per_thousand_searches = N", "in dollars"
        else:
            tier = one_line(each.tier, 40)
            key = tier if re.fullmatch(r"[a-z0-9_-]+", tier) else json.dumps(tier)
            lack, line = f"rate for the tier {tier}", f"tier_multipliers.{key} = N"
            meaning = "the multiple of its standard rates"
        yield (
            f"{one_line(each.model, 80)} has no {lack}. Run `agentloft prices update`, or add `{line}`"
            f" to {_heading(each.model)} in config.toml, where N is {meaning}."
        )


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
        yield f"{_heading(table)} in config.toml applies to no model in use. {advice}"


def _heading(model: str) -> str:
    # JSON's quoting is also TOML's.
    return f"[prices.{json.dumps(one_line(model, 200), ensure_ascii=False)}]"
