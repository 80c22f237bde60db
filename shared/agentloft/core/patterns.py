"""Regular expressions of modules that every command imports. To compile them all takes a tenth of a report's time."""

import re
from typing import AnyStr, Generic, cast


class _LazyPattern(Generic[AnyStr]):
    def __init__(self, pattern: AnyStr, flags: int) -> None:
        self.pattern: AnyStr = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        value = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return value


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Compiled at its first use. Call its own methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _LazyPattern(pattern, flags))
