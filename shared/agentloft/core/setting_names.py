"""Names of settings as people type them: which setting one is, or may have been meant for."""

import functools
import re
from collections.abc import Iterable

from agentloft.core.patterns import lazy_pattern
from agentloft.core.settings import SETTINGS
from agentloft.core.text import one_line
from agentloft.core.user_messages import Message, message, sentences

# How like a setting's name an unknown one must be, from 0 to 1, to be taken for a misspelling of it.
LIKENESS = 0.8
PRIVACY_SETTINGS = [name for name, setting in SETTINGS.items() if "privacy" in setting.traits]
# Words of a name that was guessed and not looked up, as in `no_broadcast` or `[lan]`.
_PRIVACY_WORDS = lazy_pattern(
    r"broadcast|hidden|hide|shar(e|ing)|priva|exclude|ignore|project|team|peers|network|discover|(\b|_)lan(\b|_)"
)


def letters(name: str) -> str:
    return re.sub(r"[-_. ]", "", name.lower())


_BY_LETTERS = {letters(name): name for name in SETTINGS}


def setting_name(typed: str) -> str | None:
    """`udp-port`, `udpPort` and `UDP_PORT` are all `udp_port`."""
    return _BY_LETTERS.get(letters(typed))


def is_like(unknown: str, names: Iterable[str], likeness: float = LIKENESS) -> bool:
    import difflib

    return bool(difflib.get_close_matches(letters(unknown)[:64], [*map(letters, names)], n=1, cutoff=likeness))


@functools.lru_cache(256)
def _sounds_private(unknown: str) -> bool:
    """Each reading of the settings asks this of the same few variables."""
    names = [*PRIVACY_SETTINGS, "broadcast", "hidden", "sharing"]
    return bool(_PRIVACY_WORDS.search(unknown.lower())) or is_like(unknown, names)


def may_concern_privacy(unknown: str, value: object = None) -> bool:
    """For a table, the names inside it count too."""
    inside = value.items() if isinstance(value, dict) else ()
    return _sounds_private(unknown) or any(may_concern_privacy(*each) for each in inside)


def no_such_setting(unknown: str) -> Message:
    import difflib

    nearest = difflib.get_close_matches(unknown.lower()[:64], SETTINGS, n=1)
    advice = (
        message("setting.nearest", "Did you mean {name}?", name=nearest[0])
        if nearest
        else message("setting.listed", "`agentloft config` lists them all.")
    )
    return sentences(
        message("setting.unknown", "There is no setting named {name!r}.", name=one_line(unknown, 60)), advice
    )
