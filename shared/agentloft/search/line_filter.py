"""What a line of JSON must hold if some text is in it, so that most lines need not be decoded to be ruled out."""

import itertools
import json
import re
from unicodedata import normalize

from agentloft.search.texts import folded

# One word at a time: a prompt such as `/review cart` is put together from several places in its line.
_WORD = re.compile(r"[a-z0-9_]+|[^\x00-\x7f]+")
MOST_WORDS = 3
# Each letter that has two cases doubles the number of spellings.
MOST_CASED_LETTERS = 2
# The capitals that `folded` turns into ASCII, and `bytes.lower` does not.
_ODD_CAPITALS = "İ\u212a"
# A letter, digit or underscore at full width, in UTF-8 or escaped. They are too rare to be worth telling apart.
_WIDE = re.compile(rb"\xef(?:\xbc[\x90-\x99\xa1-\xba\xbf]|\xbd[\x81-\x9a])|\\uff(?:1[0-9]|[2-5])")


class LineFilter:
    def __init__(self, wanted: str) -> None:
        """The text is `folded`."""
        words = sorted(map(_manageable, _WORD.findall(wanted)), key=lambda word: -len(word.encode()))[:MOST_WORDS]
        self._words = [_patterns(word) for word in words]

    def passes(self, line: bytes) -> bool:
        lowered = line.lower()
        for patterns in self._words:
            for pattern in patterns:
                if pattern in lowered:
                    break
            else:
                return (b"\xef" in lowered or b"\\uff" in lowered) and bool(_WIDE.search(lowered))
        return True


def _patterns(word: str) -> set[bytes]:
    """A line that holds the word, in any case, holds one of these once `bytes.lower` has been over it."""
    if word.isascii():
        spellings = [word, *(capital for capital in _ODD_CAPITALS if folded(capital) in word)]
    else:
        spellings = ["".join(letters) for letters in itertools.product(*map(_cases, word))]
    patterns = set()
    # A Mac may spell a file's name with its accents apart from their letters.
    for spelling in {*spellings, *(normalize("NFD", each) for each in spellings if not word.isascii())}:
        # It also matches where JSON is nested in JSON, unless it has an escape after its start, as one emoji has.
        escaped = json.dumps(spelling)[1:-1]
        patterns |= {each.encode().lower() for each in (spelling, escaped)}
        patterns |= {escaped.replace("\\", "\\\\").encode().lower()} if "\\" in escaped[1:] else set()
    return patterns


def _cases(letter: str) -> set[str]:
    final_sigma = "ς" * (letter == "\u03c3")
    return {each for each in (letter, letter.upper(), final_sigma) if len(each) == 1}


def _manageable(word: str) -> str:
    cased = [place for place, letter in enumerate(word) if not letter.isascii() and len(_cases(letter)) > 1]
    return word[: cased[MOST_CASED_LETTERS]] if len(cased) > MOST_CASED_LETTERS else word
