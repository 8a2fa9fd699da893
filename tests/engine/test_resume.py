import itertools
import shutil
import signal
import threading
import time

import numpy as np
import pytest

import edatui
from edatui.core import trial_table
from edatui.engine.custom import file_problem
from tests.support import Logged, comparable, rugged


class Drifter(edatui.Algorithm):
    """Stands for an algorithm whose path changes between versions."""

    name = "drifter"

    def steps(self, search):
        search.rng.random(Drifter.skip[0])
        while True:
            search.evaluate(search.random_strings(5))
            yield edatui.View(np.full((search.n, 2), 0.5))


Drifter.skip = [0]


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "a.eda"
    edatui.maximize(rugged(30), 30, algorithm="p3", seed=3, budget=200, session=path)
    return path


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"function": rugged(30, seed=1)}, "objective has changed"),
        ({"function": rugged(31), "n": 31}, "another problem"),
        ({"alphabet": 3}, "another problem"),
        ({"algorithm": "umda"}, "algorithm p3"),
        ({"seed": 4}, "seed 3"),
        ({"constraint": lambda x: 0}, "another problem"),
    ],
)
def test_another_run_is_refused_with_the_session_untouched(saved, change, complaint):
    before = saved.read_bytes()
    settings = {"function": rugged(30), "n": 30, "budget": 400, "resume": saved} | change
    with pytest.raises(edatui.InputError, match=complaint):
        edatui.maximize(**settings)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_the_session_supplies_the_algorithm_and_seed(saved):
    resumed = edatui.maximize(rugged(30), 30, budget=400, resume=saved)
    whole = edatui.maximize(
        rugged(30), 30, algorithm="p3", seed=3, budget=400, session=saved.with_name("b")
    )
    assert comparable(resumed) == comparable(whole)
    assert edatui.load(saved).improvements == edatui.load(saved.with_name("b")).improvements


def test_a_budget_already_spent_costs_only_the_checks(tmp_path):
    f, path = Logged(rugged(30)), tmp_path / "a.eda"
    before = edatui.maximize(f, 30, algorithm="p3", budget=200, session=path)
    after = edatui.maximize(f, 30, budget=100, resume=path)
    assert len(f.values) - 200 == after.extra_calls <= 3
    assert comparable(after) == comparable(before)


def test_a_compiled_problem_resumes_by_running_again(tmp_path):
    path, problem = tmp_path / "a.eda", "trap:n=100,k=5"
    edatui.run(problem, algorithm="p3", seed=1, budget=3000, session=path)
    resumed = edatui.run("trap:k=5,n=100", budget=6000, resume=path)
    whole = edatui.run("trap:k=5,n=100", algorithm="p3", seed=1, budget=6000)
    assert comparable(resumed) == comparable(whole)
    with pytest.raises(edatui.InputError, match="another problem"):
        edatui.run("trap:n=100,k=4", resume=path)


def test_on_another_path_the_best_is_kept_and_the_budget_holds(tmp_path, monkeypatch):
    path, f = tmp_path / "a.eda", Logged(rugged(30))
    first = edatui.maximize(f, 30, algorithm=Drifter(), seed=1, budget=500, session=path)
    monkeypatch.setattr(Drifter, "skip", [1000])
    second = edatui.maximize(f, 30, algorithm=Drifter(), budget=505, resume=path)
    assert second.value == max(f.values) >= first.value
    assert second.evaluations == 505 == len(f.values) - second.extra_calls
    assert second.extra_calls <= 3
    assert second.probabilities is not None


def test_a_full_journal_drops_cheap_calls_which_are_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(trial_table, "FULL_BYTES", 100 * (30 + 128))
    monkeypatch.setattr(trial_table, "SLOW_SECONDS", 60)
    path = tmp_path / "a.eda"
    edatui.maximize(rugged(30), 30, seed=1, budget=300, session=path)
    assert len(edatui.load(path).evaluations) == 100
    resumed = edatui.maximize(rugged(30), 30, budget=500, resume=path)
    assert comparable(resumed) == comparable(edatui.maximize(rugged(30), 30, seed=1, budget=500))


def test_a_noisy_run_keeps_its_draws(tmp_path):
    path, rng = tmp_path / "a.eda", np.random.default_rng(0)
    f = Logged(lambda x: x.sum() + rng.normal())
    edatui.maximize(f, 20, seed=1, budget=400, session=path)
    result = edatui.maximize(f, 20, budget=900, resume=path)
    assert result.noisy and result.evaluations == len(f.values) - 1 == 900
    del f.values[400]  # the check
    assert [call.value for call in edatui.load(path).evaluations] == f.values
    with pytest.raises(edatui.InputError, match="has changed"):
        edatui.maximize(Logged(lambda x: f(x) - 100), 20, budget=999, resume=path)


def test_a_session_being_written_is_refused_but_a_copy_is_not(tmp_path):
    path, waiting, go_on = tmp_path / "a.eda", threading.Event(), threading.Event()

    def held(x):
        if not waiting.is_set():
            waiting.set()
            go_on.wait()
        return float(x.sum())

    settings = {"seed": 1, "budget": 50, "session": path}
    writer = threading.Thread(target=edatui.maximize, args=(held, 20), kwargs=settings)
    writer.start()
    try:
        assert waiting.wait(100)
        with pytest.raises(edatui.InputError, match="still being written"):
            edatui.maximize(sum, 20, resume=path)
        copy = shutil.copy(path, tmp_path / "copy.eda")
        assert edatui.maximize(held, 20, resume=copy).evaluations == 50
    finally:
        go_on.set()
        writer.join()


def test_an_interrupt_in_the_objective_loses_nothing(tmp_path):
    def impatient(x):
        if len(f.strings) == 41:
            raise KeyboardInterrupt
        return rugged(30)(x)

    f = Logged(impatient)
    result = edatui.maximize(f, 30, seed=1, budget=99, session=tmp_path / "a.eda")
    assert (result.stop, result.value) == ("interrupted", max(f.values))
    assert [call.value for call in edatui.load(result.session).evaluations] == f.values
    assert edatui.maximize(f, 30, resume=result.session).evaluations == 99


def test_the_constraint_must_be_the_same(tmp_path):
    path, most = tmp_path / "a.eda", [3]
    settings = {"constraint": lambda x: x.sum() - most[0], "budget": 40}
    edatui.maximize(sum, 12, session=path, **settings)
    with pytest.raises(edatui.InputError, match="with a constraint"):
        edatui.maximize(sum, 12, budget=80, resume=path)
    with pytest.raises(edatui.InputError, match="was edited"):
        edatui.maximize(sum, 12, constraint=lambda x: x.sum() - 5, budget=80, resume=path)
    most[0] = 1
    with pytest.raises(edatui.InputError, match="now infeasible"):
        edatui.maximize(sum, 12, resume=path, **settings)


def test_the_timeout_is_inherited_and_a_longer_one_tries_again(tmp_path):
    path, cured = tmp_path / "a.eda", tmp_path / "cured"

    def hanging(x):
        time.sleep(600 * (x.all() and not cured.exists()))
        return x.sum()

    edatui.maximize(hanging, 2, initial="00", algorithm="random", timeout=1, budget=1, session=path)
    assert edatui.maximize(hanging, 2, budget=20, resume=path).value == 1
    cured.touch()
    assert edatui.maximize(hanging, 2, budget=20, timeout=60, resume=path).value == 2


def test_a_value_made_up_after_a_signal_is_dropped(tmp_path):
    def forgiving(x):
        try:
            if len(f.strings) == 10:
                signal.raise_signal(signal.SIGINT)
            return 10 + x.sum()
        except BaseException:
            return 0

    f = Logged(forgiving)
    with pytest.warns(edatui.EdatuiWarning, match="interrupted"):
        result = edatui.minimize(f, 30, budget=99, session=tmp_path / "a.eda")
    assert result.value == min(f.values[:9]) and len(edatui.load(result.session).evaluations) == 9


def test_on_another_path_all_trials_inform_the_search(tmp_path, monkeypatch):
    class Informed(Drifter):
        def steps(self, search):
            given.append((len(search.initial), len(search.trials)))
            yield from super().steps(search)

    path, given, f = tmp_path / "a.eda", [], Logged(rugged(30))
    edatui.maximize(f, 30, algorithm=Informed(), seed=1, budget=400, session=path)
    monkeypatch.setattr(Drifter, "skip", [1000])
    edatui.maximize(f, 30, algorithm=Informed(), budget=500, resume=path)
    assert given[-1] == (len(set(f.strings[:400])), 400)
    # The new path is the one that a later resumption replays.
    del given[:]
    third = edatui.maximize(f, 30, algorithm=Informed(), budget=600, resume=path)
    assert len(given) == 1 and third.evaluations == 600 and third.extra_calls <= 3 + 3 + 2


class Edited:
    """An objective whose data change, which no digest of its code can show."""

    def __init__(self, function):
        self.function, self.calls = [function], []

    def __call__(self, x):
        self.calls.append(tuple(x.tolist()))
        return self.function[0](x)


WEIGHTS = np.arange(1.0, 9.0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (np.sum, lambda x: x.sum() + 100 * (x[0] == 0)),
        (lambda x: 1e9 + x @ WEIGHTS, lambda x: 1e9 - x @ WEIGHTS),
        (lambda x: np.nan, np.sum),
    ],
)
def test_other_values_are_refused_until_the_change_is_declared(tmp_path, before, after):
    path, f = tmp_path / "a.eda", Edited(before)
    edatui.maximize(f, 8, algorithm="random", budget=2000, session=path)
    f.function[0] = after
    with pytest.raises(edatui.InputError, match=r"has changed.*changed=True"):
        edatui.maximize(f, 8, resume=path)
    result = edatui.maximize(f, 8, resume=path, changed=True)
    optimum = max(after(np.array(x)) for x in itertools.product((0, 1), repeat=8))
    assert (result.value, result.stop, result.noisy) == (optimum, "exhausted", False)
    assert all(entry.value == after(entry.string) for entry in result.top)
    assert result.failed_evaluations == 0
    assert all(t["value"] == after(t["string"]) for t in result.trials if t["state"] == "done")
    assert not edatui.maximize(f, 8, known=result.trials, budget=9).noisy
    assert comparable(edatui.load(path).result) == comparable(result)
    assert edatui.load(path).improvements[-1].value == optimum
    assert edatui.maximize(f, 8, resume=path).value == optimum


def test_an_edit_is_refused_though_no_stored_value_shows_it_but_a_comment_is_none(tmp_path):
    source, path = tmp_path / "edited.py", tmp_path / "a.eda"

    def run(code, **settings):
        source.write_text(code)
        return edatui.run(file_problem(f"{source}:f", n=40, sense="min"), **settings)

    run("def f(x):\n    return x.sum() - 9 * x.all()\n", budget=20, session=path)
    commented = "# Ones.\ndef f(x):\n\n    return x.sum() - 9 * x.all()  # rare\n"
    assert run(commented, budget=30, resume=path).evaluations == 30
    with pytest.raises(edatui.InputError, match="was edited"):
        run("def f(x):\n    return x.sum() - 99 * x.all()\n", budget=40, resume=path)


@pytest.mark.parametrize("algorithm", ["auto", "umda"])
def test_a_mended_objective_keeps_its_values_and_tries_its_failures_again(tmp_path, algorithm):
    path, f = tmp_path / "a.eda", Edited(lambda x: 1 / 0 if x[0] else rugged(30)(x))
    first = edatui.maximize(
        f,
        30,
        algorithm=algorithm,
        budget=150,
        seed=1,
        keep_going=True,
        session=path,
        initial=[[0] * 30],
    )
    failed = {tuple(t["string"]) for t in first.trials if t["state"] == "failed"}
    done = set(f.calls) - failed
    f.function[0], f.calls = rugged(30), []
    second = edatui.maximize(f, 30, budget=250, resume=path, changed=True)
    assert failed and failed <= set(f.calls) and len(done & set(f.calls)) <= 12
    assert (second.evaluations, second.failed_evaluations) == (250, 0)
    assert 150 + len(f.calls) == second.evaluations + second.extra_calls
    assert {tuple(entry.string) for entry in second.top} <= set(f.calls)
    copy, calls = shutil.copy(path, tmp_path / "b.eda"), len(f.calls)
    third = edatui.maximize(f, 30, budget=300, resume=copy)
    assert third.evaluations == 300 and len(f.calls) - calls <= 50 + 3 + 2


def test_the_call_that_ended_a_run_is_made_again(tmp_path):
    path, f = tmp_path / "a.eda", Edited(lambda x: 1 / (len(f.calls) != 25) * rugged(30)(x))
    with pytest.raises(edatui.ObjectiveError):
        edatui.maximize(f, 30, algorithm="p3", seed=1, budget=99, session=path)
    whole = edatui.maximize(Edited(rugged(30)), 30, algorithm="p3", seed=1, budget=99)
    assert comparable(edatui.maximize(f, 30, resume=path)) == comparable(whole)


def test_noise_that_a_short_run_missed_is_no_change(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "a.eda"
    f = Edited(lambda x: 1 / (len(f.calls) != 5) * (x.sum() + rng.normal()))
    with pytest.raises(edatui.ObjectiveError):
        edatui.maximize(f, 20, budget=99, session=path)
    result = edatui.maximize(f, 20, resume=path)
    assert result.noisy and result.evaluations == 99


def test_the_time_limit_is_for_new_evaluations(tmp_path):
    class Ponderer(Drifter):
        def steps(self, search):
            for step in super().steps(search):
                time.sleep(0.01)
                yield step

    path = tmp_path / "a.eda"
    edatui.run("trap:n=100", algorithm=Ponderer(), budget=500, session=path)
    # The replay takes a second.
    assert edatui.run("trap:n=100", algorithm=Ponderer(), time=0.5, resume=path).evaluations > 500


def test_another_space_is_refused_with_its_variable(tmp_path):
    path = tmp_path / "a.eda"
    edatui.maximize(len, {"a": [1, 2], "b": ["x", "y"]}, session=path, budget=3)
    with pytest.raises(edatui.InputError, match="variable 'b'"):
        edatui.maximize(len, {"a": [1, 2], "b": ["y", "x"]}, resume=path, changed=True)


@pytest.mark.parametrize("kind", ["spike", "failure", "constraint"])
def test_chance_is_not_taken_for_a_change(tmp_path, kind):
    def function(x):
        calls.append(x)
        if len(calls) == 60:
            raise KeyboardInterrupt
        if kind == "failure" and rng.random() < 0.2:
            raise OSError
        return x.sum() + 20 * (kind == "spike" and rng.random() < 0.05)

    def constraint(x):
        return x.sum() - 16 + (rng.normal(0, 3) if kind == "constraint" else 0)

    settings = {"algorithm": "umda:population=99", "constraint": constraint, "keep_going": True}
    for seed in range(10):
        calls, rng, path = [], np.random.default_rng(seed), tmp_path / f"{seed}.eda"
        edatui.maximize(function, 30, budget=300, seed=seed, session=path, **settings)
        assert edatui.maximize(function, 30, resume=path, **settings).evaluations == 300


def test_a_noisy_objective_that_has_moved_is_refused_and_then_measured_anew(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "a.eda"
    f = Edited(lambda x: x.sum() + rng.normal(0, 0.1))
    edatui.maximize(f, 20, algorithm="p3", budget=300, seed=1, session=path)
    f.function[0] = lambda x: x.sum() - 5 + rng.normal(0, 0.1)
    with pytest.raises(edatui.InputError, match="has changed"):
        edatui.maximize(f, 20, resume=path)
    result = edatui.maximize(f, 20, resume=path, changed=True)
    assert result.samples >= 10 and result.value == pytest.approx(result.best.sum() - 5, abs=0.15)
    assert result.evaluations == 300


def test_one_change_after_another_keeps_the_budget_and_the_best(tmp_path):
    path, f = tmp_path / "a.eda", Edited(np.sum)
    edatui.maximize(f, 20, algorithm="umda", budget=50, seed=1, session=path)
    f.function[0] = lambda x: x.sum() - 100
    second = edatui.maximize(f, 20, budget=150, resume=path, changed=True)
    third = edatui.maximize(f, 20, resume=path, changed=True)
    assert (third.evaluations, third.value) == (150, second.value)
    known = [{"string": "0" * 20, "value": -100}]
    assert edatui.maximize(f, 20, resume=path, known=known, budget=170).evaluations == 170


def test_what_a_mended_objective_measures_again_is_marked_as_a_repeat(tmp_path):
    path, options = tmp_path / "a.eda", {"algorithm": "random", "seed": 1}
    first = edatui.maximize(sum, 30, budget=30, session=path, **options)
    second = edatui.maximize(lambda x: sum(x) + 1, budget=40, resume=path, changed=True)
    methods = [trial["method"] for trial in second.trials[len(first.trials) :]]
    assert methods[:10] == ["repeat"] * 10 and "random" in methods
