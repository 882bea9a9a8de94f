import threading

import pytest

from deixis.core.errors import RunError
from deixis.core.execution import LocalExecutor


def test_threads_really_overlap_and_give_each_result_once():
    barrier = threading.Barrier(4, timeout=20)

    def double(number):
        barrier.wait()
        return 2 * number

    assert sorted(LocalExecutor().map(double, range(8), concurrency=4)) == [
        (number, 2 * number) for number in range(8)
    ]


def test_a_failure_starts_nothing_new_and_keeps_what_was_running():
    failed, started, results = threading.Event(), [], []

    def work(number):
        started.append(number)
        if number == 0:
            failed.set()
            raise RunError("over budget")
        failed.wait(20)
        threading.Event().wait(0.05)
        return number

    with pytest.raises(RunError):
        results.extend(LocalExecutor(workers=3).map(work, range(1000)))
    assert len(started) < 100
    assert sorted(item for item, _ in results) == sorted(started)[1:]
