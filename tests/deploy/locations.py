"""Where the deploy files are, and the programs that judge them."""

import shutil
from pathlib import Path

import pytest

from agentloft.core.service_table import SERVICES

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
SERVICE_NAMES = [entry.name for entry in SERVICES]


def program(name):
    return shutil.which(name) or shutil.which(name, path=ROOT / ".tools/bin") or pytest.skip(f"There is no {name}.")
