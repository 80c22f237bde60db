"""Real records with a few values swapped for wrong ones, which gets further into a reader than random JSON does."""

import copy
import json

from hypothesis import strategies as st

AWKWARD = [
    *(None, True, False, 0, -1, 1.5, 2**31 - 1, 2**63, -(10**30), 10**400, 1e308, float("inf"), float("nan")),
    *("", " ", "\0", "\ud800", "\x1b[2J", "/", "//", "../..", "a" * 5000, "/a" * 3000, "²", "http://["),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2199-12-31T23:59:59Z", "1999-01-01"),
    *([], {}, [[]], [None], [{}], ["a", "-c", 1], {"type": []}, [{"type": {}}]),
]
values = st.sampled_from(AWKWARD) | st.text() | st.integers()


def places(value):
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutated(records, chance, wrong):
    """Each record has a place overwritten: by a wrong value, or by one from elsewhere in these records."""
    records = copy.deepcopy(records)
    own = [holder[key] for holder, key in places(records) if not isinstance(holder[key], dict | list)]
    for record in records:
        if (spots := list(places(record))) and chance.random() < 0.7:
            for holder, key in chance.choices(spots, k=chance.randint(1, 4)):
                holder[key] = copy.deepcopy(chance.choice(chance.choice([wrong, wrong, own])))
    return records


def as_lines(records):
    return b"".join(json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in records)
