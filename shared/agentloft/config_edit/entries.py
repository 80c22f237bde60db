"""Bringing one entry of a text to a wanted value, in the fewest edits, and checking that nothing else moved."""

from typing import Any

from agentloft.config_edit.syntax import Keys, Syntax, Table, value_at


def with_entry(syntax: Syntax, text: str, keys: Keys, wanted: object) -> str:
    """None removes the entry."""
    before = syntax.parse(text)
    changed = _merged(syntax, text, keys, value_at(before, keys), wanted)
    after = syntax.parse(changed)
    if value_at(after, keys) != wanted or _all_but(after, keys) != _all_but(before, keys):
        raise ValueError("its layout is one that we cannot change safely")
    return changed


def without_empty_parents(syntax: Syntax, text: str, keys: Keys, kept: Table) -> str:
    """Remove the tables around a removed entry that hold nothing, not even a comment, unless `kept` has them."""
    for length in range(len(keys) - 1, 0, -1):
        parent = keys[:length]
        if value_at(syntax.parse(text), parent) != {} or value_at(kept, parent) is not None:
            break
        shorter = with_entry(syntax, text, parent, None)
        if any(shorter.count(sign) < text.count(sign) for sign in "/#"):
            break
        text = shorter
    return text


def _merged(syntax: Syntax, text: str, keys: Keys, present: Any, wanted: Any) -> str:
    if present == wanted:
        return text
    if wanted is None:
        return syntax.drop(text, keys)
    if not (isinstance(present, dict) and isinstance(wanted, dict) and wanted):
        return syntax.put(text, keys, wanted)
    # Additions first: a TOML table that only its keys imply would vanish with the last of them.
    for key in wanted | present:
        text = _merged(syntax, text, (*keys, key), present.get(key), wanted.get(key))
    return text


def _all_but(table: Table, keys: Keys) -> Table:
    others = {key: value for key, value in table.items() if key != keys[0]}
    inner = _all_but(table.get(keys[0]) or {}, keys[1:]) if len(keys) > 1 else None
    return others | {keys[0]: inner} if inner else others
