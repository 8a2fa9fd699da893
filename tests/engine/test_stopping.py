"""`patience`, `callback`, and a run whose first trials all fail."""

import math
import time

import numpy as np
import pytest

import edatui
from tests.support import Logged, comparable, rugged

UMDA = {"algorithm": "umda:population=30", "seed": 1}


@pytest.mark.parametrize("patience", [1, 7, 3000])
@pytest.mark.parametrize("algorithm", ["auto", "random"])
def test_patience_is_exact_for_a_compiled_objective(algorithm, patience):
    result = edatui.run("trap:n=2000,k=5", algorithm=algorithm, seed=1, patience=patience)
    assert (result.stop, result.evaluations - result.best_at) == ("patience", patience)


def test_patience_stops_at_the_first_such_stretch_and_measures_the_best_again():
    function = Logged(rugged(40))
    result = edatui.maximize(function, 40, patience=45, **UMDA)
    records = np.flatnonzero(np.diff(np.maximum.accumulate([-np.inf, *function.values])) > 0) + 1
    assert result.stop == "patience" and np.diff(records).max() <= 45
    assert (result.best_at, result.evaluations) == (records[-1], records[-1] + 45 + 1)
    assert function.strings[-1] == tuple(result.best)


@pytest.mark.parametrize("how", [{"workers": 2}, {"vectorized": True}])
def test_patience_pays_for_no_more_in_batches(how):
    def batch(rows):
        return list(map(rugged(40), rows))

    function = batch if "vectorized" in how else rugged(40)
    alone = edatui.maximize(rugged(40), 40, patience=25, **UMDA)
    result = edatui.maximize(function, 40, patience=25, **UMDA, **how)
    assert (result.stop, result.value) == ("patience", alone.value)
    assert len(result.trials) == alone.evaluations


def test_patience_leaves_the_budget_and_the_initial_strings_alone():
    assert edatui.maximize(rugged(40), 40, patience=500, budget=60, **UMDA).stop == "budget"
    initial = [[0] * 6, [0] * 5 + [1], [0] * 4 + [1, 0], [1] * 6]
    result = edatui.maximize(lambda x: x.all(), 6, initial=initial, patience=1, **UMDA)
    assert (result.value, result.stop) == (1, "patience")


@pytest.mark.parametrize("noisy", [True, False])
def test_under_noise_patience_waits_for_real_gains_and_no_others(noisy):
    rng = np.random.default_rng(0)
    result = edatui.maximize(
        lambda x: x.sum() + rng.normal(), 40, patience=1000, noisy=noisy, algorithm="umda", seed=1
    )
    assert (result.stop, result.noisy) == ("patience", True)
    assert result.best.sum() >= 38 and result.evaluations < 10_000
    assert result.samples >= 10 and abs(result.value - result.best.sum()) < 4 * result.value_error


def test_patience_counts_across_a_resumption(tmp_path):
    function, path = rugged(40), tmp_path / "a.eda"
    whole = edatui.maximize(function, 40, patience=60, **UMDA)
    last = whole.best_at + 20
    edatui.maximize(
        function, 40, patience=60, session=path, callback=lambda t: t.id == last, **UMDA
    )
    assert comparable(edatui.maximize(function, 40, resume=path)) == comparable(whole)
    longer = edatui.maximize(function, 40, resume=path, patience=200)
    assert comparable(longer) == comparable(edatui.maximize(function, 40, patience=200, **UMDA))


@pytest.mark.parametrize("how", [{}, {"workers": 2}, {"timeout": 60}])
def test_the_callback_sees_each_trial_in_this_process(how):
    def function(config):
        return math.nan if config["a"] == 3 else {"value": config["a"] * config["b"], "size": 2}

    seen, space = [], {"a": range(9), "b": range(9)}
    result = edatui.maximize(function, space, budget=40, callback=seen.append, **UMDA, **how)
    rows = [(row["id"], {"a": row["a"], "b": row["b"]}, row["value"]) for row in result.trials]
    assert sorted(((t.id, t.config, t.value) for t in seen), key=lambda t: t[0]) == rows
    assert {t.measured.get("size") for t in seen} == {2, None}


@pytest.mark.parametrize("how", [{}, {"workers": 2}, {"vectorized": True}])
def test_true_from_the_callback_stops_and_noise_is_still_noticed(how):
    def function(x):
        time.sleep(0.01)
        return x.sum(axis=-1) + np.random.default_rng().normal(size=x.shape[:-1])

    result = edatui.maximize(
        function, 40, algorithm="umda:population=300", callback=lambda t: t.id == 5, **how
    )
    assert (result.stop, result.noisy) == ("callback", True)
    assert result.evaluations < (400 if "vectorized" in how else 100)


def test_only_true_stops():
    result = edatui.run("onemax:n=50", budget=30, callback=lambda trial: 12, **UMDA)
    assert (result.stop, len(result.trials)) == ("budget", 30)
    result = edatui.run("onemax:n=50", callback=lambda trial: trial.config.sum() > 35, **UMDA)
    assert result.stop == "callback" and result.value == result.trials[-1]["value"] > 35


def test_the_callback_is_not_told_of_replayed_or_known_trials(tmp_path):
    function, path, seen = rugged(40), tmp_path / "a.eda", []
    known = [{"string": [0] * 40, "value": -9.0}]
    edatui.maximize(
        function, 40, budget=50, session=path, known=known, callback=seen.append, **UMDA
    )
    result = edatui.maximize(function, 40, budget=80, resume=path, callback=seen.append)
    assert [trial.id for trial in seen] == [row["id"] for row in result.trials[1:]]


def test_an_exception_in_the_callback_keeps_the_result():
    values = iter(range(100))
    with pytest.raises(edatui.EdatuiError, match="callback failed on trial 4: Zero") as caught:
        edatui.maximize(
            lambda x: next(values), 40, keep_going=True, callback=lambda t: 1 / (t.id - 4), **UMDA
        )
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert (caught.value.result.value, caught.value.result.evaluations) == (3, 4)


def test_a_callback_must_be_a_function():
    with pytest.raises(edatui.InputError, match="callback"):
        edatui.maximize(sum, 4, callback=[print])


def failing():
    def broken(x):
        raise OSError("no licence")

    return broken


# Made by a function, so that workers get it by value.
broken = failing()


@pytest.mark.parametrize("workers", [1, 2])
def test_ten_errors_at_the_start_end_a_run_that_keeps_going(workers, tmp_path):
    settings = {"keep_going": True, "budget": 10**5, "workers": workers}
    with pytest.raises(edatui.ObjectiveError, match=r"first 10 trials.*no licence") as caught:
        edatui.maximize(broken, 40, session=tmp_path / "a.eda", **settings, **UMDA)
    result = caught.value.result
    assert result.failed_evaluations == result.evaluations
    assert result.stop == "error" and 10 <= len(result.trials) <= (10 if workers == 1 else 30)
    assert edatui.maximize(sum, 40, resume=tmp_path / "a.eda", changed=True, budget=60).value > 20


def test_other_failures_at_the_start_do_not():
    settings = {"keep_going": True, "budget": 30, **UMDA}
    assert edatui.maximize(lambda x: math.nan, 40, **settings).stop == "budget"
    known = [{"string": [0] * 40, "value": 1}]
    assert edatui.maximize(broken, 40, known=known, **settings).stop == "budget"
    calls = iter(range(100))
    once = edatui.maximize(lambda x: 1 if next(calls) == 9 else broken(x), 40, **settings)
    assert (once.stop, once.value) == ("budget", 1)


def test_quick_failures_do_not_outrun_a_slow_first_value():
    def function(x):
        return time.sleep(1) or 1 if x.all() else broken(x)

    initial = [[1] * 40, *np.eye(40, dtype=int)[:20].tolist()]
    result = edatui.maximize(
        function, 40, initial=initial, keep_going=True, budget=30, workers=2, **UMDA
    )
    assert (result.stop, result.value) == ("budget", 1)


def test_with_no_target_a_run_goes_past_the_optimum_and_resumes_so(tmp_path):
    path, options = tmp_path / "run.eda", {"algorithm": "umda", "seed": 1}
    assert edatui.run("onemax:n=20", **options).evaluations < 1000
    result = edatui.run("onemax:n=20", target="none", budget=1000, session=path, **options)
    assert (result.value, result.stop, result.evaluations) == (20, "budget", 1000)
    assert edatui.run("onemax:n=20", resume=path).stop == "budget"
    with pytest.raises(edatui.InputError, match=r"target=all: should be .* or else 'none'$"):
        edatui.run("onemax:n=20", target="all")
