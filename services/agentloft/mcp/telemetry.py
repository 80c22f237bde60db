"""The MCP SDK and FastAPI both load OpenTelemetry, which we do not use."""

import os


def ignore_telemetry_variables() -> None:
    """Before either is imported. These are set for an agent, and fail here if they name a plug-in that we lack."""
    for name in [name for name in os.environ if name.startswith(("OTEL_PROPAGATORS", "OTEL_PYTHON_"))]:
        del os.environ[name]
