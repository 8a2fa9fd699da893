import numpy as np
import pytest

import edatui
from edatui.algorithms import pyramid
from edatui.algorithms.gomea import Gomea
from edatui.algorithms.pyramid import Pyramid
from edatui.problems.trap import Trap

TRAP = "trap:n=100,k=5,shuffle=true"
MIXERS = ["p3", "gomea", "ltga"]


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("algorithm", MIXERS)
@pytest.mark.parametrize("problem", [TRAP, "hiff:n=128,shuffle=true", "nk:n=24,k=2,alphabet=4"])
def test_a_linkage_tree_solves(problem, algorithm, seed):
    assert edatui.run(problem, algorithm=algorithm, seed=seed, budget=10**6).stop == "target"


@pytest.mark.parametrize("algorithm", ["p3", "gomea:population=400", "ltga:population=400"])
def test_the_blocks_of_a_trap_are_in_the_tree(algorithm, tmp_path):
    edatui.run(TRAP, algorithm=algorithm, seed=1, session=tmp_path / "run.eda")
    blocks = Trap(n=100, k=5, shuffle=True).objective().declared_parts()
    shown = [frame.picture.groups for frame in edatui.load(tmp_path / "run.eda").frames]
    assert max(sum(sorted(block) in groups for block in blocks.tolist()) for groups in shown) >= 18


def test_hillclimb_is_deceived_by_a_trap():
    result = edatui.run(TRAP, algorithm="hillclimb", seed=1, budget=10**6)
    assert result.stop == "budget"
    assert 80 <= result.value < 95


@pytest.mark.parametrize("algorithm", ["hillclimb", "p3"])
def test_one_sweep_solves_a_separable_function(algorithm):
    assert edatui.run("onemax:n=1000", algorithm=algorithm, seed=1).evaluations <= 1001
    alphabet = np.array([1, 2, 127, 5, 1, 127, 3])
    top = (alphabet - 1).sum()
    result = edatui.maximize(sum, 7, alphabet=alphabet, algorithm=algorithm, target=top, seed=1)
    assert result.value == top
    assert result.evaluations <= top + 2


def test_recalled_scores_change_nothing_but_the_count():
    def trace(noisy):
        optima = []

        def drive(p3, search):
            p3.on_climbed = lambda string, score: optima.append((string.tobytes(), score))
            search.door["noisy"] = noisy  # turns the memo off
            while len(optima) < 60:
                p3.run(search.evaluations + 1)
            search.door["noisy"] = False

        result = edatui.run("nk:n=60,k=4", algorithm=Driven(drive=drive), seed=1, target=1e9)
        return optima[:60], result.evaluations

    (recalled, fewer), (repeated, more) = trace(False), trace(True)
    assert recalled == repeated
    assert fewer < 0.9 * more


@pytest.mark.parametrize("algorithm, most", [("gomea", 4), ("ltga", 0)])
def test_a_cluster_that_changes_nothing_is_not_evaluated(algorithm, most):
    initial = np.zeros((4, 60), int)
    initial[0, 0] = 1
    spec = f"{algorithm}:population=4"
    result = edatui.run("onemax:n=60", algorithm=spec, initial=initial, seed=1, budget=1000)
    assert result.stop == "converged"
    assert result.evaluations <= 2 * len(initial) + 3 * most


def test_gomea_forces_a_string_that_cannot_improve_to_become_the_best():
    initial = np.random.default_rng(0).integers(0, 2, (6, 30))
    values = {tuple(string): row + 1.0 for row, string in enumerate(initial.tolist())}
    sizes = []

    class Watched(Gomea):
        def generations(self, search, size):
            for generation in super().generations(search, size):
                sizes.append(len(set(generation.scores.tolist())))
                yield generation

    # Every mixture of two strings is worse than both.
    edatui.maximize(
        lambda x: values.get(tuple(x.tolist()), 0.0),
        30,
        algorithm=Watched(population=6),
        initial=initial,
        seed=1,
        budget=5000,
    )
    assert [size for size in sizes if size] in ([6, 1], [6, 2, 1])


class Driven(edatui.Algorithm):
    """Hands a pyramid to `drive`."""

    drive: object

    def steps(self, search):
        yield self.drive(Pyramid(search.door, search.alphabet, search.rng), search)


def test_pauses_change_nothing():
    def run(stride):
        def drive(p3, search):
            while not search.stopped:
                p3.run(search.evaluations + stride)

        result = edatui.run(TRAP, algorithm=Driven(drive=drive), seed=5, budget=10**5)
        return result.stop, result.evaluations

    assert run(1) == run(37) == run(10**9)


def test_offered_strings_are_climbed_and_mixed():
    optima = []

    def drive(p3, search):
        p3.on_climbed = lambda string, score: optima.append((string.tolist(), score))
        p3.offer([0] * 15, 12.0, climb=False)
        p3.offer([1, 1, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0])
        p3.offer([0] * 5 + [1] * 5 + [0] * 5, 13.0, climb=False)
        assert p3.run(offered_only=True)
        return p3.view()

    result = edatui.run("trap:n=15,k=5", algorithm=Driven(drive=drive), seed=1, budget=1000)
    assert optima == [([1] * 5 + [0] * 10, 13.0)]
    assert result.best.tolist() == [1] * 10 + [0] * 5


def test_a_full_pyramid_starts_again_from_its_best(monkeypatch):
    monkeypatch.setattr(pyramid, "MOST_BYTES", 4000)

    def drive(p3, _):
        p3.run()
        assert p3.restarts > 3
        assert sum(level.size for level in p3.levels) < 15
        assert any((level.strings == p3.best).all(axis=1).any() for level in p3.levels)

    result = edatui.run(
        "hiff:n=128", algorithm=Driven(drive=drive), seed=1, budget=30_000, target=1e9
    )
    assert result.stop == "budget"
