"""Numbers of columns, required columns, groups, and choices that are as good as the best."""

import itertools
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from edatui_sklearn import Features
from edatui_sklearn.grouped import divide_groups
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import edatui

NAMES = list("abcde")


@pytest.fixture
def table():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(100, 5)).round(3), columns=NAMES)
    table["c"] = (table["b"] + rng.normal(size=100) / 50).round(3)
    table["y"] = (table["b"] + table["e"] + rng.normal(size=100) / 2).round(3)
    return table


def run(table, folder, settings, **options):
    table.to_csv(folder / "data.csv", index=False)
    return edatui.run(folder / "data.csv", format=f"features:{settings}", seed=1, **options)


@pytest.mark.parametrize(
    ("settings", "sizes", "required"),
    [
        ("n_features=3", [3], ""),
        ("min_features=4", [4, 5], ""),
        ("min_features=1,max_features=2", [1, 2], ""),
        ("max_features=2", [0, 1, 2], ""),
        ("required=D,n_features=3", [3], "d"),
        ('required=["d","a"],max_features=3', [2, 3], "ad"),
    ],
)
def test_the_best_and_its_rivals_are_those_of_brute_force(
    table, tmp_path, settings, sizes, required
):
    train = train_test_split(table, test_size=0.25, random_state=1)[0]
    model, folds = make_pipeline(StandardScaler(), Ridge()), KFold(5, shuffle=True, random_state=1)
    scores = {
        names: cross_val_score(model, train[list(names)], train["y"], cv=folds)
        for size in filter(None, sizes)
        for names in itertools.combinations(NAMES, size)
        if set(required) <= set(names)
    }
    best = max(scores, key=lambda names: scores[names].mean())
    error = scores[best].std(ddof=1) / 5**0.5
    close = [n for n in scores if n != best and scores[n].mean() >= scores[best].mean() - error]
    result = run(table, tmp_path, settings, algorithm="random")
    details = result.details
    assert result.stop == "exhausted" and details["columns"] == list(best)
    assert details["standard_error"] == pytest.approx(error)
    assert details["others_as_good"] == len(close) and ("note" in details) == bool(close)
    smallest = tuple(details.get("smallest_as_good", best))
    assert smallest in [best, *close] and len(smallest) == min(map(len, [best, *close]))
    assert ("smallest_as_good" in details) == (smallest != best)
    assert ("columns" in result.facts()) == bool(required)


def test_rivals_come_from_workers_and_from_before_a_resumption(table, tmp_path):
    whole = run(table, tmp_path, "min_features=2", algorithm="random")
    run(
        table, tmp_path, "min_features=2", algorithm="random", budget=20, session=tmp_path / "a.eda"
    )
    resumed = run(
        table, tmp_path, "min_features=2", resume=tmp_path / "a.eda", budget=99, workers=2
    )
    assert resumed.details == whole.details and whole.details["others_as_good"] > 3


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("n_features=6", "has 5 columns"),
        ("n_features=5", "only one choice"),
        ("n_features=1,required=a", "only one choice"),
        ("n_features=2,max_features=3", "exact"),
        ("min_features=3,max_features=2", "more than"),
        ('required=["a","b"],max_features=1', "2 columns are required"),
        ("required=y", "cannot be required"),
        ("required=a,ignore=a", "cannot be required"),
        ("required=a,groups=a", "cannot be required"),
        ("required=aa", "did you mean 'a'"),
        ("groups=y,target=y", "both"),
    ],
)
def test_what_cannot_be_chosen_is_refused(table, tmp_path, settings, complaint):
    with pytest.raises(edatui.InputError, match=complaint):
        run(table, tmp_path, settings)


@pytest.mark.parametrize("classes", [False, True])
def test_groups_end_the_leak_from_rows_of_one_patient(tmp_path, classes):
    rng, patient = np.random.default_rng(1), np.arange(400) // 5
    outcome = rng.normal(size=80)[patient].round(3)
    table = pd.DataFrame(rng.normal(size=(80, 2))[patient].round(3), columns=["height", "weight"])
    table = table.assign(y=outcome > 0 if classes else outcome, patient=[f"P{p}" for p in patient])
    table.loc[::2, "patient"] = table["patient"].str.lower()
    leaky = run(table, tmp_path, "model=tree,ignore=patient")
    honest = run(table, tmp_path, "model=tree,groups=patient")
    assert leaky.value > 0.9 and max(honest.value, honest.details["test_score"]) < 0.75
    assert (honest.details["target"], honest.best.size) == ("y", 2)


@pytest.mark.filterwarnings("ignore::edatui.EdatuiWarning")
@pytest.mark.parametrize("seed", range(10))
def test_no_group_is_divided_and_each_part_has_every_class(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 14 + seed, 200)
    strata, problem = groups % 3, Features(file="data.csv", split=seed)
    train, test, folds = divide_groups(groups, strata, True, problem)
    parts = [test, *(train[held] for _, held in folds)]
    assert sorted(np.concatenate(parts)) == list(range(200)) and 30 <= len(test) <= 70
    assert sum(len(set(groups[part])) for part in parts) == len(set(groups))
    assert all(set(strata[part]) == {0, 1, 2} for part in parts)


def test_too_few_groups_and_rows_with_none_are_named(table, tmp_path):
    with pytest.warns(edatui.EdatuiWarning, match="3 folds, as its 4 groups"):
        run(table.assign(site=np.arange(100) % 4), tmp_path, "groups=site", budget=3)
    with pytest.raises(edatui.InputError, match="2 groups are too few"):
        run(table.assign(site=np.arange(100) % 2), tmp_path, "groups=site")
    with pytest.raises(edatui.InputError, match=r"row 101.*no group"):
        run(table.assign(site=[*range(99), None]), tmp_path, "groups=site")


def test_the_example_in_the_readme(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (Path(__file__).parents[1] / "README.md").read_text()
    (code,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    exec(code, {})
