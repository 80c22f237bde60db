"""httpx, for asking this installation's own services."""

import sys
from typing import Any

# httpx would import its own command line, with Rich and Pygments: two thirds of its time and memory. It does without.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

import httpx  # noqa: E402

__all__ = ["LOCAL", "httpx"]

# Our services speak plain HTTP, so no certificates are loaded. A proxy must not see their tokens.
LOCAL: dict[str, Any] = {"verify": False, "trust_env": False}
