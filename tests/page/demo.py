from tests.support.loft import AGENTLOFT
from tests.support.waiting import eventually


def start_demo(loft, *flags):
    """It takes the loft's port and token, so that `loft.ui` reaches it."""
    process = loft.spawn(AGENTLOFT, "demo", *(flags or ["--no-browser"]))

    def is_ready():
        if process.poll() is not None:
            raise RuntimeError(f"The demo ended:\n{loft.output()}")
        return loft.sign_in_url in loft.output() and loft.ui.get("/api/agent-activity").json()["peers"]

    eventually(is_ready, timeout=60)
    return process
