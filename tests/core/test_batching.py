from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.core.batching import Batched


@given(st.lists(st.lists(st.integers(0, 9))))
def test_each_item_gets_its_own_result_however_little_is_remembered(calls):
    batched = Batched(size=3)
    for items in calls:
        assert batched(lambda new: [n * n for n in new], items) == [n * n for n in items]


def crowd(waiting):
    """The calls made and each caller's outcome, when `waiting` arrive during a call for 1."""
    batched, calls, started, go = Batched(), [], Event(), Event()

    def inverses(numbers):
        calls.append(sorted(numbers))
        started.set()
        go.wait()
        return [1 / n for n in numbers]

    with ThreadPoolExecutor(8) as pool:
        pool.submit(batched, inverses, [1])
        started.wait()
        outcomes = [pool.submit(batched, inverses, [n]) for n in waiting]
        while len(batched._waiting) < len(waiting):
            go.wait(0.01)
        go.set()
    return calls, outcomes


def test_threads_that_wait_share_the_next_call():
    calls, outcomes = crowd([1, 2, 4, 5])
    assert calls == [[1], [2, 4, 5]]
    assert [each.result() for each in outcomes] == [[1], [0.5], [0.25], [0.2]]


def test_a_bad_input_fails_only_its_own_caller():
    _, (good, bad, other) = crowd([2, 0, 4])
    assert good.result() + other.result() == [0.5, 0.25]
    with pytest.raises(ZeroDivisionError):
        bad.result()
