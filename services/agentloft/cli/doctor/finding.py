"""What a check reports."""

from typing import Literal, Self

from agentloft.core.model import Shape


class Finding(Shape):
    check: str
    # A note is worth knowing, but may be just as the user wants it.
    level: Literal["ok", "note", "problem"]
    text: str
    fix: str | None = None

    @classmethod
    def of_error(cls, check: str, error: object) -> Self:
        """Our errors say what happened in their first sentence, and then what to do."""
        happened, _, advice = str(error).partition(". ")
        return cls(check, "problem", f"{happened}." if advice else happened, advice or None)
