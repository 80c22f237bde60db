"""A session's id as tables show it, and as people type it."""

from agentloft.core.patterns import lazy_pattern

SHORT_ID_LENGTH = 8
# Hex digits or a UUID, perhaps after a word for the kind of log. A word has a letter that is no hex digit.
_RANDOM_NAME = lazy_pattern(r"(?:[a-z]*[g-z][a-z]*[-_])?([0-9a-f]{8}[0-9a-f-]{8,})")
# A time in hex digits, and then random letters.
_TIMED_NAME = lazy_pattern(r"[a-z]+_[0-9a-f]{12}[0-9A-Za-z]{14}")


def short_id(name: str) -> str:
    """Enough of a log's name to tell it by. A name that somebody chose is kept whole."""
    if _TIMED_NAME.fullmatch(name):
        return name[-SHORT_ID_LENGTH:]
    if not (match := _RANDOM_NAME.fullmatch(name)):
        return name
    # A version 7 UUID begins with the time, so sessions of one minute would look alike.
    return match[1][-SHORT_ID_LENGTH:] if match[1][13:15] == "-7" else match[1][:SHORT_ID_LENGTH]
