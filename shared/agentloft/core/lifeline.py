"""No orphans: a child's standard input is a pipe that only its parent holds, and which closes however that ends."""

import os
import signal
import threading
import time

GRACE_SECONDS = 2.5


def end_with_parent() -> None:
    def watch() -> None:
        while os.read(0, 4096):
            continue
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
