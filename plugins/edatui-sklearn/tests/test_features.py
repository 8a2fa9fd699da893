import json

import numpy as np
import pandas as pd
import pytest
from edatui_sklearn import Features
from edatui_sklearn.columns import read_columns
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import edatui
from edatui.conformance import checks_of


@pytest.fixture
def table():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(120, 4)).round(3), columns=["a", "b", "größe", "d"])
    table["city"] = rng.choice(["Oslo", "New York"], 120)
    table["y"] = np.where(table["größe"] + 2 * (table["city"] == "Oslo") > 1, "yes", "no")
    return table


def saved(table, folder):
    table.to_csv(folder / "data.csv", index=False)
    return folder / "data.csv"


def score(problem, *columns):
    return problem.objective().function({"columns": list(columns)})


@pytest.mark.parametrize("check", checks_of("edatui-sklearn"), ids=str)
def test_conformance(check):
    check.run()


def test_the_telling_columns_are_reported_by_name_within_the_cap(table, tmp_path):
    settings = {"format": "features:max_features=2", "seed": 1, "session": tmp_path / "a.eda"}
    result = edatui.run(saved(table, tmp_path), **settings)
    assert result.config["columns"] == result.details["columns"] == ["größe", "city"]
    assert result.details["test_score"] > 0.85
    assert result.best.tolist() == [0, 0, 1, 0, 1]
    assert edatui.load(tmp_path / "a.eda").result.config == result.config


def test_scores_are_those_of_a_scikit_learn_pipeline(table, tmp_path):
    objective = Features(file=saved(table, tmp_path)).objective()
    x, columns = np.array([1, 0, 1, 0, 0]), ["a", "größe"]
    train, test = train_test_split(table, test_size=0.25, random_state=1, stratify=table["y"])
    model = make_pipeline(StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(5, shuffle=True, random_state=1)
    expected = cross_val_score(model, train[columns], train["y"], cv=folds).mean()
    assert objective.function({"columns": columns}) == pytest.approx(expected)
    tested = model.fit(train[columns], train["y"]).score(test[columns], test["y"])
    assert objective.describe(x)["test_score"] == pytest.approx(tested)


def test_the_test_rows_play_no_part_in_the_search(table, tmp_path):
    x, scoring = np.ones(5, int), "neg_log_loss"
    before = Features(file=saved(table, tmp_path), scoring=scoring).objective()
    test = train_test_split(table, test_size=0.25, random_state=1, stratify=table["y"])[1]
    table.loc[test.index, "größe"] *= -100
    after = Features(file=saved(table, tmp_path), scoring=scoring).objective()
    assert after.function({"columns": ["größe"]}) == before.function({"columns": ["größe"]})
    assert after.describe(x)["test_score"] < before.describe(x)["test_score"]


@pytest.mark.parametrize("model", ["linear", "neighbours", "tree", "forest"])
def test_a_numeric_target_is_a_regression_and_gaps_are_filled(table, tmp_path, model):
    table["y"] = 3 * table["b"]
    table.loc[::30, ["b", "city"]] = None
    objective = Features(file=saved(table, tmp_path), model=model, folds=2).objective()
    assert objective.function({"columns": ["b", "city"]}) > 0.6
    assert objective.function({"columns": []}) <= 0


CLEAN = "größe,n,y\n1.5,1200,New York\n-0.25,7,b\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("New ", "New\u00a0"),
        CLEAN.replace("\n", ",,\n") + ",,,,\n\n",
        CLEAN.replace("1200", '"1,200"').replace("-", "−"),
        "sep=;\ngröße;n;y\n1,5;1.200;New York\n-0,25;7;b",
        "Results,,\n,,\n" + CLEAN,
        ",größe,n,y,Remarks\n0,1.5,1200,New York,\n1,-0.25,7,b,\n",
    ],
)
def test_a_file_as_spreadsheets_save_it_reads_as_the_clean_one(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    features, target, *_ = read_columns(Features(file=tmp_path / "a.csv"))
    assert features.to_dict("list") == {"größe": [1.5, -0.25], "n": [1200, 7]}
    assert target.tolist() == ["New York", "b"]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (CLEAN.encode("cp1252"), {}, "encoding=cp1252"),
        (CLEAN.replace("1200", "#DIV/0!"), {}, "row 2, column 'n': '#DIV/0!'"),
        ("a,y\n$5,u\n$6,v\n", {}, r"row 2, column 'a': '\$5'"),
        ("a,y\n2024-01-02,u\n2024-01-03,v\n", {}, "categorical= or ignore="),
        ("a;y\n1.200;u\n7;v\n", {}, "'1.200' can be read in two ways"),
        ("a,y\n1,u\n2,\n", {}, "row 3: the target 'y' has no value"),
        ("a,y\n1,u\n2,5,v\n3,u\n", {}, "row 3: 'v' is in column 3"),
        ("a,b,y\n1,2,u\n2,v\n", {}, "row 3: it has 2 cells"),
        ("a,y\nu,1\nv,2\nTotal,3\n", {}, "row 4: delete this row of totals"),
        ("a,y\nu,v\na,y\n", {}, "row 3: the header is repeated"),
        ('a,y\n1,"u\n2,v\n', {}, "quote left open"),
        ("a,a,y\n1,2,3\n", {}, "two columns are named 'a'"),
        ("1,2\n3,4\n", {}, "header=false"),
        ("", {}, "needs a header"),
        (CLEAN, {"target": "Grösse2"}, "did you mean 'größe'"),
        (CLEAN, {"ignore": ["größe", "N"]}, "no column left"),
        (CLEAN, {}, "needs at least 3 rows"),
        (CLEAN, {"target": "größe"}, "too few"),
        (CLEAN, {"task": "regression"}, "regression needs numbers"),
        (CLEAN, {"scoring": "acuracy"}, "did you mean 'accuracy'"),
    ],
)
def test_what_cannot_be_read_with_certainty_is_refused(tmp_path, text, settings, message):
    (tmp_path / "a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(edatui.InputError, match=message):
        Features(file=tmp_path / "a.csv", **settings).objective()


def test_options_settle_what_the_file_leaves_open(tmp_path):
    (tmp_path / "a.csv").write_bytes("ä;zip;y\n1.200;01-2;u\n7;03-4;v\n".encode("cp1252"))
    problem = Features(
        file=tmp_path / "a.csv", encoding="cp1252", decimal="comma", categorical="zip"
    )
    assert read_columns(problem)[0].to_dict("list") == {"ä": [1200, 7], "zip": ["01-2", "03-4"]}


def columns_of(table, folder, **settings):
    return read_columns(Features(file=saved(table, folder), **settings))


@pytest.mark.parametrize(
    "form",
    ["{:.2f} kg", "{:.2f} EUR", "{:.2f}k", "{:.0f}cm", "USD {:.0f}", "R${:.2f}", "{:.1f} l/100km"],
)
@pytest.mark.parametrize("column", ["b", "y"])
def test_numbers_with_a_unit_are_refused(table, tmp_path, form, column):
    table[column] = (70 + 30 * table["a"]).map(form.format)
    with pytest.raises(edatui.InputError, match=f"row 2, column '{column}': .* with a unit"):
        columns_of(table, tmp_path)


@pytest.mark.parametrize("labels", [["A11", "A12", "A13"], ["1st", "2nd", "3rd"], ["4wd", "fwd"]])
def test_codes_with_digits_are_labels(table, tmp_path, labels):
    table["b"] = np.resize(labels, len(table))
    assert columns_of(table, tmp_path)[0]["b"].tolist() == table["b"].tolist()


@pytest.mark.parametrize("columns", [["a", "b", "y"], ["city", "y"], ["a", "a", "city", "d"]])
def test_a_file_with_no_header_is_refused_until_that_is_said(table, tmp_path, columns):
    table[columns].to_csv(tmp_path / "a.csv", index=False, header=False)
    with pytest.raises(edatui.InputError, match=r"row 1: this looks like data.*header=false"):
        read_columns(Features(file=tmp_path / "a.csv"))
    features, target, *_ = read_columns(Features(file=tmp_path / "a.csv", header=False, target=1))
    assert list(features) == [str(number + 1) for number in range(1, len(columns))]
    assert target.tolist() == table[columns[0]].tolist()


@pytest.mark.parametrize("names", [[0, 1, 2, 3], [2019, 2021, 2022, 2024]])
def test_a_header_may_hold_numbers(table, tmp_path, names):
    table.columns = [*names, "city", "y"]
    assert list(columns_of(table, tmp_path)[0]) == [*map(str, names), "city"]


@pytest.mark.parametrize(("rare", "usual"), [("fraud", "ok"), (1, 2), ("spam", "ham")])
def test_the_positive_class_must_be_named(table, tmp_path, rare, usual):
    table["y"] = np.where(table["a"] + table["b"] > 1, rare, usual)
    with pytest.raises(edatui.InputError, match=f"positive=, from .*'{rare}'"):
        Features(file=saved(table, tmp_path), scoring="f1").objective()
    train = train_test_split(table, test_size=0.25, random_state=1, stratify=table["y"])[0]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(5, shuffle=True, random_state=1)
    for label in (rare, usual):
        scorer = make_scorer(f1_score, pos_label=label)
        expected = cross_val_score(model, train[["a"]], train["y"], cv=folds, scoring=scorer)
        problem = Features(file=tmp_path / "data.csv", scoring="f1", positive=label)
        assert score(problem, "a") == pytest.approx(expected.mean())


def test_yes_is_positive_however_it_is_spelt(table, tmp_path):
    table["y"] = table["y"].replace("yes", "YES ")  # which sorts before "no"
    table.loc[::3, "city"] = table["city"].str.upper()
    with pytest.warns(edatui.EdatuiWarning, match="in the column 'city', .* is read as"):
        features, *_ = columns_of(table, tmp_path)
        problem = Features(file=tmp_path / "data.csv", scoring="recall")
        assert score(problem, "city") == score(
            problem.model_copy(update={"positive": "yes"}), "city"
        )
    assert set(features["city"]) == {"Oslo", "New York"}


def test_the_scoring_decides_the_task(table, tmp_path):
    table["y"] = np.resize([1, 2, 5, 10, 100], len(table))
    problem = Features(file=saved(table, tmp_path), scoring="neg_mean_absolute_error")
    assert score(problem) == pytest.approx(-(table["y"] - table["y"].mean()).abs().mean(), 0.1)
    with pytest.raises(edatui.InputError, match="but scoring=r2 means regression"):
        Features(file=problem.file, scoring="r2", task="classification").objective()


def test_a_rare_class_gets_fewer_folds_or_an_error(table, tmp_path):
    table["y"] = (table["a"].rank() <= 5).astype(int)
    with pytest.warns(edatui.EdatuiWarning, match="there are 4 folds, as the class '1'"):
        assert score(Features(file=saved(table, tmp_path), scoring="roc_auc"), "a") == 1
    with pytest.raises(edatui.InputError, match="no row in the test"):
        Features(file=tmp_path / "data.csv", scoring="roc_auc", test_fraction=0.05).objective()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient", range(1001, 1121)),
        ("CustomerID", np.arange(120) ** 2),
        ("code", [f"P-{number:04}" for number in range(120)]),
    ],
)
def test_a_column_of_ids_is_left_out_and_that_is_said(table, tmp_path, name, values):
    table.insert(0, name, values)
    table.insert(0, "paid", np.arange(120) * 7)
    with pytest.warns(edatui.EdatuiWarning, match=f"'{name}' is left out"):
        assert list(columns_of(table, tmp_path)[0]) == ["paid", "a", "b", "größe", "d", "city"]
    assert name in columns_of(table, tmp_path, keep=name)[0]


def test_parameters_that_are_not_given_stay_out_of_a_recorded_identity(table, tmp_path):
    recorded = json.loads(Features(file=saved(table, tmp_path)).identity())[1]
    assert {"positive", "keep", "header"}.isdisjoint(recorded)
    assert "header" in Features(file=tmp_path / "data.csv", header=False).identity()
