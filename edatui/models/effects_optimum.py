"""The best string under an ANOVA model, which costs no evaluations."""

import numpy as np

from edatui.core.arrays import Floats, Ints, Record, Strings
from edatui.core.door import stopped
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.models.effects import Effects
from edatui.numerics.dice import below

_TABU_MOVES_EACH_POSITION = 100


def strongest_tree(strengths: Floats) -> Ints:
    """The maximum spanning tree, as rows of parent and child, each parent before its children."""
    from scipy.sparse import csgraph, csr_array

    # Every pair needs a length above zero, or scipy would see no edge there.
    lengths = csr_array(np.triu(2 - strengths / (strengths.max() or 1.0), 1))
    order, parents = csgraph.breadth_first_order(csgraph.minimum_spanning_tree(lengths), 0, False)
    return np.column_stack((parents[order[1:]], order[1:])).astype(np.int64)


def tree_optimum(effects: Effects, tree: Ints) -> Strings:
    """Exact for the single terms and the pair terms on `tree`, by dynamic programming."""
    best_below, pairs = effects.single.copy(), effects.pairs
    if pairs is None:
        return np.asarray(best_below.argmax(axis=1), np.int8)
    for parent, child in tree[::-1].tolist():
        best_below[parent] += (pairs[parent, :, child] + best_below[child]).max(axis=1)
    string = np.asarray(best_below.argmax(axis=1), np.int8)
    for parent, child in tree.tolist():
        string[child] = (pairs[parent, string[parent], child] + best_below[child]).argmax()
    return string


def tabu_optimum(door: Record, dice: Record, effects: Effects, start: Strings) -> Strings:
    """The best string that tabu search (Glover, 1989) finds from `start`."""
    assert effects.pairs is not None
    best, free_at = start.copy(), np.zeros(start.size, np.int64)
    moves = _TABU_MOVES_EACH_POSITION * start.size
    _tabu(door, dice, effects.pairs, start.copy(), effects.around(start), free_at, moves, best)
    return best


@inline_kernel
def _best_move(
    string: Strings, around: Floats, free_at: Ints, move: int, record: float
) -> tuple[int, int, float]:
    """Among positions that are not tabu, or that gain more than `record`."""
    position, symbol, most = -1, 0, -np.inf
    for i in range(string.size):
        for other in range(around.shape[1]):
            gain = around[i, other] - around[i, string[i]]
            if gain > most and other != string[i] and (free_at[i] <= move or gain > record):
                position, symbol, most = i, other, gain
    return position, symbol, most


@fast_kernel
def _tabu(
    door: Record,
    dice: Record,
    pairs: Floats,
    string: Strings,
    around: Floats,
    free_at: Ints,
    moves: int,
    best: Strings,
) -> None:
    n, behind = string.size, 0.0
    for move in range(moves):
        if stopped(door):
            return
        # The margin keeps rounding from passing for progress.
        position, symbol, gain = _best_move(string, around, free_at, move, behind + 1e-9)
        if position < 0:
            continue
        new, old = pairs[position, symbol], pairs[position, string[position]]
        for i in range(n):
            for other in range(around.shape[1]):
                around[i, other] += new[i, other] - old[i, other]
        string[position], behind = symbol, behind - gain
        free_at[position] = move + 2 + n // 100 + below(dice, min(n // 2 + 1, 12))
        if behind < -1e-9:
            behind = 0.0
            for i in range(n):
                best[i] = string[i]
