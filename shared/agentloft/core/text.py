"""Text from logs, peers and users, made safe to store and to show."""

import unicodedata

from agentloft.core.patterns import lazy_pattern

_SURROGATES = lazy_pattern("[\ud800-\udfff]")
_ESCAPE_SEQUENCES = lazy_pattern(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
# Control characters but tab and newline, and the marks that reorder what follows them.
_CONTROLS = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Those, and the characters that show nothing. A joiner or a variation selector has a use only after a letter or emoji.
_UNSEEN = lazy_pattern(
    f"{_CONTROLS.pattern}|[\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u2028\u2029\u2060-\u206f\u3164\ufeff\uffa0]"
    "|[\U000e0000-\U000e01ef]|(?<![^\x00-\x7f])[\u200c\u200d\ufe00-\ufe0f]+"
)


def encodable(text: str) -> str:
    """Replace lone surrogates, which SQLite, msgpack and JSON encoders all refuse."""
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return _SURROGATES.sub("\ufffd", text)
    return text


def printable(text: str) -> str:
    """Keep the lines, and drop all that a terminal would obey."""
    return _CONTROLS.sub("", _ESCAPE_SEQUENCES.sub("", encodable(text)))


def spelt_out(text: str) -> str:
    """Like `printable`, for text that the user must see all of: `<U+001B>` stands where a character was."""
    return _UNSEEN.sub(lambda match: "".join(f"<U+{ord(each):04X}>" for each in match[0]), encodable(text))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def one_line(text: str, limit: int = 200) -> str:
    return shorten(" ".join(printable(text[: limit * 20]).split()), limit)


def joined_lines(text: str, limit: int = 200) -> str:
    """One line in which two commands do not read as one."""
    return one_line(" ↵ ".join(filter(str.strip, text.split("\n"))), limit)


def both_ends(text: str, limit: int) -> str:
    """As `joined_lines`, but cut in the middle: the end of a command matters as much as its start."""
    line, tail = joined_lines(text, 3 * len(text)), limit // 3
    return line if len(line) <= limit else f"{line[: limit - tail - 3]} … {line[-tail:]}"


def caseless(name: str) -> str:
    """For comparing names. macOS stores an accent apart from its letter, and a keyboard does not."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def base_name(path: str) -> str:
    """Of a path of any system."""
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]
