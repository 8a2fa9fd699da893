import csv

import numpy as np
import pytest

import edatui
from edatui.registry.catalog import default_registry


@pytest.mark.filterwarnings("ignore:.*lacks closing zeros")
def test_each_published_string_gives_its_optimum(instances):
    with (instances / "INDEX.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    assert {row["format"] for row in rows} <= set(default_registry().formats())
    for row in rows:
        spec = row["format"] + (f":instance={row['instance']}" if row["instance"] else "")
        objective = default_registry().problem(instances / row["file"], spec).objective()
        x = np.array(list(row["string"]), np.int8)
        optimum = float(row["optimum"])
        assert (objective.n, objective.sense) == (int(row["variables"]), row["sense"]), row["file"]
        assert objective.function(x, objective.data) == optimum, row["file"]
        assert not objective.constraint or objective.constraint(x, objective.data) <= 0
        if row["format"].startswith(("ising", "nk")):
            assert objective.optimum == optimum, row["file"]


@pytest.mark.parametrize(
    ("file", "format", "optimum", "is_stated"),
    [
        ("karate.mtx", None, 61, False),
        ("knapPI_1_50_1000.csv", "pisinger", 8373, True),
        ("knapPI_1_50_1000.csv", "pisinger:instance=2", 5847, True),
        ("mknap1.txt", "mknap", 3800, True),
        ("mknap1.txt", "mknap:instance=2", 8706.1, True),
        ("mknap1.txt", "mknap:instance=4", 6120, True),
        ("sampleQUBO.txt", "mqlib", 6, False),
    ],
)
def test_a_search_ends_at_the_published_optimum(instances, file, format, optimum, is_stated):
    path = instances / "more" / file
    result = edatui.run(path, format=format, algorithm="p3", seed=1, budget=200_000)
    assert (result.value, result.stop == "target") == (optimum, is_stated)


def test_the_best_packing_of_jookens_instance_has_the_published_value(instances):
    objective = default_registry().problem(instances / "more" / "jooken.in", "jooken").objective()
    capacity = -int(objective.constraint(np.zeros(objective.n, np.int8), objective.data))
    best = np.zeros(capacity + 1, np.int32)
    for item in np.eye(objective.n, dtype=np.int8):
        value = int(objective.function(item, objective.data))
        weight = int(objective.constraint(item, objective.data)) + capacity
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    assert best[-1] == 602022
