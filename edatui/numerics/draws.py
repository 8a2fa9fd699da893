"""Drawing symbols in bulk: a symbol is the number of thresholds that a random draw reaches."""

import numpy as np

from edatui.core.arrays import Array, Floats, Record
from edatui.jit.kernel import inline_kernel
from edatui.numerics.dice import random_word

# Draws have 31 bits, so that a probability of 1 still has a threshold, which none reaches.
CERTAIN = 2**31


def thresholds_of(table: Floats) -> Array:
    """For rows of weights, one for each symbol: uint32, (symbols - 1) x rows."""
    sums = np.array(table.T, order="C")
    for symbol in range(1, len(sums)):
        sums[symbol] += sums[symbol - 1]
    return np.asarray(np.rint(sums[:-1] / sums[-1] * CERTAIN), np.uint32)


def room_for_draws(count: int) -> Array:
    return np.empty(count + count % 2, np.uint32)


@inline_kernel
def fill_draws(dice: Record, draws: Array) -> None:
    """Fill what `room_for_draws` gave, two draws to a random word."""
    words = draws.view(np.uint64)
    for i in range(words.size):
        words[i] = random_word(dice) & np.uint64(0x7FFF_FFFF_7FFF_FFFF)
