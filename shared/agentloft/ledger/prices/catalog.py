"""The genai-prices list, kept as a small file of our own.

Importing that library takes a quarter of a second and 30 MB, so a short-lived process converts it once.
"""

import contextlib
import importlib.util
import re
from pathlib import Path

import msgspec

from agentloft.core.errors import LedgerError
from agentloft.core.files import read_json, write_atomically
from agentloft.core.system.forking import ForkedTask
from agentloft.core.system.paths import Paths
from agentloft.core.system.spawning import python_command
from agentloft.core.user_messages import message
from agentloft.ledger.prices.rates import ModelPrices

# Raise it when an older file cannot be read as a `Catalog`. The user then has to fetch prices again.
FORMAT = 1
# Raise it with any change to `Catalog` or to the conversion.
CONVERSION = 2
# The plain letters that a pattern begins with, if it has no alternative outside brackets.
_OPENING = re.compile(r"\^([\w-]+)(?![?*{])(?:[^|()]|\([^()]*\))*\Z")

# Those that this process has begun, by the file that each is for.
_conversions: dict[Path, ForkedTask[bytes]] = {}


class Catalog(msgspec.Struct):
    origin: str
    # From `provider/name`, and from a provider's whole-name patterns, to a place in `models`.
    names: dict[str, int]
    patterns: list[tuple[str, str, int]]
    # Decoded only when asked for.
    models: list[msgspec.Raw]

    def find(self, providers: tuple[str, ...], name: str) -> ModelPrices | None:
        places = (self.names.get(f"{provider}/{name}") for provider in providers)
        place = next((place for place in places if place is not None), None)
        if place is None:
            matches = (
                place for maker, pattern, place in self.patterns if maker in providers and _matches(pattern, name)
            )
            place = next(matches, None)
        if place is None:
            return None
        return msgspec.structs.replace(msgspec.json.decode(self.models[place], type=ModelPrices), origin=self.origin)


def _matches(pattern: str, name: str) -> bool:
    """Every command looks up its models, and to compile each pattern would take it several milliseconds."""
    opening = _OPENING.match(pattern)
    return (not opening or name.startswith(opening[1])) and re.match(pattern, name) is not None


def fetched_file(paths: Paths) -> Path:
    return paths.data / "prices" / f"fetched-{FORMAT}.json"


class Catalogs:
    """The list that came with genai-prices and any that was fetched, the newer first: lists drop retired models."""

    def __init__(self, paths: Paths) -> None:
        spec = importlib.util.find_spec("genai_prices")
        if spec is None or spec.origin is None:
            raise LedgerError(
                message("prices.missing", "The package genai-prices is missing. Install agentloft again.")
            )
        self._installed = Path(spec.origin).with_name("data.py").stat()
        self._cache = paths.data / "prices" / f"bundled-{CONVERSION}-{self._installed.st_size}.json"
        self._fetched = fetched_file(paths)
        self._loaded: list[Catalog] = []

    def prepare(self) -> None:
        """Start the conversion, if one is needed, so that it runs beside other work. It forks, to spare our imports."""
        if not self._loaded and self._cache not in _conversions and not self._cache.exists():
            _conversions[self._cache] = ForkedTask(_bundled_list)

    def finish(self) -> None:
        """Keep what `prepare` began, even if no price was needed."""
        if (conversion := _conversions.pop(self._cache, None)) and (converted := conversion.result()):
            self._keep(converted)

    def load(self) -> list[Catalog]:
        if not self._loaded:
            self.finish()
            catalogs = [read_json(self._cache, Catalog) or self._convert()]
            if fetched := read_json(self._fetched, Catalog):
                catalogs.insert(0 if self._fetched.stat().st_mtime > self._installed.st_mtime else 1, fetched)
            self._loaded = catalogs
        return self._loaded

    def _convert(self) -> Catalog:
        import subprocess

        command = python_command("agentloft.ledger.prices.conversion")
        conversion = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if conversion.returncode:
            cause = conversion.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise LedgerError(
                message(
                    "prices.unreadable",
                    "Cannot read the price list of genai-prices ({cause}). Install agentloft again.",
                    cause=cause,
                )
            )
        self._keep(conversion.stdout)
        return msgspec.json.decode(conversion.stdout, type=Catalog)

    def _keep(self, converted: bytes) -> None:
        with contextlib.suppress(OSError):  # it can be made again
            write_atomically(self._cache, converted, durable=False)


def _bundled_list() -> bytes:
    """If it fails, `load` tries for itself, and says what is wrong."""
    from agentloft.ledger.prices.conversion import bundled_list

    return bundled_list()
