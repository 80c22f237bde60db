"""What Codex looks up on the web, through the model's server or with its own tool."""

from collections.abc import Iterable, Iterator

from agentloft.sources.actions import action, host_of
from agentloft.sources.events import Action
from agentloft.sources.records import Record

WEB_TOOL = "web__run"
# One call can hold several searches, pages to open, and texts to find in them.
TERMS = {"q": "query", "query": "query", "queries": "query", "url": "url", "ref_id": "url", "pattern": "pattern"}


def web_action(arguments: Record) -> Action:
    terms = web_terms(_strings("", arguments))
    host = None if "query" in terms else host_of(terms.get("url", "").partition("\n")[0])
    return action("web", host, "\n".join(terms.values()))


def web_terms(properties: Iterable[tuple[str, str]]) -> Record:
    """The queries, addresses and patterns, each on a line."""
    terms: dict[str, list[str]] = {}
    for name, value in properties:
        if name in TERMS and value:
            terms.setdefault(TERMS[name], []).append(value)
    return {name: "\n".join(dict.fromkeys(values)) for name, values in terms.items()}


def _strings(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, list | dict):
        for key, each in value.items() if isinstance(value, dict) else ((name, each) for each in value):
            yield from _strings(key, each)
