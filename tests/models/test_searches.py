"""Each search for a structure, beside the same search written the slow and plain way."""

import itertools
import math
from collections import Counter, defaultdict
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edatui.algorithms.boa import STRINGS_PER_CONTEXT, Boa
from edatui.algorithms.comit import Comit
from edatui.algorithms.ecga import Ecga
from edatui.algorithms.hboa import Hboa
from edatui.algorithms.mimic import Mimic
from edatui.algorithms.triplet import Triplet
from edatui.models.structures import linked_groups
from edatui.numerics import triplets
from edatui.numerics.dice import new_dice
from edatui.numerics.niching import restricted_replacement
from tests.models.known import POPULATION, entropy, selected, tangled, view_of

cases = st.tuples(st.lists(st.integers(1, 4), min_size=2, max_size=6), st.integers(0, 999))


def fit(algorithm, case, count=150):
    alphabet, seed = case
    source = selected(tangled(alphabet, count, seed), alphabet, seed=seed)
    model = algorithm.fit(source)
    return model, view_of(model, source), cache(partial(entropy, source.strings)), source.strings


def description_length(strings, alphabet, groups):
    cells = sum(math.prod(alphabet[p] for p in group) - 1 for group in groups)
    data = len(strings) * sum(entropy(strings, *group) for group in groups)
    return math.log2(len(strings) + 1) * cells + data


def test_ecga_on_the_worked_example():
    for groups, bits in [
        ([[0], [1], [2], [3]], 43.9506),
        ([[0, 1], [2], [3]], 46.7302),
        ([[0], [1, 3], [2]], 45.6108),
        ([[0, 2], [1], [3]], 39.4851),
        ([[0, 1, 2], [3]], 48.6045),
        ([[0, 2], [1, 3]], 41.1452),
    ]:
        assert description_length(POPULATION, [2] * 4, groups) == pytest.approx(bits, abs=1e-4)
    source = selected(POPULATION, 2)
    view = view_of(Ecga().fit(source), source)
    assert view.groups == [[0, 2], [1], [3]]
    lengths = view.facts["description_length"]
    assert lengths == pytest.approx({"model": 15.8496, "data": 23.6355}, abs=1e-4)
    assert view.dependency(np.array([0, 2]))[0, 1] == pytest.approx(0.9544, abs=1e-4)


@given(cases)
def test_ecga_makes_the_best_merge_until_none_helps(case):
    _, view, _, strings = fit(Ecga(), case, 500)
    length = partial(description_length, strings, case[0])
    groups = [[p] for p in range(len(case[0]))]
    while True:
        merges = [
            [a + b, *(group for group in groups if group not in (a, b))]
            for a, b in itertools.combinations(groups, 2)
        ]
        best = min(merges, key=length, default=groups)
        if length(best) > length(groups) - 1e-9:
            break
        groups = best
    assert view.groups == sorted(map(sorted, groups))
    assert sum(view.facts["description_length"].values()) == pytest.approx(length(groups))


@given(cases)
def test_comit_finds_the_best_of_all_spanning_trees(case):
    _, view, h, _ = fit(Comit(), case)
    n = len(case[0])

    def spans(edges):
        reached = {0}
        for _ in edges:
            reached |= {p for edge in edges if reached & set(edge) for p in edge}
        return len(reached) == n

    def information(edges):
        return sum(h(i) + h(j) - h(i, j) for i, j in edges)

    trees = filter(spans, itertools.combinations(itertools.combinations(range(n), 2), n - 1))
    assert len(view.edges) == n - 1 and spans(view.edges.tolist())
    assert information(view.edges.tolist()) == pytest.approx(max(map(information, trees)))


@given(cases)
def test_mimic_always_takes_the_least_conditional_entropy(case):
    model, view, h, _ = fit(Mimic(), case)
    order = model.forest.order.tolist()
    assert view.edges.tolist() == [list(pair) for pair in itertools.pairwise(order)]
    assert h(order[0]) == pytest.approx(min(map(h, order)))
    for step, (last, chosen) in enumerate(itertools.pairwise(order), 1):
        assert h(last, chosen) == pytest.approx(min(h(last, j) for j in order[step:]))


@given(cases)
def test_triplet_always_adds_the_most_information(case):
    model, view, h, _ = fit(Triplet(), case)
    order = model.forest.order.tolist()
    assert sorted(order) == list(range(len(case[0])))
    for step, chosen in enumerate(order[1:], 1):
        offers = {
            (frozenset(own), k): h(k) + h(*own) - h(*own, k)
            for own in itertools.combinations(order[:step], min(step, 2))
            for k in order[step:]
        }
        parents = frozenset(view.edges[view.edges[:, 1] == chosen, 0].tolist())
        assert offers[parents, chosen] == pytest.approx(max(offers.values()))


def test_threads_do_not_change_a_triplet_graph(monkeypatch):
    case = ([2, 3, 1, 4] * 5, 1)
    alone = fit(Triplet(), case)[1].edges
    monkeypatch.setattr(triplets, "_THREAD_WORK", 1)
    monkeypatch.setattr(triplets.os, "cpu_count", lambda: 5)
    assert fit(Triplet(), case)[1].edges.tolist() == alone.tolist()


def leaf_score(symbols, size, score):
    """In bits, with the charge for parameters left out."""
    counts = Counter(symbols).values()
    if score == "bic":
        return sum(c * math.log2(c / len(symbols)) for c in counts)
    ways = math.prod(map(math.factorial, counts)) * math.factorial(size - 1)
    return math.log2(ways) - math.log2(math.factorial(len(symbols) + size - 1))


def split_gain(rows, child, parent, alphabet, score):
    parts = defaultdict(list)
    for row in rows:
        parts[row[parent]].append(row[child])
    whole = leaf_score([row[child] for row in rows], alphabet[child], score)
    return sum(leaf_score(part, alphabet[child], score) for part in parts.values()) - whole


def descendants(edges, position):
    found = {position}
    for _ in edges:
        found |= {child for parent, child in edges if parent in found}
    return found


@pytest.mark.parametrize("score", ["k2", "bic"])
@pytest.mark.parametrize("algorithm", [Boa, Hboa])
@given(cases)
def test_a_network_is_acyclic_and_no_move_improves_it(algorithm, score, case):
    alphabet, count = case[0], 300
    model, view, _, strings = fit(algorithm(score=score), case, count)
    order, tests, branches = (
        getattr(model.forest, f).tolist() for f in ("order", "tests", "branches")
    )
    edges = view.edges.tolist()
    assert all(order.index(parent) < order.index(child) for parent, child in edges)
    price = math.log2(count) / 2 if algorithm is Hboa or score == "bic" else 0

    def leaves(node, rows):
        if tests[node] == len(alphabet):
            return [rows]
        symbols = range(alphabet[tests[node]])
        parts = [[row for row in rows if row[tests[node]] == s] for s in symbols]
        return [leaf for s in symbols for leaf in leaves(branches[node] + s, parts[s])]

    for child in order:
        for parent in set(order) - descendants(edges, child):
            charge = price * (alphabet[child] - 1) * (alphabet[parent] - 1)
            own = leaves(child, strings.tolist())
            gains = [split_gain(rows, child, parent, alphabet, score) - charge for rows in own]
            if algorithm is Hboa or len(own) * alphabet[parent] <= count // STRINGS_PER_CONTEXT:
                assert (max(gains) if algorithm is Hboa else sum(gains)) < 1e-5


def test_a_decision_tree_splits_only_where_the_context_matters():
    rng = np.random.default_rng(0)
    strings = rng.integers(0, 2, (20_000, 5))
    strings[:, 4] = strings[:, :4].all(axis=1)
    source = selected(strings, 2)
    trees, tables = (algorithm.fit(source).forest for algorithm in (Hboa(), Boa(score="bic")))
    assert trees.tests.size < tables.tests.size
    assert (trees.tests < 5).sum() >= 4


@pytest.mark.parametrize("most", [0, 1, 2])
def test_boa_keeps_to_its_number_of_parents(most):
    model, *_ = fit(Boa(parents=most), ([2] * 12, 1), 3000)
    assert model.forest.depths.max() == most


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=14))
def test_linked_groups_are_the_connected_parts(edges):
    both_ways = edges + [edge[::-1] for edge in edges]
    expected = sorted({tuple(sorted(descendants(both_ways, p))) for p in range(12)})
    assert linked_groups(np.array(edges, int).reshape(-1, 2), 12) == list(map(list, expected))


@pytest.mark.parametrize("symbols", [2, 5])
def test_a_challenger_can_replace_only_its_nearest_rival(symbols):
    rng = np.random.default_rng(0)
    members = rng.integers(0, symbols, (4, 100), dtype=np.int8)
    challengers = members[[2, 0, 3, 1]]
    challengers[:, 70] = 0
    strings, scores = np.concatenate((members, challengers)), np.array([5.0, 0, 9, 1, 8, 6, 1, 2])
    door = selected(members, symbols).search.door
    assert restricted_replacement(strings, scores, 60, new_dice(rng), door).tolist() == [5, 7, 2, 3]
