"""Noise that is noticed in the middle of a run."""

import numpy as np
import pytest

import edatui
from tests.algorithms.functions import traps
from tests.support import Logged


@pytest.fixture
def noticed_at(monkeypatch):
    """Makes a logged objective that is `before` up to a call, and then `after` and known noisy."""
    searches, make = [], edatui.Search.__init__

    def keep(search, *arguments, **options):
        make(search, *arguments, **options)
        searches.append(search)

    monkeypatch.setattr(edatui.Search, "__init__", keep)

    def objective(call, before, after):
        def function(x):
            if len(f.values) < call:
                return before(x)
            searches[-1].door["noisy"] = True
            return after(x)

        f = Logged(function)
        return f

    return objective


@pytest.mark.parametrize("call", [10, 150, 400, 1500])
def test_auto_goes_on_and_shows_no_false_terms(noticed_at, call):
    rng = np.random.default_rng(0)
    f = noticed_at(call, traps, lambda x: traps(x) + rng.normal(0, 0.1))
    result = edatui.maximize(f, 60, seed=1, budget=call + 12_000)
    assert traps(result.best) == 60
    assert all(len({position // 4 for position in group}) == 1 for group in result.groups)


@pytest.mark.parametrize(
    "algorithm",
    [
        "auto",
        "p3",
        "hillclimb",
        "gomea:population=30",
        "ltga:population=30",
        "hboa:population=200",
        "umda:population=100,archive=true",
    ],
)
def test_scores_from_before_a_drop_of_the_level_do_not_block_the_search(noticed_at, algorithm):
    f = noticed_at(40 if ":" not in algorithm else 250, lambda x: x.sum() + 100.0, np.sum)
    edatui.maximize(f, 60, algorithm=algorithm, seed=1, budget=9000)
    assert np.sum(f.strings, axis=1).max() >= 59


def test_a_population_that_still_improves_is_not_restarted(noticed_at):
    sizes = set()

    class Slow(edatui.PopulationAlgorithm):
        def generations(self, search, size):
            sizes.add(size)
            for ones in range(60):
                score = search.evaluate(np.arange(60) < ones)
                yield edatui.Generation(score - np.arange(size), edatui.View(np.full((60, 2), 0.5)))

    f = noticed_at(10, lambda x: x.sum() + 100.0, np.sum)
    edatui.maximize(f, 60, algorithm=Slow(), seed=1, budget=50)
    assert sizes == {16}
