import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edatui
from edatui.problems.ising import ground_energy
from edatui.registry.catalog import default_registry

SMALL = [
    "onemax:n=9",
    "leadingones:n=9",
    "trap:n=10,k=5",
    "hiff:n=8",
    "nk:n=10,k=2",
    "nk:n=6,k=2,alphabet=3",
    "nk:n=4,k=0",
    "ising:n=4",
    "ising:n=9",
    "maxsat:n=9,ratio=8",
    "match:text=banana",
]


def make(spec, **settings):
    return default_registry().problems.make(spec, **settings).objective()


def value(objective, x):
    x = np.array(x, np.int8)
    return objective.function(x, objective.data) if objective.data else objective.function(x)


def all_values(objective):
    return [value(objective, x) for x in itertools.product(*map(range, objective.sizes))]


def hiff(x):
    half = len(x) // 2
    return 1 if not half else hiff(x[:half]) + hiff(x[half:]) + len(x) * (len(set(x)) == 1)


def trap(x, k):
    return sum(k if ones == k else k - 1 - ones for ones in np.reshape(x, (-1, k)).sum(axis=1))


@given(st.lists(st.sampled_from([[0] * 4, [1] * 4, [1, 0, 1, 1]]), min_size=16, max_size=16))
def test_values_follow_the_definitions(blocks):
    x = list(itertools.chain(*blocks))
    assert value(make("onemax:n=64"), x) == sum(x)
    assert value(make("leadingones:n=64"), x) == [*x, 0].index(0)
    assert value(make("hiff:n=64"), x) == hiff(x)
    for k in (4, 16):
        assert value(make("trap:n=64", k=k), x) == trap(x, k)


@pytest.mark.parametrize("spec", SMALL)
@pytest.mark.parametrize("instance", [1, 2, 3])
def test_the_optimum_is_the_brute_force_best_and_shuffling_keeps_the_values(spec, instance):
    plain, shuffled = (make(spec, instance=instance, shuffle=s) for s in (False, True))
    values = all_values(plain)
    assert plain.optimum == shuffled.optimum == (max if plain.sense == "max" else min)(values)
    assert sorted(all_values(shuffled)) == sorted(values)


@pytest.mark.parametrize("spec", [spec for spec in SMALL if not spec.startswith("onemax")])
def test_shuffling_moves_positions(spec):
    plain = [all_values(make(spec, instance=instance)) for instance in (1, 2)]
    assert [all_values(make(spec, instance=i, shuffle=True)) for i in (1, 2)] != plain


@pytest.mark.parametrize("spec", SMALL)
def test_positions_interact_only_within_declared_parts(spec):
    objective = make(spec, shuffle=True)
    values = np.reshape(all_values(objective), objective.sizes)
    linked = {p for part in objective.declared_parts() for p in itertools.permutations(part, 2)}
    for i, j in set(itertools.combinations(range(objective.n), 2)) - linked:
        assert np.abs(np.diff(np.diff(values, axis=i), axis=j)).max() < 1e-12


def test_the_ground_energy_of_a_published_spin_glass(instances):
    bonds = np.loadtxt(instances / "ising/100_1", skiprows=2, dtype=int)
    right, down = np.zeros((2, 100), int)
    for i, j, coupling in bonds:
        (right if (i - 1) // 10 == (j - 1) // 10 else down)[i - 1] = coupling
    assert ground_energy(right.reshape(10, 10), down.reshape(10, 10)) == -148


@pytest.mark.parametrize("name", ["trap", "hiff", "nk", "ising", "maxsat"])
def test_partial_evaluation_changes_nothing_in_a_run(name):
    runs = [
        edatui.run(f"{name}:shuffle=true,partial={partial}", algorithm="p3", budget=5000, seed=1)
        for partial in ("true", "false")
    ]
    assert len({(r.value, r.best_at, r.evaluations, r.best.tobytes()) for r in runs}) == 1
    assert make(name).partial is not None
    assert make(name, partial=False).partial is None


@pytest.mark.parametrize("name", ["nk", "ising", "maxsat"])
def test_instances_differ(name):
    assert len({value(make(name, instance=i), np.arange(100) % 2) for i in range(5)}) > 1


@pytest.mark.parametrize("text", ["hello, world", "aaa", "0110"])
def test_match_spells_its_best_string(text):
    spec = f'match:text="{text}",shuffle=true'
    assert edatui.run(spec, algorithm="umda", seed=1).details == {"text": text}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("trap:n=101", "try n=100"),
        ("hiff:n=100", "try n=64"),
        ("ising:n=50", "try n=49"),
        ("nk:n=4,k=4", "below n=4"),
        ("nk:n=1000,k=30", "lower n, k or alphabet"),
        ("nk:k=30,alphabet=127", "lower n, k or alphabet"),
        ("maxsat:n=2000000,ratio=1000000", "lower n or ratio"),
        ("onemax:n=100000000000", "2000000"),
        ("match:text=", "at least 1"),
    ],
)
def test_sizes_that_cannot_work_are_refused_with_advice(spec, message):
    with pytest.raises(edatui.InputError, match=message):
        make(spec)
