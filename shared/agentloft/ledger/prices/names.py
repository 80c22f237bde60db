"""The spellings of one model. Every rule is explicit: a name that is merely similar is another model."""

import re
from typing import NamedTuple

# The makers whose own price lists we use, in the order in which they are asked.
MAKERS = ("anthropic", "openai", "google", "deepseek", "x-ai", "mistral", "moonshotai", "zai", "minimax")
BEDROCK = "aws"

_BEDROCK_NAME = re.compile(r"(?:(global|us|us-gov|eu|apac|au|jp|ca)\.)?(?:anthropic|openai)\.(.+?)(?:-v\d+(?::\d+)?)?")
_SNAPSHOT = re.compile(r"([-@]20\d{6}|-20\d\d-\d\d-\d\d|-latest|@default)$")


class Spelling(NamedTuple):
    # To look up with the makers, the most exact first.
    names: tuple[str, ...]
    # To look up with Bedrock first, if it is one of its names.
    bedrock: str | None = None
    # True for a cloud route that is tied to a region, which costs more.
    regional: bool = False


def spelling_of(model: str) -> Spelling:
    # `openrouter/anthropic/claude-…` and Bedrock's ARNs name the route first. `[1m]` asks for the long context.
    name = model.strip().lower().rpartition("/")[2].removesuffix("[1m]")
    bedrock, regional = None, False
    if match := _BEDROCK_NAME.fullmatch(name):
        route, maker_name = match[1], name.removeprefix(f"{match[1]}.")
        regional = route != "global"
        bedrock, name = f"{'regional' if regional else 'global'}.{maker_name}", match[2]
    if name.startswith("claude"):
        name = name.replace(".", "-")
    return Spelling(tuple(dict.fromkeys((name, _SNAPSHOT.sub("", name)))), bedrock, regional)
