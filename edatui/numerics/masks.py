"""Sets of strings, as one bit for each string of a population's planes."""

import numpy as np

from edatui.core.arrays import Array
from edatui.jit.kernel import inline_kernel
from edatui.jit.native import popcount
from edatui.numerics.counting import Planes


def everyone(planes: Planes) -> Array:
    """The mask of all strings."""
    flags = np.arange(64 * len(planes.bits)) < planes.rows
    return np.packbits(flags, bitorder="little").view("<u8").astype(np.uint64)


@inline_kernel
def narrow(planes: Planes, mask: Array, position: int, symbol: int, kept: Array) -> int:
    """Put in `kept` the strings of `mask` that hold `symbol` at `position`, and count them."""
    bits, first, end = planes.bits, planes.starts[position], planes.starts[position + 1]
    count = 0
    for w in range(mask.size):
        word = mask[w]
        if symbol:
            word &= bits[w, first + symbol - 1]
        else:
            for plane in range(first, end):
                word &= ~bits[w, plane]
        kept[w] = word
        count += popcount(word)
    return count
