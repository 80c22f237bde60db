"""What we tell the user: English text, with a code and values from which the page says it in the user's language.

The page's words for each code are in `gateway/ui/core/server-messages/`.
"""

from msgspec import Struct

from agentloft.core.text import encodable


class Message(Struct, frozen=True):
    text: str
    # None for text that only a command or a program ever gets.
    code: str | None = None
    values: dict[str, "str | Message"] = {}

    def __str__(self) -> str:
        return self.text


def message(code: str, template: str, /, **values: object) -> Message:
    """A value is plain text, or a message that is translated too."""
    kept = {name: value if isinstance(value, Message) else encodable(str(value)) for name, value in values.items()}
    return Message(template.format_map(kept), code, kept)


def sentences(*parts: Message | None) -> Message:
    """Several messages, one after another."""
    given = [part for part in parts if part]
    if len(given) == 1:
        return given[0]
    return Message(" ".join(map(str, given)), "sentences", {str(number): part for number, part in enumerate(given)})


def message_of(error: Exception) -> Message:
    given = error.args[0] if error.args else None
    return given if isinstance(given, Message) else Message(encodable(str(error)))
