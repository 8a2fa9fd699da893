"""Named variables, the table of trials, earlier measurements and failures."""

import dataclasses
import decimal
import fractions
import inspect
import json
import pickle
import sys

import numpy as np
import pytest

import edatui
from edatui.core import trial_table
from tests.support import ALGORITHMS, comparable

SPACE = {
    "opt": ["O1", "O2", "O3"],
    "lto": [False, True],
    "tile": [8, 16, 32, 64],
    "passes": edatui.Int(1, 5, when={"lto": True}),
}
#: 3 * 4 without lto, and five times as many with it.
CONFIGURATIONS = 72
BEST = {"opt": "O2", "lto": True, "tile": 16, "passes": 4}


def cost(config):
    passes = abs(config["passes"] - 4) if config["lto"] else 9
    return (config["opt"] != "O2") * 3 + abs(config["tile"] - 16) / 8 + passes


class Seen(list):
    """Keeps each configuration that `function` is called with."""

    def __init__(self, function=cost):
        self.function = function

    def __call__(self, config):
        self.append(dict(config))
        return self.function(config)


def distinct(configs):
    return {json.dumps(config, sort_keys=True) for config in configs}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_runs_on_a_space(algorithm):
    space = SPACE | {"some": edatui.Subset(list("abcdefgh"), 3), "wide": range(1000)}
    f = Seen(lambda config: cost(config) + ("a" in config["some"]) + config["wide"] / 1000)
    objective = edatui.Objective(f, space, sense="min")
    objective = dataclasses.replace(objective, parts=[[i] for i in range(objective.n)])
    result = edatui.run(objective, algorithm=algorithm, budget=60, seed=1)
    assert all(len(set(c["some"])) == 3 and ("passes" in c) == c["lto"] for c in f)
    assert len(distinct(f)) >= len(f) - 3 and len(f) == result.evaluations
    assert result.value == f.function(result.config) == min(map(f.function, f))
    assert all(entry.value == f.function(entry.config) for entry in result.top)


def test_configurations_that_differ_in_inactive_variables_are_paid_for_once():
    f = Seen()
    result = edatui.minimize(f, SPACE, algorithm="random", budget=1000, seed=1)
    assert (result.stop, result.config) == ("exhausted", BEST)
    assert len(distinct(f)) == CONFIGURATIONS >= len(f) - 3


def test_an_algorithm_for_bits_runs_on_a_space():
    class Coins(edatui.Algorithm):
        bits_only = True

        def steps(self, search):
            while True:
                search.evaluate(search.rng.integers(0, 2, (9, search.n)))
                yield None

    assert edatui.minimize(cost, SPACE, algorithm=Coins(), budget=999).config == BEST


def test_the_function_gets_the_very_values(tmp_path):
    choices = [np.sin, np.cos, (1, 2)]
    result = edatui.maximize(
        lambda c: c["f"] is np.cos, {"f": choices}, budget=9, session=tmp_path / "a.eda"
    )
    assert result.config["f"] is np.cos
    assert comparable(result) == comparable(edatui.load(result.session).result)


def test_the_trials_are_the_calls_in_the_result_and_in_the_session(tmp_path):
    def measure(config):
        if config["tile"] == 64:
            raise MemoryError("too wide")
        return {"value": cost(config), "size": config["tile"] * 2, "seconds": 7, "absent": None}

    f = Seen(measure)
    result = edatui.minimize(f, SPACE, budget=40, seed=1, keep_going=True, session=tmp_path / "a")
    assert [trial["id"] for trial in result.trials] == list(range(1, 41))
    for trial, config in zip(result.trials, f, strict=True):
        failed = config["tile"] == 64
        assert {name: trial[name] for name in SPACE} == {"passes": None} | config
        assert (trial["state"], trial["value"]) == (
            ("failed", None) if failed else ("done", cost(config))
        )
        assert ("MemoryError: too wide" in (trial["error"] or "")) == failed
        assert (trial["size"], trial["measured_seconds"]) == (
            (None, None) if failed else (2 * config["tile"], 7)
        )
        assert 0 <= trial["seconds"] < 7 and "absent" not in trial
    assert result.failed_evaluations == sum(config["tile"] == 64 for config in f) > 0
    with edatui.load(result.session) as session:
        stored = session.result
    assert stored.trials == result.trials == pickle.loads(pickle.dumps(result)).trials
    assert json.loads(stored.to_json())["config"] == stored.config == result.config


def test_a_failure_names_the_configuration_and_stays_in_the_table():
    with pytest.raises(edatui.ObjectiveError, match=r"opt=O3 .*ZeroDivision") as caught:
        edatui.minimize(lambda c: 1 / (c["opt"] != "O3"), SPACE, budget=99, seed=1)
    assert caught.value.result.trials[-1]["state"] == "failed"


@pytest.mark.parametrize(
    ("returned", "complaint"),
    [({"loss": 1}, "no key 'value'"), ({"value": 1, "log": "text"}, "its 'log' is 'text'")],
)
def test_a_dict_holds_a_value_and_numbers(returned, complaint):
    with pytest.raises(edatui.ObjectiveError, match=complaint):
        edatui.minimize(lambda c: returned, SPACE, budget=9)


def test_a_vectorised_function_gets_a_list_of_configurations():
    settings = {"algorithm": "umda", "budget": 40, "seed": 1}
    many = edatui.minimize(lambda cs: list(map(cost, cs)), SPACE, vectorized=True, **settings)
    one = edatui.minimize(cost, SPACE, **settings)
    assert [t["value"] for t in many.trials] == [t["value"] for t in one.trials]


def test_rules_and_several_constraints_all_hold():
    f = Seen()
    result = edatui.minimize(
        f,
        SPACE,
        allowed=lambda c: not (c["lto"] and c["opt"] == "O2"),
        constraint=[lambda c: 32 - c["tile"], lambda c: [c.get("passes", 0) - 3, -1]],
        algorithm="random",
        budget=999,
    )
    assert len(distinct(f)) == 2 * (3 + 2 * 3)
    assert (result.stop, result.value) == ("exhausted", 3 + 2 + 1)


def test_initial_takes_configurations():
    f = Seen()
    edatui.minimize(f, SPACE, initial=[BEST, BEST | {"lto": False}], budget=9)
    assert f[:2] == [BEST, {"opt": "O2", "lto": False, "tile": 16}]
    with pytest.raises(edatui.InputError, match="'tile'"):
        edatui.minimize(f, SPACE, initial=BEST | {"tile": 17})


def test_initial_takes_a_data_frame_or_one_of_its_rows():
    pandas = pytest.importorskip("pandas")
    table, f = pandas.DataFrame([BEST, BEST | {"tile": 8}]), Seen()
    edatui.minimize(f, SPACE, initial=table, budget=2)
    edatui.minimize(f, SPACE, initial=table.iloc[1], budget=1)
    assert f == [BEST, BEST | {"tile": 8}, BEST | {"tile": 8}]
    bits = pandas.DataFrame([[0, 1, 1], [1, 0, 0]])
    result = edatui.minimize(sum, 3, initial=bits, budget=2)
    assert [trial["string"].tolist() for trial in result.trials] == [[0, 1, 1], [1, 0, 0]]


def measurements(count, seed=0):
    f = Seen()
    edatui.minimize(f, SPACE, algorithm="random", budget=count, seed=seed)
    return [json.loads(text) | {"value": cost(json.loads(text))} for text in sorted(distinct(f))]


def test_known_rows_cost_nothing_and_are_never_measured():
    known, f = measurements(50), Seen()
    result = edatui.minimize(f, SPACE, known=known, algorithm="random", budget=999, seed=1)
    without_values = [{k: v for k, v in row.items() if k != "value"} for row in known]
    assert not distinct(f) & distinct(without_values)
    assert len(distinct(f)) == CONFIGURATIONS - len(known) and result.evaluations == len(f)
    assert [t["method"] for t in result.trials[: len(known)]] == ["known"] * len(known)
    assert (result.config, result.stop, result.noisy) == (BEST, "exhausted", False)


def test_a_known_row_can_be_the_best_or_meet_the_target():
    known, f = [BEST | {"value": -5}], Seen()
    assert edatui.minimize(f, SPACE, known=known, budget=20).value == -5 and len(f) == 20
    result = edatui.minimize(f, SPACE, known=known, target=-5)
    assert (result.stop, result.evaluations, result.config) == ("target", 0, BEST)


def test_a_known_row_that_breaks_a_rule_is_not_reported():
    known = [BEST | {"value": -5}]
    result = edatui.minimize(cost, SPACE, known=known, allowed=lambda c: not c["lto"], budget=30)
    assert result.value == 9


def test_known_rows_that_disagree_show_noise_and_cost_no_budget():
    known = [*measurements(40), BEST | {"value": 0.5}, BEST | {"value": -0.5}]
    f = Seen()
    result = edatui.minimize(f, SPACE, known=known, algorithm="umda", budget=24, seed=1)
    assert result.noisy and len(f) == 24
    assert result.value == cost(result.config) == 0


def test_a_result_s_trials_are_known_to_the_next_run(tmp_path):
    first = edatui.minimize(cost, SPACE, budget=30, seed=1)
    path, f = tmp_path / "a.eda", Seen()
    second = edatui.minimize(f, SPACE, known=first.trials, budget=10, seed=1, session=path)
    assert len(second.trials) == 40 and second.value <= first.value
    again = edatui.minimize(f, SPACE, known=first.trials, budget=15, resume=path)
    assert sum(trial["method"] == "known" for trial in again.trials) == 30


def test_a_bad_known_row_stops_all_before_a_session_is_made(tmp_path):
    known = [BEST | {"value": 1}, BEST | {"tile": 9, "value": 2}]
    with pytest.raises(edatui.InputError, match=r"row 2.*tile"):
        edatui.minimize(cost, SPACE, known=known, session=tmp_path / "a.eda")
    assert not list(tmp_path.iterdir())


def test_a_full_table_keeps_only_slow_calls(monkeypatch):
    monkeypatch.setattr(trial_table, "FULL_BYTES", 100 * (30 + 128))
    monkeypatch.setattr(trial_table, "SLOW_SECONDS", 60)
    result = edatui.maximize(np.sum, 30, algorithm="random", budget=300)
    assert (result.evaluations, len(result.trials)) == (300, 100)


@pytest.mark.parametrize("sense", ["max", "min"])
@pytest.mark.parametrize("vectorized", [False, True])
def test_whole_numbers_that_a_float_would_round_are_refused(sense, vectorized):
    objective = edatui.Objective(
        lambda x: 2**60 + x.sum(-1), 30, sense=sense, vectorized=vectorized
    )
    with pytest.raises(edatui.ObjectiveError, match=r"exact only up to 2\*\*53"):
        edatui.run(objective, budget=99, seed=1)


@pytest.mark.parametrize("penalty", [sys.maxsize, 10**30, sys.float_info.max])
def test_a_huge_penalty_just_ranks_last(penalty):
    result = edatui.minimize(lambda x: penalty if x[0] else int(x.sum()), 8, budget=999, seed=1)
    assert result.value == 0


@pytest.mark.parametrize("sign", [1, -1])
def test_huge_values_keep_their_order(sign):
    settings = {"algorithm": "hillclimb", "budget": 99, "seed": 1}
    result = edatui.maximize(lambda x: sign * 1e305 * (1 + x.sum()), 30, **settings)
    assert result.value == (1e305 * 31 if sign > 0 else -1e305)


@pytest.mark.parametrize(
    ("value", "target", "met"),
    [(999999.9999, 1e6, False), (0.1 + 0.7, 0.8, True), (10**15 - 1, 10**15, False)],
)
def test_a_target_forgives_only_rounding(value, target, met):
    result = edatui.maximize(lambda x: value, 20, target=target, budget=20)
    assert (result.stop == "target") == met


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"labels": list("abc")}, "a space in place of n"),
        ({"catch": (ValueError,)}, "keep_going"),
        ({"show_progress_bar": True}, "progress"),
        ({"n_trials": 9}, "budget"),
        ({"alphabet": [["a", "b"], ["c", "d"], ["e", "f"]]}, "space"),
        ({"initial": [([0, 1, 0], 2.5), ([1, 1, 0], 3.5)]}, "known"),
        ({"initial": [("010", 2.5)]}, "known"),
        ({"changed": True}, "needs resume"),
        ({"budjet": 3}, "did you mean 'budget'"),
        ({"budget": 0}, "budget=0"),
    ],
)
def test_a_wrong_option_points_to_the_right_one(options, advice):
    with pytest.raises(edatui.InputError, match=advice):
        edatui.maximize(sum, 3, **options)


def test_the_options_show_in_the_help():
    assert {"budget", "known", "allowed"} <= set(inspect.signature(edatui.minimize).parameters)
    assert "smallest" in edatui.minimize.__doc__ and "keep_going " in edatui.minimize.__doc__


def test_one_bad_row_does_not_fail_a_vectorised_batch():
    def function(rows):
        return [1 / int(not row[:2].all()) for row in rows]

    settings = {"algorithm": "random", "vectorized": True, "keep_going": True}
    trials = edatui.maximize(function, 20, budget=60, seed=1, **settings).trials
    assert [t["state"] == "failed" for t in trials] == [t["string"][:2].all() for t in trials]


@pytest.mark.parametrize("kind", [decimal.Decimal, fractions.Fraction])
def test_other_kinds_of_whole_number_are_not_rounded_either(kind):
    with pytest.raises(edatui.ObjectiveError, match="exact only up to"):
        edatui.maximize(lambda x: kind(2**60 + 1 + int(x.sum())), 20, budget=9)
