"""An algorithm that can be asked keeps workers busy, and takes results as they arrive."""

import time

import numpy as np
import pytest

import edatui
from edatui.algorithms.proposer import Proposer
from edatui.selection.truncation import Truncation
from tests.support import comparable

PENDING = []


class Mutator(Proposer):
    """Changes the best string so far, so that each proposal depends on what has arrived."""

    name = "mutator"

    def propose(self, trials, count, rng):
        PENDING.append(len(trials.pending))
        best = trials.strings[trials.scores.argmax()] if len(trials) else np.zeros(60, np.int8)
        return best ^ (rng.random((count, 60)) < 0.2)

    def view(self, trials):
        return edatui.View(np.full((60, 2), 0.5))


@pytest.fixture
def uneven():
    def function(x):
        time.sleep(0.002 + 0.02 * x[:2].all())
        return float(x @ np.arange(60))

    return function


def strings_of(result):
    return [tuple(trial["string"]) for trial in result.trials if trial["method"] == "mutator"]


def test_a_free_worker_does_not_wait_for_a_slow_one(tmp_path):
    def first_waits_for_thirty_others(x):
        with (tmp_path / "calls").open("ab", buffering=0) as calls:
            calls.write(b".")
            first = calls.tell() == 1
        while first and (tmp_path / "calls").stat().st_size < 30:
            time.sleep(0.01)
        return float(x.sum())

    del PENDING[:]
    result = edatui.maximize(
        first_waits_for_thirty_others, 60, algorithm=Mutator(), workers=3, budget=40, timeout=60
    )
    assert result.evaluations == (tmp_path / "calls").stat().st_size == 40
    assert result.failed_evaluations == 0 and PENDING[:4] == [0, 1, 2, 2]


@pytest.mark.parametrize("workers", [3, 1])
def test_such_a_run_resumes_with_all_that_it_paid_for(tmp_path, workers, uneven):
    settings = {"algorithm": Mutator(), "seed": 1}
    first = edatui.maximize(uneven, 60, workers=3, budget=60, session=tmp_path / "a", **settings)
    second = edatui.maximize(
        uneven, 60, workers=workers, budget=90, resume=tmp_path / "a", **settings
    )
    assert second.evaluations == 90 and second.extra_calls <= 3 + 1 + 3
    assert strings_of(second)[: len(strings_of(first))] == strings_of(first)
    assert len(set(strings_of(second))) == len(strings_of(second))
    assert second.value == max(trial["value"] for trial in second.trials) >= first.value


def test_a_batch_size_gives_the_same_run_on_any_number_of_workers(uneven):
    settings = {"algorithm": Mutator(), "seed": 1, "budget": 50, "batch": 6}
    alone, shared = (edatui.maximize(uneven, 60, workers=w, **settings) for w in (1, 3))
    assert strings_of(alone) == strings_of(shared) and comparable(alone) == comparable(shared)


def test_noise_is_noticed_while_results_come_in_any_order():
    rng = np.random.default_rng(0)
    result = edatui.maximize(
        lambda x: x.sum() + rng.normal(), 60, algorithm=Mutator(), workers=3, budget=200
    )
    assert result.noisy and result.evaluations == len(result.trials) == 200
    assert abs(result.value - result.best.sum()) < 5 * result.value_error


def test_a_proposer_is_given_the_users_selection():
    schemes = set()

    class Selecting(Mutator):
        default_selection = Truncation()

        def propose(self, trials, count, rng):
            schemes.add(trials.selection.spec())
            return super().propose(trials, count, rng)

    edatui.maximize(sum, 60, algorithm=Selecting(), selection="tournament:size=3", budget=5)
    assert schemes == {"tournament:size=3"}
