"""The systemd user units: one for each service, under one target."""

import re
from collections.abc import Mapping

from agentloft.core.errors import InputError
from agentloft.core.service_table import SERVICES, ServiceEntry

TARGET = "agentloft.target"
SERVICE_UNITS = {f"agentloft-{entry.name}.service": entry for entry in SERVICES}


def unit_files(program: str, environment: Mapping[str, str]) -> dict[str, str]:
    """The text of each unit, by file name. `program` is in systemd's own syntax."""
    variables = "".join(f"Environment={quoted(f'{name}={value}')}\n" for name, value in sorted(environment.items()))
    services = {name: _service(entry, program, variables) for name, entry in SERVICE_UNITS.items()}
    return {TARGET: _target(), **services}


def quoted(word: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda match: f"\\x{ord(match[0]):02x}", word)
    return f'"{escaped.replace("%", "%%")}"'


def quoted_program(path: str) -> str:
    if re.search(r"""["'\\\x00-\x1f\x7f]""", path):
        raise InputError(f"systemd refuses a program whose path has a quote or backslash. Install elsewhere: {path}")
    return quoted(path)


def _target() -> str:
    wants = "".join(f"Wants={name}\n" for name in SERVICE_UNITS)
    return f"""\
[Unit]
Description=agentloft
{wants}
[Install]
WantedBy=default.target
"""


def _service(entry: ServiceEntry, program: str, variables: str) -> str:
    # No After=, since services find the broker whenever it is there. No sandbox either: for a user unit that means
    # a user namespace, from which the watcher could not see what the agents hold open.
    return f"""\
[Unit]
Description=agentloft {entry.name}: {entry.job}
PartOf={TARGET}
StartLimitIntervalSec=0

[Service]
ExecStart={program} run {entry.name}
{variables}SyslogIdentifier=agentloft-{entry.name}
Restart=always
RestartSec=2
NoNewPrivileges=yes
"""
