"""What `up` loads before it forks, so that the services share it.

A service gets a copy of each page that it writes to, and Python writes to every object that it uses. So importing or
building something after the fork costs several times its own size, in each service that does it.
"""

import gc
import importlib
import sys
from types import SimpleNamespace

import msgspec

from agentloft.core.installation import version
from agentloft.core.patterns import compile_patterns
from agentloft.core.service_table import find_service
from agentloft.core.system.machine import hardware_addresses
from agentloft.core.system.memory import fill_gaps, release_free_memory
from agentloft.core.topics import TOPICS

# What our libraries would import, and we never use. They do without a module that is None.
UNUSED = {
    "pydantic.v1": None,
    "python_multipart": None,
    "multipart": None,
    # Uvicorn's command line, with Click and multiprocessing.
    "uvicorn.main": SimpleNamespace(Server=None, main=None, run=None),
    # Uvicorn would use it only if it were given a `log_config`.
    "logging.config": SimpleNamespace(),
}
# What most services use comes first, so that it lies in few pages, and not in the gaps that FastAPI's imports leave.
SHARED = (
    *(find_service(name).module for name in ("broker", "peer-broadcast", "peer-discovery")),
    # The watcher and the parser import the rest of their code themselves, since no other service has a use for it.
    *(f"agentloft.sources.{name}" for name in ("registry", "signals", "actions", "commands", "diffs")),
    "agentloft.ledger.reports",
)
SHARED_FOR_HTTP = (
    *(find_service(name).module for name in ("cost-api", "gateway")),
    # They would import these once they serve.
    "anyio._backends._asyncio",
    "uvicorn.lifespan.off",
    "uvicorn.loops.asyncio",
)


def preload() -> None:
    usual = gc.get_threshold()
    # Importing leaves 3 MiB of garbage. Someone is waiting, so no object is looked at more than twice.
    gc.set_threshold(3000, 2**30)
    sys.modules.update(UNUSED | sys.modules)  # type: ignore[arg-type]
    for name in SHARED:
        importlib.import_module(name)
    _fill_caches()
    _import_fastapi()
    gc.collect()  # so that the last imports can use the room
    for name in SHARED_FOR_HTTP:
        importlib.import_module(name)
    if sys.version_info < (3, 13):
        sys._clear_type_cache()
    gc.freeze()  # or the collector would copy every shared page into each child
    gc.collect()  # it has nothing left to look at, but turns Python's lists of spare objects into gaps
    gc.set_threshold(*usual)
    fill_gaps()
    release_free_memory()


def _import_fastapi() -> None:
    """Of its dozens of models, one reads a request's token. The others can wait until `/openapi.json` is asked for."""
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    from fastapi.security import HTTPAuthorizationCredentials

    del BaseModel.model_config["defer_build"]
    HTTPAuthorizationCredentials.model_rebuild()


def _fill_caches() -> None:
    """With what several services would each work out."""
    version()
    compile_patterns()
    hardware_addresses()
    for topic in TOPICS.values():
        msgspec.msgpack.Decoder(topic.message)
