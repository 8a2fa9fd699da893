import itertools
import json

import ioh
import numpy as np
import pytest
from edatui_ioh import Pbo

import edatui
from edatui.conformance import checks_of
from edatui.session.ioh_ids import identify


@pytest.mark.parametrize("check", checks_of("edatui-ioh", ["pbo:function=19,instance=2"]), ids=str)
def test_conformance(check):
    check.run()


@pytest.mark.parametrize("number", range(1, 26))
def test_values_are_those_of_ioh(number):
    theirs = ioh.get_problem(number, 3, 25, ioh.ProblemClass.PBO)
    ours = Pbo(function=theirs.meta_data.name, n=25, instance=3).objective()
    for x in np.random.default_rng(1).integers(0, 2, (10, 25)):
        assert ours.function(x) == theirs(x)


@pytest.mark.parametrize("number", range(1, 26))
def test_each_declared_optimum_is_the_brute_force_best(number):
    sizes = (4, 9) if number in (21, 23) else (7, 9, 10)
    for n, instance in itertools.product(sizes, (1, 2, 51)):
        objective = Pbo(function=number, n=n, instance=instance).objective()
        best = max(map(objective.function, np.array(list(itertools.product((0, 1), repeat=n)))))
        assert objective.optimum in (None, pytest.approx(best))
        assert objective.optimum is not None or number in (18, 22, 23, 24, 25)


def test_a_run_stops_at_the_optimum_in_workers_too():
    result = edatui.run("pbo:function=IsingRing,n=16", algorithm="gomea", seed=1, workers=2)
    assert (result.stop, result.value) == ("target", 16)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("function=IsingRng", "did you mean IsingRing"),
        ("function=26", "1 to 25"),
        ("function=23,n=10", "perfect square"),
    ],
)
def test_bad_parameters_are_refused(spec, message):
    with pytest.raises(edatui.InputError, match=message):
        edatui.run(f"pbo:{spec}")


def test_exports_know_each_name():
    for number, name in ioh.ProblemClass.PBO.problems.items():
        function, _ = identify("", Pbo(function=name).identity(), "max")
        assert (function.id, function.name) == (number, name)


def test_an_export_files_it_as_ioh_does(tmp_path):
    number, name = 19, "IsingRing"
    problems = [f"pbo:function={word},n=9,instance=3" for word in (number, name.lower())]
    edatui.study(problems, ["random"], seeds=1, budget=3, output=tmp_path)
    (index,) = (json.loads(path.read_text()) for path in tmp_path.rglob("IOHprofiler*.json"))
    assert (index["suite"], index["function_id"], index["function_name"]) == ("PBO", number, name)
    assert [run["instance"] for run in index["scenarios"][0]["runs"]] == [3, 3]
