import math
import pickle
import re
import runpy
import statistics
from operator import itemgetter
from pathlib import Path

import optuna
import pytest
from edatui_optuna import EdatuiSampler
from edatui_optuna.inference import InferredSpace
from optuna.testing import pytest_samplers

import edatui

HERE = Path(__file__).parent
bowl, network, dependent, medians = itemgetter("bowl", "network", "dependent", "medians")(
    runpy.run_path(str(HERE / "objectives.py"))
)


class TestOptunasOwn(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.SingleOnlySamplerTestCase,
):
    @pytest.fixture
    def sampler(self):
        return lambda: EdatuiSampler(seed=1)


def optimise(objective, trials, seed=1, direction="minimize", n_jobs=1, **options):
    study = optuna.create_study(direction=direction, sampler=EdatuiSampler(seed=seed, **options))
    study.optimize(objective, trials, n_jobs=n_jobs, catch=ZeroDivisionError)
    return study


@pytest.mark.parametrize("objective", [bowl, network, dependent])
def test_it_is_not_behind_tpe(objective):
    tpe = optuna.samplers.TPESampler
    assert medians(objective, EdatuiSampler, 5, [50]) <= medians(objective, tpe, 5, [50])


def test_a_float_gets_ever_finer():
    assert (
        optimise(lambda trial: abs(trial.suggest_float("x", 0, 10) - math.pi), 130).best_value
        < 2e-3
    )


def test_the_readme_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search("```python(.*?)```", (HERE.parent / "README.md").read_text(), re.DOTALL)[1], {})


def test_both_directions_are_the_same_search():
    up = optimise(lambda trial: -bowl(trial), 30, direction="maximize")
    assert [t.params for t in up.trials] == [t.params for t in optimise(bowl, 30).trials]


def test_conditions_are_found():
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(network, 30)
    assert InferredSpace(study.trials).conditions == {
        "momentum": ("method", [1]),
        "units 1": ("layers", [2, 3]),
        "units 2": ("layers", [3]),
    }


def test_a_moved_range_is_searched():
    study = optimise(bowl, 20)
    study.optimize(lambda trial: abs(trial.suggest_float("x", 20, 30) - 24) - 1, 30)
    assert study.best_params["x"] == pytest.approx(24, abs=0.2)


def test_odd_parameters():
    def objective(trial):
        trial.suggest_categorical("twice", [1, 1, math.nan, "1", True])
        trial.suggest_categorical(" value\n", [None, math.inf])
        trial.suggest_int("huge", 0, 2**62)
        trial.suggest_float("narrow", 1, 1 + 1e-14)
        trial.suggest_float("fixed", 3, 3)
        return -math.inf if trial.number == 15 else trial.suggest_float("value", 0, 1)

    assert {t.state.name for t in optimise(objective, 25).trials} == {"COMPLETE"}


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_a_small_space_is_used_up_before_anything_is_repeated(n_jobs):
    def objective(trial):
        return trial.suggest_int("a", 1, 5) * trial.suggest_int("b", 1, 4)

    study = optimise(objective, 1)
    study.optimize(objective, 24, n_jobs=n_jobs)
    assert len({tuple(t.params.values()) for t in study.trials}) == 20


def test_a_session_holds_every_kind_of_trial(tmp_path):
    def objective(trial):
        value = bowl(trial)
        if trial.params["x"] > 6:
            raise optuna.TrialPruned
        return value + 0 / (trial.params["x"] > -6)

    study = optimise(objective, 15, session=tmp_path / "study.eda")
    for params in {"x": 2.137, "y": -3}, {"x": 7}, {"x": -7}:
        study.enqueue_trial(params)
    study.optimize(objective, 10, catch=ZeroDivisionError)
    session = edatui.load(tmp_path / "study.eda")
    rows = [row for row in session.trials if row["state"] != "given up"]
    errors = {"COMPLETE": None, "PRUNED": "pruned", "FAIL": "failed"}
    assert [(r["y"], r["value"], r["error"]) for r in rows] == [
        (t.params["y"], t.value, errors[t.state.name]) for t in study.trials
    ]
    assert session.result.config == {"x": 2.2, "y": -3} and len(session.frames) > 3


def test_a_stored_study_goes_on_from_its_trials(tmp_path):
    stored = {"storage": f"sqlite:///{tmp_path}/study.db", "study_name": "bowl"}
    path = tmp_path / "study.eda"
    sampler = EdatuiSampler(seed=1, session=path)
    optuna.create_study(sampler=sampler, **stored).optimize(bowl, 25)
    study = optuna.load_study(sampler=pickle.loads(pickle.dumps(sampler)), **stored)
    study.optimize(bowl, 5)
    # A random trial's median is about 65.
    assert statistics.median(trial.value for trial in study.trials[25:]) < 5
    with pytest.raises(edatui.InputError, match="no record of this study"):
        optimise(bowl, 1, session=path)
    assert edatui.load(path).result.evaluations == 30


def test_clear_errors():
    study = optuna.create_study(directions=["minimize"] * 2, sampler=EdatuiSampler())
    with pytest.raises(ValueError, match="one objective, and this study has 2"):
        study.optimize(lambda trial: (bowl(trial), 1), 1)
    with pytest.raises(ValueError, match="p3 cannot be asked"):
        EdatuiSampler(algorithm="p3")
