"""Gives every Python process that has this folder on its path the faults of macOS. Files in HOME steer them."""

import errno
import os
import socket
from pathlib import Path

import psutil

HOME = Path.home()
LARGEST_BROADCAST = 1472
_sendto = socket.socket.sendto


def _refusing_sendto(self, datagram, address):
    if len(datagram) > LARGEST_BROADCAST:
        raise OSError(errno.EMSGSIZE, os.strerror(errno.EMSGSIZE))
    return _sendto(self, datagram, address)


def _make_fail(owner, name, error):
    usual = getattr(owner, name)

    def call(*arguments, **options):
        failing = HOME / "failing" / name
        if failing.exists():
            os.utime(failing, (0, 0))  # tells the test that it has failed
            raise error(f"{name} syscall failed")
        return usual(*arguments, **options)

    setattr(owner, name, call)


socket.socket.sendto = _refusing_sendto
socket.gethostname = lambda: (HOME / "host-name").read_text()
_SYSTEM, _, *_VERSION = os.uname()
os.uname = lambda: os.uname_result((_SYSTEM, socket.gethostname(), *_VERSION))
for each in "cmdline", "environ":
    _make_fail(psutil.Process, each, SystemError)
for each in "open_files", "status", "cwd", "terminal":
    _make_fail(psutil.Process, each, RuntimeError)
for each in "pids", "net_if_stats":
    _make_fail(psutil, each, RuntimeError)
