"""Regular expressions of modules that every command imports. To compile them all takes a tenth of a report's time."""

import re
from typing import Any, AnyStr, Generic, cast


class _LazyPattern(Generic[AnyStr]):
    def __init__(self, pattern: AnyStr, flags: int) -> None:
        self.pattern: AnyStr = pattern
        self.flags = flags
        _made.append(self)

    def __getattr__(self, name: str) -> object:
        value = vars(self)[name] = getattr(re.compile(self.pattern, self.flags), name)
        return value


_made: list[Any] = []


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Compiled at its first use. Call its own methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _LazyPattern(pattern, flags))


def compile_patterns() -> None:
    """Before forking, so that the children find them in the cache of `re`, and share them."""
    for each in _made:
        re.compile(each.pattern, each.flags)
