"""IOHprofiler data, as the iohinspector package reads it."""

import math

import numpy as np
import pytest

import edatui
from edatui.cli.app import app
from edatui.session.ioh_ids import identify, with_distinct_ids

iohinspector = pytest.importorskip("iohinspector")


def read(folder):
    manager = iohinspector.DataManager()
    manager.add_folder(str(folder))
    return manager.overview.to_dicts(), manager.load(monotonic=False, include_meta_data=True)


def test_each_run_of_a_study_is_read_back(tmp_path):
    problems, algorithms = ["onemax", "maxsat"], ["hillclimb", "random"]
    edatui.study(problems, algorithms, sizes=[12, 30], seeds=2, budget=150, output=tmp_path)
    overview, data = read(tmp_path)
    assert len(overview) == 16
    assert {run["function_name"] for run in overview} == set(problems)
    for entry in overview:
        problem = f"{entry['function_name']}:n={entry['dimension']}"
        run = edatui.run(
            problem, algorithm=entry["algorithm_name"], seed=entry["run_id"], budget=150
        )
        assert (entry["evals"], entry["best_y"]) == (run.evaluations, run.value)
        own = data.filter(data["data_id"] == entry["data_id"])
        curve = dict(zip(own["evaluations"], own["raw_y"], strict=True))
        assert (min(curve), max(curve)) == (1, run.evaluations)
        assert min(at for at, value in curve.items() if value == run.value) == run.best_at


def export(*sessions, output):
    app(["export", *map(str, sessions), "--to", "ioh", "--output", str(output)])


def test_sessions_are_exported_even_if_their_first_strings_are_infeasible(tmp_path):
    paths = [tmp_path / "late.eda", tmp_path / "never.eda"]
    for path, most in zip(paths, (3, -1), strict=True):
        limit = {"constraint": lambda x, most=most: x.sum() - most}
        edatui.minimize(np.sum, 12, algorithm="random", budget=30, seed=1, session=path, **limit)
    export(*paths, output=tmp_path / "ioh")
    overview, data = read(tmp_path / "ioh")
    assert [run["best_y"] for run in overview] == [edatui.load(paths[0]).result.value, None]
    first = data.filter(data["run_id"] == 1)
    curve = list(zip(first["evaluations"], first["raw_y"], strict=True))
    assert set(edatui.load(paths[0]).improvements) <= set(curve)
    assert data.filter(data["run_id"] == 2)["raw_y"].to_list() == [math.inf]
    with pytest.raises(edatui.InputError, match="name a new folder"):
        export(paths[0], output=tmp_path / "ioh")


def filed(folder):
    return {(run["function_id"], run["instance"], run["dimension"]) for run in read(folder)[0]}


def exported(folder, problem, **options):
    edatui.run(problem, algorithm="random", budget=5, session=folder / "a.eda", **options)
    export(folder / "a.eda", output=folder / "ioh")
    (run,) = filed(folder / "ioh")
    return run


def test_a_problem_has_its_own_id_in_every_export_and_study(tmp_path):
    specs = ["trap:n=20", "trap:n=30,k=5,instance=7", "trap:n=20,k=4", "onemax:n=20"]
    runs = [exported(tmp_path / str(number), spec) for number, spec in enumerate(specs)]
    assert runs[1] == (runs[0][0], 7, 30)
    assert len({run[0] for run in runs}) == 3
    assert all(25 < run[0] < 2**16 for run in runs)
    edatui.study(specs[::-1], ["random"], seeds=1, budget=5, output=tmp_path / "s")
    assert filed(tmp_path / "s") == set(runs)


def test_a_file_is_known_by_its_content(tmp_path):
    ids = []
    for number, (name, literal) in enumerate([("a.cnf", 1), ("b.cnf", 1), ("a.cnf", -1)]):
        (tmp_path / name).write_text(f"p cnf 2 1\n{literal} 0\n")
        ids.append(exported(tmp_path / str(number), tmp_path / name))
    assert ids[0] == ids[1] != ids[2]


def test_two_problems_whose_ids_agree_by_chance_are_kept_apart():
    first, second = (identify(name, "function", "max")[0] for name in "fg")
    functions = with_distinct_ids([first, second._replace(id=first.id), first])
    assert len({function.id for function in functions.values()}) == len(functions) == 2


def test_two_functions_of_one_name_are_told_apart_by_their_code(tmp_path):
    for name, function in {"a": lambda x: x.sum(), "b": lambda x: x.max()}.items():
        edatui.maximize(function, 9, budget=9, session=tmp_path / f"{name}.eda")
        export(tmp_path / f"{name}.eda", output=tmp_path / name)
    assert filed(tmp_path / "a") != filed(tmp_path / "b")
