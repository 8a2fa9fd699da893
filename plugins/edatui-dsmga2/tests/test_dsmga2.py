import numpy as np
import pytest
from edatui_dsmga2.algorithm import Dsmga2
from edatui_dsmga2.graph import UNIT, clear_pulls, grow, learn_edges
from edatui_dsmga2.panel import Masks

import edatui
from edatui.conformance import checks_of
from edatui.core.door import DOOR, new_record
from edatui.numerics.counting import bit_planes
from edatui.numerics.entropy import mutual_information

RUNNING = new_record(DOOR)[0]


@pytest.mark.parametrize("check", checks_of("edatui-dsmga2"), ids=str)
def test_conformance(check):
    check.run()


def test_the_edges_are_the_terms_of_the_mutual_information():
    strings = (np.random.default_rng(1).random((150, 6)).cumsum(axis=1) % 3 > 1).astype(np.int8)
    planes = bit_planes(strings, np.full(6, 2))
    alike, unlike = learn_edges(RUNNING, planes) * UNIT
    apart = ~np.eye(6, dtype=bool)
    assert (alike + unlike)[apart] == pytest.approx(mutual_information(planes)[apart], abs=1e-6)
    joint = np.histogram2d(strings[:, 3], strings[:, 4], 2)[0] / 150
    terms = joint * np.log2(joint / np.outer(joint.sum(axis=1), joint.sum(axis=0)))
    assert alike[3, 4] == pytest.approx(terms.trace(), abs=1e-6)


@pytest.mark.parametrize("two_edge", [True, False])
def test_a_mask_grows_by_the_largest_sum_of_edges(two_edge):
    rng = np.random.default_rng(2)
    edges = rng.integers(-(2**23), 2**24, (2, 30, 30), np.int32)
    string, pulls, mask = rng.integers(0, 2, 30, np.int8), np.zeros(30, np.int64), [7]
    weights = np.where(string[:, None] == string, *edges) if two_edge else edges.sum(axis=0)
    clear_pulls(pulls, 12345)
    while len(mask) < 30:
        expected = max(set(range(30)) - set(mask), key=lambda j: weights[mask, j].sum())
        mask.append(grow(edges, string, pulls, 12345, mask[-1], two_edge))
        assert mask[-1] == expected


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    "problem", ["trap:n=100,k=5,shuffle=true", "hiff:n=128", "nk:n=50,k=4", "ising:n=64"]
)
def test_it_solves_with_no_population_given(problem, seed):
    assert edatui.run(problem, algorithm=Dsmga2(), seed=seed, budget=500_000).stop == "target"


@pytest.mark.parametrize("population", [None, 10])
def test_it_starts_from_the_best_of_many_initial_strings(population):
    shares = np.where(np.arange(1000) < 990, 0.5, 0.9)[:, None]
    starts, values = (np.random.default_rng(0).random((1000, 120)) < shares).astype(np.int8), {}

    def ones(x):
        return values.setdefault(x.tobytes(), int(x.sum()))

    edatui.maximize(ones, 120, algorithm=Dsmga2(population=population), initial=starts, budget=1040)
    assert min(list(values.values())[1000:]) > 90


def test_the_view_and_the_panel_show_the_blocks_of_a_trap(tmp_path):
    path = tmp_path / "trap.eda"
    result = edatui.run("trap:n=200,k=5", algorithm=Dsmga2(population=150), seed=1, session=path)
    assert result.stop == "target"
    assert sum(list(range(i, i + 5)) in result.groups for i in range(0, 200, 5)) >= 35
    scene, canvas = edatui.Scene.at_end(edatui.load(path)), edatui.Canvas(60, 13)
    assert Masks().applies(scene.frame)
    Masks().draw(canvas, scene)
    assert "taken by the receiver, most of size 5" in str(canvas)
    Masks().draw(edatui.Canvas(1, 1), scene)
