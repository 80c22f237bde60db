"""Giving freed memory back to the system. Only glibc needs telling: by itself it keeps nearly all of it."""

import ctypes

_LIBC = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_LIBC, "gnu_get_libc_version")
_M_ARENA_MAX = -8
# For each size of block.
_GAP_BYTES = 16_000


def use_one_heap() -> None:
    """Before any thread starts. Each would get a heap of its own, whose end `malloc_trim` leaves alone."""
    if _IS_GLIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 1)


def fill_gaps() -> None:
    """Before forking. A child that put one object in a gap among ours would get a copy of the whole page."""
    for size in range(16, 513, 16):
        for _ in range(_GAP_BYTES // size):
            ctypes.pythonapi.PyObject_Malloc(ctypes.c_size_t(size))
    for size in range(1032, 0, -144):
        for _ in range(_GAP_BYTES // size):
            _LIBC.malloc(ctypes.c_size_t(size))


def release_free_memory() -> None:
    if _IS_GLIBC:
        _LIBC.malloc_trim(ctypes.c_size_t(0))
