"""Where the prices and the calls do not meet: rates that are missing, and overrides that price nothing."""

import json
import shlex
from collections.abc import Collection, Iterator

from agentloft.core.spending import MissingRate
from agentloft.core.text import one_line
from agentloft.ledger.database import Database, placeholders
from agentloft.ledger.prices.book import PriceBook, tier_and_surcharge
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
        if (speed := tier_and_surcharge(tier)[0]) not in listed[model].tiers:
            missing[model, speed] = None
        if searches and prices.search_fee(model, at) is None:
            missing[model, None] = None
    return [MissingRate(*each) for each in missing]


def pricing_advice(unpriced: Collection[str], missing: Collection[MissingRate], hub: str = "") -> Iterator[str]:
    """`hub` is the address of the hub whose report it is."""
    for model in sorted({*unpriced} - {each.model for each in missing}):
        yield how_to_price(model, hub)
    for each in missing:
        if each.tier is None:
            lack, option, meaning = "fee for web searches", "--per-thousand-searches N", "in dollars"
        else:
            lack, meaning = f"rate for the tier {one_line(each.tier, 40)}", "the multiple of its standard rates"
            option = "--fast-multiplier N" if each.tier == "fast" else f"--tier {_word(each.tier, 'TIER')}=N"
        yield (
            f"{one_line(each.model, 80)} has no {lack}. {_run(hub)} `agentloft prices update`,"
            f" or `{_set_command(each.model, option)}`, where N is {meaning}."
        )


def how_to_price(model: str, hub: str = "") -> str:
    command = _set_command(model, "--input N --output N")
    return f"{_run(hub)} `agentloft prices update`, or `{command}`, where N is dollars per million tokens."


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


def _run(hub: str) -> str:
    return f"The hub's prices count here. On the hub ({hub}), run" if hub else "Run"


def _set_command(model: str, options: str) -> str:
    name = _word(model, "MODEL")
    return f"agentloft prices set {options} -- {name}" if name[0] == "-" else f"agentloft prices set {name} {options}"


def _word(name: str, stand_in: str) -> str:
    """A name from a log, safe to paste into a shell. Shells differ on a backslash in quotes."""
    return shlex.quote(name) if name == one_line(name) and not {*name} & {*"`\\"} else stand_in


def heading(model: str) -> str:
    # JSON's quoting is also TOML's.
    return f"[prices.{json.dumps(one_line(model, 200), ensure_ascii=False)}]"
