"""Amounts as people type them: dollars such as `$20`, `20 USD`, `20,50` or `1,200`, and counts such as `1.5M`."""

import re
import unicodedata

from agentloft.core.errors import InputError
from agentloft.core.text import one_line
from agentloft.core.user_messages import message

_DOLLARS = re.compile(r"(us ?\$|usd ?\$?|\$)? ?(?P<digits>[0-9.,' ]*[0-9.])(?P<kilo>k)? ?(?P<unit>.*)")
_UNITS = re.compile(r"(us ?\$|\$|usd|(us )?dollars?|美元|美金)?")
_OTHER_CURRENCY = re.compile(
    r"[€£¥₹₩₽₺]|(?<![a-z])((a|au|c|ca|hk|nt|nz|r|s)\$|(eur|euros?|gbp|pounds?|cny|rmb|yuan|jpy|yen|chf|cad|aud|nzd|hkd"
    r"|twd|sgd|inr|krw|brl|mxn|sek|nok|dkk|pln)(?![a-z]))|(?<!美)[元块円]"
)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?P<mark>[,.' ])[0-9]{3}((?P=mark)[0-9]{3})*((?!(?P=mark))[.,][0-9]*)?")
_PLAIN = re.compile(r"[0-9]+([.,][0-9]*)?|[.,][0-9]+")
_ONE_GROUP = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_WHOLE_COUNT = re.compile(r"[0-9]{1,15}|[0-9]{1,3}([,._ ][0-9]{3}){1,4}")
_SHORT_COUNT = re.compile(r"([0-9]{1,6}(?:[.,][0-9]{1,2})?) ?([kmb])")
_MULTIPLES = {"k": 10**3, "m": 10**6, "b": 10**9}


class AmbiguousAmountError(InputError):
    """Its message gives both readings."""


def count_meant(typed: str) -> int | None:
    text = typed.strip().lower()
    if _WHOLE_COUNT.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    match = _SHORT_COUNT.fullmatch(text)
    return round(float(match[1].replace(",", ".")) * _MULTIPLES[match[2]]) if match else None


def parse_dollars(typed: str, *, is_rate: bool = False) -> float:
    """A sum has cents at most, so `1,200` is twelve hundred. A rate may well be 1.2, and so must be unmistakable."""
    text, shown = " ".join(unicodedata.normalize("NFKC", typed).lower().split()), one_line(typed, 60)
    if _OTHER_CURRENCY.search(text):
        raise InputError(
            message(
                "amount.currency",
                "{value!r} is not in US dollars. Prices are, and agentloft knows no exchange rate. Convert it first.",
                value=shown,
            )
        )
    match = _DOLLARS.fullmatch(text)
    digits = match["digits"] if match and _UNITS.fullmatch(match["unit"]) else ""
    if not (match and (_GROUPED.fullmatch(digits) or _PLAIN.fullmatch(digits))):
        raise InputError(
            message("amount.bad", "{value!r} is not an amount. Write dollars as 20, 7.50 or 1,200.", value=shown)
        )
    return _number(digits, is_rate) * (1000 if match["kilo"] else 1)


def _number(digits: str, is_rate: bool) -> float:
    if _ONE_GROUP.fullmatch(digits):
        fraction, whole = float(digits.replace(",", ".")), re.sub("[.,]", "", digits)
        # Much of the world writes a thousand as 1.000, and a sum has no use for that last zero.
        if ("," in digits) if is_rate else ("." in digits and digits.endswith("0")):
            raise AmbiguousAmountError(
                message(
                    "amount.ambiguous",
                    "{value} may mean {fraction} or {whole}. Write one of those.",
                    value=digits,
                    fraction=f"{fraction:g}",
                    whole=whole,
                )
            )
        return fraction if "." in digits else float(whole)
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped["mark"], "")
    return float(digits.replace(",", "."))
