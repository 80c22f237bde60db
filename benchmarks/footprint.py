"""What a running program costs, with all its processes."""

import time
from typing import NamedTuple

import psutil


class Footprint(NamedTuple):
    mebibytes: float
    percent_of_a_core: float

    def __str__(self) -> str:
        return f"{self.mebibytes:.0f} MiB PSS, {self.percent_of_a_core:.2f}% of a core"


def family_of(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def mebibytes_of(family: list[psutil.Process]) -> float:
    """PSS splits shared pages among those who share them. Only Linux has it."""
    sizes = [process.memory_full_info() for process in family]
    return float(sum(getattr(size, "pss", size.uss) for size in sizes)) / 2**20


def footprint_of(pid: int, seconds: float = 60) -> Footprint:
    family = family_of(pid)

    def busy_seconds() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in family)

    before = busy_seconds()
    time.sleep(seconds)
    return Footprint(mebibytes_of(family), (busy_seconds() - before) / seconds * 100)
