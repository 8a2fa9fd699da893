"""The generations of DSMGA-II."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import edatui
from edatui.algorithms.initial import first_population
from edatui.numerics.counting import Planes, bit_planes, marginals
from edatui.numerics.dice import new_dice
from edatui.numerics.memo import new_memo
from edatui.numerics.mixing import step_end
from edatui_dsmga2.graph import Array, learn_edges
from edatui_dsmga2.mixing import Workspace, mix, new_workspace
from edatui_dsmga2.population import Population, sweep

#: A graph serves one round of mixing for each this many positions.
_POSITIONS_PER_ROUND = 50
#: The largest mask size that a view counts on its own; larger ones are added to it.
_SIZES_SHOWN = 64


class Dsmga2(edatui.PopulationAlgorithm):
    """Flips masks grown along a graph of pairwise linkage, and spreads the patterns that help.

    DSMGA-II (Hsu and Yu, 2015) with the two-edge model of Chen, Peng, Lu and Yu (2017).
    """

    name = "dsmga2"
    bits_only = True
    sequential = True

    def population_bytes(self, alphabet: Array, size: int) -> float:
        return 16.0 * alphabet.size**2 + size * (3.0 * alphabet.size + 64)

    def patience(self, search: edatui.Search, size: int) -> float:
        # A generation is long here, and on a plateau it never runs out of things to try.
        return 3

    def generations(self, search: edatui.Search, size: int) -> Iterator[edatui.Generation]:
        door, dice, work = search.door, new_dice(search.rng), new_workspace(size, search.n)
        noisy = search.noisy
        strings, scores = first_population(search, size)
        # A position with a single symbol has no bit plane, and must never be flipped.
        free, bits = np.flatnonzero(search.alphabet > 1), np.full(search.n, 2)
        marks = np.zeros(size, np.uint64)
        population = Population(strings, scores, marks, bit_planes(strings, bits).bits, new_memo())

        row = 0
        while row < size:
            row = sweep(door, dice, population, free, row, step_end(search))
            yield edatui.Generation(scores[: size * (row == size)], partial(_climbed, strings))
        rounds = max(search.n // _POSITIONS_PER_ROUND, 1)
        while scores.min() < scores.max():
            planes = bit_planes(strings[_tournament_winners(scores, search.rng)], bits)
            edges = learn_edges(door, planes)
            view = partial(_view, strings, planes, edges, work)
            for number in range(1, rounds + 1):
                receivers, turn = search.rng.permutation(size), 0
                while turn < size:
                    if search.noisy != noisy:
                        # Only a better string replaces one, so a lucky score would stay.
                        noisy, scores[:] = True, search.evaluate(strings)
                    turn = mix(
                        door, dice, population, edges, work, receivers, turn, step_end(search)
                    )
                    ended = turn == size and number == rounds
                    yield edatui.Generation(scores[: size * ended], view)


def _tournament_winners(scores: Array, rng: np.random.Generator) -> Array:
    """As many as there are strings, from tournaments of two in which each string plays twice."""
    players = np.concatenate([rng.permutation(scores.size), rng.permutation(scores.size)])
    first, second = players[::2], players[1::2]
    return np.where(scores[first] >= scores[second], first, second)


def _climbed(strings: Array) -> edatui.View:
    shares = marginals(bit_planes(strings, np.full(strings.shape[1], 2)))
    return edatui.View(shares, source="population", population=strings, phase="climbing")


def _view(strings: Array, planes: Planes, edges: Array, work: Workspace) -> edatui.View:
    order = np.argsort(work.last_mask, kind="stable")
    order = order[work.last_mask[order] > 0]
    ends = [*(np.flatnonzero(np.diff(work.last_mask[order])) + 1).tolist(), order.size]
    groups = [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    tally = np.add.reduceat(work.tally, np.arange(1, min(len(edges[0]), _SIZES_SHOWN) + 1), axis=1)
    return edatui.View(
        marginals(planes),
        source="selected strings",
        groups=[group for group in groups if group.size > 1],
        dependency=lambda shown: edges[:, shown[:, None], shown].sum(axis=0),
        population=strings,
        arrays={"dsmga2-masks": tally},
    )
