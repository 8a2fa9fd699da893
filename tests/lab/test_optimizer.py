"""Ask and tell from Python."""

import itertools
import math
import pickle
import shutil
import sqlite3

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edatui
from edatui import EdatuiWarning, InputError, Optimizer
from edatui.algorithms.proposer import Proposer
from edatui.registry.catalog import Registry
from edatui.session.writer import Writer
from tests.support import ALGORITHMS

SPACE = {
    "salt": ["NaCl", "KCl", "none"],
    "stir": [False, True],
    "heat": range(20, 41),
    "rpm": edatui.Int(1, 5, when={"stir": True}),
}
SMALL = {"a": [1, 2, 3], "b": [False, True], "c": edatui.Int(1, 3, when={"b": True})}
ASKABLE = [name for name in ALGORITHMS if Registry().algorithms.find(name).can_be_asked()]


def crop(config):
    return (config["salt"] == "KCl") * 5 - abs(config["heat"] - 31) + config.get("rpm", 0)


def key(trial):
    return tuple(trial.config.items())


def make(space=SPACE, **options):
    return Optimizer(space, **{"sense": "max", "seed": 1, "algorithm": "umda"} | options)


def work(lab, function, rounds, count):
    for _ in range(rounds):
        for trial in lab.ask(count):
            lab.tell(trial.id, function(trial.config))


@pytest.mark.parametrize("sense", ["max", "min"])
def test_the_default_finds_the_best_of_378_in_60(sense):
    sign = 1 if sense == "max" else -1
    lab = Optimizer(SPACE, sense=sense, seed=1)
    work(lab, lambda config: sign * crop(config), 6, 10)
    result = lab.result
    assert result.config == {"salt": "KCl", "stir": True, "heat": 31, "rpm": 5}
    assert (result.value, result.evaluations, result.stop) == (sign * 10, 60, "open")
    values = sorted((sign * row["value"] for row in result.trials), reverse=True)
    assert [sign * one.value for one in result.top] == values[:10]
    assert result.trials[result.best_at - 1]["value"] == result.value


def test_every_eda_can_be_asked_and_the_others_name_them():
    assert {"auto", "surrogate", "umda", "pbil", "cga", "ecga", "boa", "hboa"} <= set(ASKABLE)
    for name in set(ALGORITHMS) - set(ASKABLE):
        with pytest.raises(InputError, match=rf"{name} cannot be asked.*ecga.*umda"):
            make(algorithm=name)


@pytest.mark.parametrize("algorithm", sorted(set(ASKABLE) - {"random", "auto", "surrogate"}))
def test_an_eda_learns_from_what_it_is_told(algorithm):
    lab = make(30, algorithm=algorithm)
    work(lab, np.sum, 8, 32)
    # The mean of 32 uniform strings is 15, with a standard error of 0.5.
    assert np.mean([trial.config.sum() for trial in lab.ask(32)]) > 17


@pytest.mark.parametrize("algorithm", ASKABLE)
def test_a_space_runs_out_with_each_configuration_asked_once(algorithm):
    lab = make({**SMALL, "d": ["x", "y", "z"]}, algorithm=algorithm)
    asked = lab.ask(20)
    for trial in asked[:18]:
        lab.tell(trial, trial.config["a"] + trial.config.get("c", 0))
    with pytest.warns(EdatuiWarning, match="16 of 50 trials"):
        asked += lab.ask(50)
    assert len(set(map(key, asked))) == 36 == len(asked)
    with pytest.warns(EdatuiWarning, match="0 of 1"):
        assert lab.ask() == []


def test_a_session_opens_again_and_refuses_another_problem(tmp_path):
    path = tmp_path / "lab.eda"
    asked = make(session=path).ask(3)
    assert make(session=path).pending == Optimizer(session=path).pending == asked
    for options, message in [
        ({"sense": "min"}, "is maximised"),
        ({"space": SPACE | {"heat": range(20, 42)}}, "differs in the variable 'heat'"),
        ({"space": 4}, "named variables"),
    ]:
        with pytest.raises(InputError, match=message):
            make(session=path, **options)
    with pytest.raises(InputError, match="needs its sense"):
        Optimizer(SPACE)
    assert list(tmp_path.iterdir()) == [path]


def test_a_reader_notices_that_the_session_was_made_anew(tmp_path):
    make(session=(path := tmp_path / "lab.eda"))
    session = edatui.load(path)
    path.unlink()
    assert not session.replaced
    make(SMALL, session=path)
    assert session.replaced and not edatui.load(path).replaced


def test_runs_and_open_sessions_say_how_to_cross_over(tmp_path):
    make(session=tmp_path / "lab.eda")
    with pytest.raises(InputError, match="ask and tell"):
        edatui.maximize(crop, SPACE, resume=tmp_path / "lab.eda")
    run = edatui.maximize(crop, SPACE, budget=20, algorithm="umda", session=tmp_path / "run.eda")
    with pytest.raises(InputError, match="session of a run"):
        make(session=tmp_path / "run.eda")
    lab = make()
    lab.add(run.trials)
    assert (lab.result.value, lab.result.evaluations) == (run.value, 0)


@pytest.mark.parametrize("algorithm", ["auto", "pbil", "cga"])
def test_proposals_hang_on_the_seed_and_the_trials_alone(algorithm, tmp_path):
    kept = make(algorithm=algorithm)
    make(algorithm=algorithm, session=tmp_path / "lab.eda")
    for _ in range(5):
        fresh = Optimizer(session=tmp_path / "lab.eda")
        asked = kept.ask(8)
        assert asked == fresh.ask(8)
        for lab, trial in itertools.product((kept, fresh), asked[:0:-1]):
            lab.tell(trial, crop(trial.config))


def test_states_failures_and_other_numbers(tmp_path):
    lab = make(session=tmp_path / "lab.eda")
    a, b, c, d, e, f = lab.ask(6)
    before = lab.result
    lab.tell(a.id, {"value": 2, "ph": 7.5})
    lab.tell(b.id, None, error="dropped")
    lab.tell(np.int64(c.id), math.nan)
    lab.tell(d.id, {"value": None})
    lab.give_up(e)
    assert lab.pending == [f]
    shutil.copy(tmp_path / "lab.eda", tmp_path / "copy.eda")
    for result in lab.result, edatui.load(tmp_path / "copy.eda").result:
        rows = list(result.trials)
        assert [row["state"] for row in rows] == ["done", *["failed"] * 3, "given up", "pending"]
        assert (rows[0]["ph"], rows[1]["error"], rows[5]["error"]) == (7.5, "dropped", None)
        assert (result.evaluations, result.failed_evaluations, result.config) == (4, 3, a.config)
    assert before.trials.states() == {"pending": 6}
    lab.tell(e, 3)
    lab.tell(b, 4)
    assert (lab.result.value, lab.result.config) == (4, b.config)


def test_a_trial_that_was_given_up_is_proposed_again_under_a_new_id():
    lab = make(SMALL)
    last = lab.ask(12)[-1]
    lab.give_up(last)
    (again,) = lab.ask()
    assert (again.id, again.config) == (13, last.config)


@pytest.mark.parametrize(
    ("id", "value", "message"),
    [
        (1, 3, "trial 1 has the value 2 already, not 3"),
        (1, None, "not a failure"),
        (9, 1, "there is no trial 9"),
        (1.5, 1, "whole number"),
        (2, "high", "not a number"),
        (2, {"yield": 1}, "no key 'value'"),
    ],
)
def test_a_bad_result_changes_nothing(id, value, message):
    lab = make()
    lab.ask(2)
    lab.tell(1, 2)
    lab.tell(1, 2.0)
    before = list(lab.result.trials)
    with pytest.raises(InputError, match=message):
        lab.tell(id, value)
    assert lab.result.trials == before


def test_noise_gives_a_mean_and_not_the_luckiest_draw():
    lab = make(SMALL, noisy=True)
    steady, lucky, single = lab.ask(3)
    for trial, values in (steady, [5, 6, 7, 6.5]), (lucky, [9, 1, 2]), (single, [7]):
        for value in values * 2:
            lab.tell(trial, value)
    result = lab.result
    assert (result.config, result.value, result.samples) == (steady.config, 6.125, 4)
    assert result.value_error == pytest.approx(np.std([5, 6, 7, 6.5], ddof=1) / 2)


def test_under_noise_the_best_are_measured_again():
    rng, lab = np.random.default_rng(0), make(noisy=True)
    work(lab, lambda config: crop(config) + rng.normal(), 12, 16)
    result = lab.result
    assert result.samples >= 4 and crop(result.config) >= 8
    assert abs(result.value - crop(result.config)) < 1


def test_replicates_that_disagree_show_noise_and_are_added_once():
    lab, rows = make(SMALL), [{"a": 1, "b": False, "value": value} for value in (1, 1, 4)]
    with pytest.warns(EdatuiWarning, match="noisy from now on"):
        assert lab.add(rows).earlier == 3
    assert lab.add(rows[::-1]).unchanged == 3
    assert (lab.result.value, lab.result.samples) == (2, 3)


@pytest.mark.parametrize("algorithm", ["auto", "umda"])
def test_a_constraint_holds_for_proposals_and_for_the_result(algorithm, tmp_path):
    path = tmp_path / "lab.eda"
    lab = make(SMALL, algorithm=algorithm, session=path, allowed=lambda config: config["a"] < 3)
    lab.add([{"a": 3, "b": False, "value": 99}])
    with pytest.warns(EdatuiWarning, match="8 of 12"):
        asked = lab.ask(12)
    assert {trial.config["a"] for trial in asked} == {1, 2}
    without = Optimizer(session=path)
    without.tell(asked[0], 1)
    assert lab.result.value == 1
    with pytest.raises(InputError, match="give it again"):
        without.ask()
    assert Optimizer(session=path, allowed=lambda config: True).result.value == 99


def test_the_function_gets_the_very_values(tmp_path):
    for _ in range(2):
        lab = make({"f": [min, max], "x": [(1, 2), (3, 4)]}, session=tmp_path / "lab.eda")
        work(lab, lambda config: config["f"](config["x"]), 1, 2)
    assert lab.result.config == {"f": max, "x": (3, 4)}


def test_a_failed_write_leaves_both_the_file_and_the_optimizer_as_they_were(tmp_path, monkeypatch):
    lab, commit = make(session=tmp_path / "lab.eda"), Writer.commit
    asked = lab.ask(2)

    def full(*arguments):
        commit(*arguments)
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Writer, "commit", full)
        for change in lab.ask, lambda: lab.tell(1, 5):
            with pytest.raises(edatui.EdatuiError, match="disk is full"):
                change()
    assert lab.pending == asked and lab.result.value is None
    lab.tell(1, 6)
    assert lab.ask()[0].id == 3 and edatui.load(tmp_path / "lab.eda").result.value == 6


class Stubborn(Proposer):
    name = "stubborn"

    def propose(self, trials, count, rng):
        trials.cache["calls"] = trials.cache.get("calls", 0) + 1
        return np.ones((count, 4), int)

    def view(self, trials):
        return edatui.View(np.full((4, 2), 0.5), facts={"calls": trials.cache["calls"]})


def test_an_algorithm_keeps_its_cache_and_cannot_repeat_itself(tmp_path):
    lab = make(4, algorithm=Stubborn(), session=tmp_path / "lab.eda")
    session = edatui.load(tmp_path / "lab.eda")
    work(lab, np.sum, 6, 1)
    assert len({row["string"].tobytes() for row in lab.result.trials}) == 6
    assert session.refresh() and session.live
    assert [frame.picture.facts["calls"] for frame in session.frames] == [1, 2, 3, 4, 5, 6, 6]
    assert session.improvements == [(1, 4)]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 3), st.integers(0, 9)), max_size=20))
def test_two_optimizers_agree_with_a_plain_record(tmp_path_factory, steps):
    path = tmp_path_factory.mktemp("lab") / "lab.eda"
    labs, waiting, told = [lab := make(session=path), pickle.loads(pickle.dumps(lab))], [], {}
    for who, action, number in steps:
        if action == 0 or not waiting:
            waiting += labs[who].ask(number)
        elif action == 1:
            labs[who].give_up(waiting.pop(number % len(waiting)))
        else:
            labs[who].tell(trial := waiting.pop(number % len(waiting)), number)
            told[trial] = number
    assert len(set(map(key, [*waiting, *told]))) == len(waiting) + len(told)
    for lab in labs:
        assert lab.pending == waiting and lab.result.value == max(told.values(), default=None)
        done = {row["id"]: row["value"] for row in lab.result.trials if row["state"] == "done"}
        assert done == {trial.id: value for trial, value in told.items()}


def test_no_more_trials_are_pending_than_the_session_can_be_read_with(tmp_path):
    path = tmp_path / "lab.eda"
    with make(2_000_000, algorithm="random", session=path) as lab:
        with pytest.raises(InputError, match="at most 8 trials can be pending"):
            lab.ask(9)
        first, *_ = lab.ask(8)
        with pytest.raises(InputError, match="and 8 are"):
            lab.enqueue(first.config)
    with Optimizer(session=path) as lab:
        assert len(lab.pending) == 8


def test_a_closed_session_is_not_called_damaged(tmp_path):
    with make(session=tmp_path / "lab.eda") as lab:
        (trial,) = lab.ask()
    with edatui.load(tmp_path / "lab.eda") as session:
        pass
    for use in (lambda: lab.result, lambda: lab.tell(trial, 1), lambda: session.result):
        with pytest.raises(InputError, match=r"lab\.eda was closed"):
            use()


def test_an_algorithm_given_elsewhere_holds_for_an_optimizer_that_is_open(tmp_path):
    path = tmp_path / "lab.eda"
    make(session=path).close()
    lab = Optimizer(session=path)
    lab.ask()
    Optimizer(session=path, algorithm="random", seed=2).ask()
    lab.ask()
    result = edatui.load(path).result
    assert (result.algorithm, result.seed) == ("random", 2)
    assert [trial["method"] for trial in result.trials] == ["umda", "random", "random"]


def test_a_result_can_be_pickled_as_it_was():
    lab = make()
    lab.tell(lab.ask(2)[0], 1.0)
    result = lab.result
    lab.tell(2, 5.0)
    assert [trial["value"] for trial in pickle.loads(pickle.dumps(result)).trials] == [1.0, None]
