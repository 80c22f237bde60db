"""A long history is fetched from the disk before the workers come to it."""

import os
import resource

import pytest

from agentloft.core.system.disk import read_ahead
from tests.support.linux import linux_only
from tests.support.page_cache import drop_from_page_cache

pytestmark = linux_only("only it reads ahead.")

SIZE = 64 * 1024


def bytes_fetched_by(action):
    before = resource.getrusage(resource.RUSAGE_THREAD).ru_inblock
    action()
    return (resource.getrusage(resource.RUSAGE_THREAD).ru_inblock - before) * 512


@pytest.fixture
def old_logs(tmp_path):
    sample, *logs = paths = [tmp_path / f"{number}.jsonl" for number in range(9)]
    for path in paths:
        path.write_bytes(os.urandom(SIZE))
    drop_from_page_cache(paths)
    if bytes_fetched_by(sample.read_bytes) < SIZE:
        pytest.skip("The temporary folder is not on a disk.")
    return logs


def test_the_disk_is_asked_for_every_part_and_not_for_what_was_read_before(old_logs):
    parts = [(str(log), SIZE // 2, SIZE // 2) for log in old_logs]
    assert 4 * SIZE <= bytes_fetched_by(lambda: read_ahead(parts)) < 6 * SIZE


def test_nothing_is_asked_for_where_the_last_log_is_in_the_page_cache(old_logs):
    old_logs[-1].read_bytes()
    assert bytes_fetched_by(lambda: read_ahead([(str(log), 0, SIZE) for log in old_logs])) < SIZE


def test_a_log_that_is_gone_or_has_become_a_pipe_holds_up_no_other(old_logs):
    gone, pipe, other = old_logs[:3]
    gone.unlink()
    pipe.unlink()
    os.mkfifo(pipe)
    assert bytes_fetched_by(lambda: read_ahead([(str(log), 0, SIZE) for log in (gone, other, pipe)])) >= SIZE
