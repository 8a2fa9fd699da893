"""The kernels behind `sums`: a sum of parts in full, and from the positions that changed."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from edatui.core.arrays import Array, Ints, Strings
from edatui.jit.kernel import inline_kernel

#: Stands for the width of parts that differ in width, or are too wide to unroll.
ANY_WIDTH = 0


class Packed(NamedTuple):
    """A sum as kernels read it. Indices are unsigned, which spares the test for negative ones."""

    starts: Array
    positions: Array
    strides: Array
    bases: Array
    table: Array
    #: For each position, where its rows begin in `uses`: (part, stride).
    use_starts: Array
    uses: Array
    #: Scratch, for the string evaluated last: each part's place in the table.
    states: Array
    #: The constant term, and (scratch) the total for the string evaluated last.
    totals: Array
    scale: float


@inline_kernel
def _settle(terms: Packed, total: Any) -> float:
    terms.totals[1] = total
    return float((total.real + total.imag) / terms.scale)


@functools.cache
def full_kernel(slot: int, width: int, counting: bool) -> Callable[..., float]:
    """The kernel for the `slot`-th sum in an objective's data. `counting`: all strides are 1."""
    first, last = slot * len(Packed._fields), (slot + 1) * len(Packed._fields)

    def sum_in_full(x: Strings, data: Any) -> float:
        terms = Packed(*data[first:last])
        total = terms.totals[0]
        for part in range(terms.bases.size):
            start = np.uint64(part * width if width else terms.starts[part])
            length = width if width else np.int64(terms.starts[part + 1] - start)
            state = np.int64(terms.bases[part])
            for step in range(length):
                at = start + np.uint64(step)
                state += x[terms.positions[at]] * (1 if counting else terms.strides[at])
            terms.states[part] = state
            total += terms.table[np.uint64(state)]
        return _settle(terms, total)

    return inline_kernel(sum_in_full)


@functools.cache
def partial_kernel(slot: int) -> Callable[..., float]:
    first, last = slot * len(Packed._fields), (slot + 1) * len(Packed._fields)

    def sum_from_changes(
        x: Strings, previous: Strings, changed: Ints, value: float, data: Any
    ) -> float:
        terms = Packed(*data[first:last])
        total = terms.totals[1]
        for change in range(changed.size):
            position = np.uint64(changed[change])
            step = x[position] - previous[position]
            for use in range(terms.use_starts[position], terms.use_starts[position + np.uint64(1)]):
                part = np.uint32(terms.uses[use, 0])
                before = terms.states[part]
                after = np.uint32(before + step * terms.uses[use, 1])
                terms.states[part] = after
                total += terms.table[after] - terms.table[before]
        return _settle(terms, total)

    return inline_kernel(sum_from_changes)
