"""Saving the user's own rates in config.toml, into the table that already applies to the model if there is one."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

from agentloft.core.config import load_config
from agentloft.core.config_file import edited_file, key_of, value_of
from agentloft.core.errors import NotFoundError, SettingError
from agentloft.core.price_table import TIERS, checked_rates, half_a_price, rate_name
from agentloft.core.system.paths import Paths
from agentloft.core.text import one_line
from agentloft.core.user_messages import message
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.prices.names import spelling_of
from agentloft.ledger.prices.overrides import table_for

if TYPE_CHECKING:
    from tomlkit import TOMLDocument


def save_rates(paths: Paths, model: str, changes: Mapping[str, object]) -> str:
    """The rates are as they were typed. None removes one, and the others stay. Returns the table's name."""
    from agentloft.core.toml_tables import write_table

    if not model.strip():
        raise SettingError(message("prices.noName", "Name a model."), "model")
    is_listed = _is_listed(paths, model)
    with edited_file(paths) as document:
        tables = _tables(paths, document)
        name = table_for(model, tables, is_listed=is_listed)
        kept = {rate_name(key) or key: value for key, value in tables[name].items()} if name is not None else {}
        if name is None or ({"input", "output"} & {*changes} and _is_narrower(model, name)):
            name = model
        rates = checked_rates(model, _merged(kept, changes))
        if "input" not in rates and not is_listed:
            raise half_a_price(model, rates)
        before = tables.get(name, {})
        spelt = {rate_name(key): key for key in before}
        after = {spelt.get(rate, rate): value for rate, value in rates.items()}
        write_table(document, [key_of(document, "prices"), name], before, after)
    return name


def remove_rates(paths: Paths, model: str) -> str:
    """Returns the table's name."""
    from agentloft.core.toml_tables import remove_key

    is_listed = _is_listed(paths, model)
    with edited_file(paths) as document:
        name = table_for(model, _tables(paths, document), is_listed=is_listed)
        if name is None or _is_narrower(model, name):
            raise NotFoundError(
                message("prices.noTable", "config.toml has no rates for {model}.", model=one_line(model, 80))
            )
        remove_key(document, [key_of(document, "prices")], name)
    return name


def _tables(paths: Paths, document: "TOMLDocument") -> dict[str, dict[str, Any]]:
    load_config(paths)  # rates in a file that cannot be used would change no figure
    return cast(dict[str, dict[str, Any]], value_of(document, "prices"))


def _is_listed(paths: Paths, model: str) -> bool:
    return PriceBook(paths, {}).find(model) is not None


def _is_narrower(model: str, table: str) -> bool:
    """The rates of `azure/gpt-5.5` or `claude-opus-5-fast` are not those of the model as a whole."""
    own, wider = spelling_of(model), spelling_of(table)
    return own.route > wider.route or own.tier != wider.tier


def _merged(kept: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    rates = kept | {rate_name(key) or key: value for key, value in changes.items()}
    old, new = kept.get(TIERS, {}), changes.get(TIERS, {})
    if isinstance(old, dict) and isinstance(new, dict):
        # A tier's own multiplier would outrank the one that was just given.
        outranking = {"fast": None} if changes.get("fast_multiplier") is not None else {}
        tiers = {tier.lower(): each for table in (old, outranking, new) for tier, each in table.items()}
        rates[TIERS] = {tier: each for tier, each in tiers.items() if each is not None} or None
    return {name: value for name, value in rates.items() if value is not None}
