import math
import os
import random
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

import edatui
from tests.support import ENVIRONMENT, Logged, comparable, rugged

UMDA = {"algorithm": "umda:population=20", "seed": 1}


def dawdling(f):
    def dawdle(x):
        time.sleep(random.SystemRandom().random() * 0.002)
        return f(x)

    return dawdle


def test_results_do_not_depend_on_workers(scheduler):
    f = dawdling(rugged(30))
    settings = {"budget": 130, "constraint": lambda x: x.sum() - 17, **UMDA}
    alone = comparable(edatui.maximize(f, 30, **settings))
    for workers in ({"workers": 2}, {"workers": 4}, {"scheduler": scheduler}):
        result = edatui.maximize(f, 30, **settings, **workers)
        assert comparable(result) == alone
        assert result.extra_calls == 0


def test_a_compiled_problem_gives_the_same_run_in_workers():
    settings = {"budget": 300, **UMDA}
    assert comparable(edatui.run("nk:n=30", workers=2, **settings)) == comparable(
        edatui.run("nk:n=30", **settings)
    )


def test_calls_past_the_target_are_journalled_and_used_on_resuming(tmp_path):
    log, path = tmp_path / "calls", tmp_path / "a.eda"

    def counted(x):
        with log.open("a") as stream:
            stream.write(".")
        return float(x.sum())

    alone = edatui.maximize(lambda x: float(x.sum()), 30, target=23, **UMDA)
    shared = edatui.maximize(counted, 30, target=23, workers=2, session=path, **UMDA)
    assert comparable(shared) | {"problem": ""} == comparable(alone) | {"problem": ""}
    calls = shared.evaluations + shared.extra_calls
    assert len(log.read_text()) == calls == len(edatui.load(path).evaluations)
    longer = edatui.maximize(counted, 30, budget=calls + 20, resume=path)
    assert len(log.read_text()) == longer.evaluations + longer.extra_calls
    # The three checks on resuming, and the repeats that had confirmed the target.
    assert longer.evaluations == calls + 20 and longer.extra_calls <= 3 + 2


def test_a_vectorised_function_gets_batches_and_the_same_run():
    f, shapes = Logged(rugged(30)), []

    def many(rows):
        shapes.append(rows.shape)
        return [f(row) for row in rows]

    batched = edatui.maximize(many, 30, vectorized=True, budget=111, **UMDA)
    single = edatui.maximize(rugged(30), 30, budget=111, **UMDA)
    assert comparable(batched) | {"problem": ""} == comparable(single) | {"problem": ""}
    assert len(f.values) == 111 and max(shapes) == (20, 30)
    with pytest.raises(edatui.ObjectiveError, match="one a row"):
        edatui.maximize(lambda rows: rows.sum(), 30, vectorized=True, budget=50, **UMDA)


def test_a_dead_worker_s_batch_is_retried(tmp_path):
    mark = tmp_path / "died"

    def mortal(x):
        if x.sum() > 18 and not mark.exists():
            mark.touch()
            os._exit(1)
        return float(x.sum())

    result = edatui.maximize(mortal, 30, budget=100, workers=2, **UMDA)
    assert mark.exists() and result.extra_calls > 0
    assert comparable(result) == comparable(edatui.maximize(mortal, 30, budget=100, **UMDA))


def test_a_worker_that_always_dies_is_reported():
    with pytest.raises(edatui.ObjectiveError, match="worker died") as caught:
        edatui.maximize(
            lambda x: os._exit(1) if x.sum() > 18 else x.sum(), 30, budget=500, workers=2, **UMDA
        )
    assert 0 < caught.value.result.value <= 18


def test_an_error_in_a_worker_is_that_of_the_same_string():
    def picky(x):
        return 1 / 0 if x.sum() > 18 else x.sum()

    messages = set()
    for workers in (1, 2):
        with pytest.raises(edatui.ObjectiveError) as caught:
            edatui.maximize(picky, 30, budget=500, workers=workers, **UMDA)
        messages.add(str(caught.value).partition("(")[0])
    assert len(messages) == 1


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_hung_evaluation_is_ended_and_ranks_last(on_cluster, scheduler, tmp_path):
    def hanging(x):
        if x.all():
            time.sleep(600)
        return float(x.sum())

    where = {"scheduler": scheduler} if on_cluster else {}
    children = set(psutil.Process().children())
    result = edatui.maximize(
        hanging, 2, algorithm="random", timeout=1, session=tmp_path / "a", **where
    )
    assert (result.value, result.failed_evaluations, result.stop) == (1, 1, "exhausted")
    assert sum(math.isnan(call.value) for call in edatui.load(tmp_path / "a").evaluations) == 1
    assert set(psutil.Process().children()) <= children


def test_a_function_from_main_works_without_a_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import edatui\n"
        "WEIGHT = 2\n"
        "def f(x): return WEIGHT * x.sum()\n"
        "print(edatui.maximize(f, 8, algorithm='umda', target=16, workers=2).value)\n"
    )
    done = subprocess.run([sys.executable, script], env=ENVIRONMENT, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("16.0\n", "")


def test_idle_workers_are_mentioned_once():
    with pytest.warns(edatui.EdatuiWarning, match="one string at a time") as said:
        edatui.maximize(np.sum, 10, algorithm="hillclimb", budget=80, workers=2)
    assert len(said) == 1


def test_a_mix_of_quick_and_slow_calls_gives_the_same_run():
    def uneven(x):
        time.sleep(0.06 * x[:3].all())
        return -float(x.sum())

    runs = [edatui.maximize(uneven, 30, budget=90, workers=count, **UMDA) for count in (1, 2)]
    assert comparable(runs[0]) == comparable(runs[1])


@pytest.mark.parametrize("limit", [{"target": 17}, {"time": 0.5}])
def test_the_end_of_a_run_does_not_wait_for_the_rest_of_its_batch(limit):
    def slow(x):
        time.sleep(0.03)
        return x.sum()

    result = edatui.maximize(slow, 30, algorithm="umda:population=2000", workers=2, seed=1, **limit)
    assert len(result.trials) < 200
