"""What the running services have imported, which is most of their memory."""

import os
import signal

from agentloft.sources.registry import SOURCE_TYPES
from tests.support.waiting import eventually

# Python runs this as it starts, and each fork keeps the handler.
REPORTER = """
import os, pathlib, signal, sys

def report(*_):
    draft = pathlib.Path(__file__).with_name(f"{os.getpid()}.draft")
    draft.write_text(" ".join(name for name, module in sys.modules.copy().items() if hasattr(module, "__file__")))
    draft.rename(draft.with_suffix(".modules"))

signal.signal(signal.SIGUSR1, report)
"""
NEEDLESS = {
    *("typer", "click", "rich", "pygments", "httpx", "pydantic.v1", "python_multipart", "uvicorn.main", "tomlkit"),
    *("multiprocessing", "psycopg", "genai_prices", "prometheus_client", "apprise", "nacl", "mcp", "websockets"),
    *("agentloft.sources.imitation", "agentloft.cost_api.team.upstream"),
    *("agentloft.notifier", "agentloft.responder", "agentloft.remote_link"),
}


def test_no_service_imports_what_it_has_no_use_for(loft, imitate, tmp_path):
    (folder := tmp_path / "reports").mkdir()
    (folder / "sitecustomize.py").write_text(REPORTER)
    loft.env["PYTHONPATH"] = str(folder)
    for source in SOURCE_TYPES:
        imitate(source.name).appear().prompt("A live one")
    up = loft.up()
    eventually(lambda: len(loft.agents()) == len(SOURCE_TYPES))

    def modules_of(pid):
        (folder / f"{pid}.modules").unlink(missing_ok=True)
        os.kill(pid, signal.SIGUSR1)
        return set(eventually(lambda: [each.read_text() for each in folder.glob(f"{pid}.modules")])[0].split())

    assert not modules_of(loft.pid_of("parser")) & {"agentloft.transcripts", "agentloft.waits.reports"}
    for route in "stats/report?by=project", "budgets", "sessions", "waits", "config", "office":
        loft.ui.get(f"/api/{route}").raise_for_status()
    modules = {each["name"]: modules_of(each["pid"]) for each in loft.status()["services"]} | {"up": modules_of(up.pid)}
    assert {name: found & NEEDLESS for name, found in modules.items() if found & NEEDLESS} == {}
    assert [name for name, found in modules.items() if "watchdog" in found] == ["watcher"]
    assert [name for name, found in modules.items() if "agentloft.parser" in found] == ["parser"]
