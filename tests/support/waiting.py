import time

import httpx


def eventually(probe, timeout=20):
    """Poll until `probe` returns something true, and return that. A failed assert or connection counts as no."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if result := probe():
                return result
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still {result!r} after {timeout} s")
        except (AssertionError, httpx.TransportError):
            if time.monotonic() > deadline:
                raise
        time.sleep(0.02)
