"""What a line of JSON must hold if some text is in it, so that most lines need not be decoded to be ruled out."""

import itertools
import json
import re

# What no writer escapes, however many times JSON is nested in JSON.
_PLAIN_ASCII = re.compile(r"[a-z0-9 _.,:;!?@#$%^*()\[\]{}|~-]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# Each letter that has two cases doubles the number of spellings.
MOST_CASED_LETTERS = 2


def patterns_for(text: str) -> set[bytes]:
    """A line that holds the text, in any case, holds one of these once `bytes.lower` has been over it."""
    text = text.lower()
    pieces = [*_PLAIN_ASCII.findall(text), *map(_manageable, _NOT_ASCII.findall(text))]
    piece = max(pieces, key=lambda each: len(each.strip().encode()), default="")
    if piece.isascii():
        return {piece.encode()}
    patterns = set()
    for letters in itertools.product(*map(_cases, piece)):
        spelling = "".join(letters)
        escaped = json.dumps(spelling)[1:-1]
        patterns |= {
            spelling.encode().lower(),
            escaped.lower().encode(),
            escaped.replace("\\", "\\\\").lower().encode(),
        }
    return patterns


def _cases(letter: str) -> set[str]:
    return {each for each in (letter, letter.upper(), letter.upper().lower()) if len(each) == 1}


def _manageable(run: str) -> str:
    cased = [place for place, letter in enumerate(run) if len(_cases(letter)) > 1]
    return run[: cased[MOST_CASED_LETTERS]] if len(cased) > MOST_CASED_LETTERS else run
