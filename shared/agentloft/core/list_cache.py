"""For a long list that comes again and again, with only a few of its items replaced."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class ListCache(Generic[T, R]):
    """An item is known by its identity, so none may be changed in place."""

    def __init__(self, function: Callable[[T], R]) -> None:
        self._function = function
        # An item is kept with its result, or another object could get its id.
        self._known: dict[int, tuple[T, R]] = {}

    def map(self, items: Iterable[T]) -> list[R]:
        """The function is called only for those that the last list did not have."""
        pairs = [self._known.get(id(item)) or (item, self._function(item)) for item in items]
        self._known = {id(pair[0]): pair for pair in pairs}
        return [result for _, result in pairs]
