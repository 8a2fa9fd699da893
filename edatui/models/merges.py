"""The merges that the search for a partition weighed, as a table.

Its columns are the `step`, from 1; the bits that the `model` and the `data` take after the merge;
the `change` in their sum; and whether the merge was `made`.
"""

import itertools
import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Floats, Ints, Strings
from edatui.core.explanation import UNUSED, Table
from edatui.models.divergence import mean_bits

#: Up to this many positions, every merge that a step could make is listed.
MOST_WEIGHED_IN_FULL = 6
#: Of more, the first so many merges are listed: those that saved the most.
_MOST_LISTED = 256


class _Merge(NamedTuple):
    first: tuple[int, ...]
    second: tuple[int, ...]
    step: int
    #: The bits that it adds to the tables, and to the whole description.
    cost: float
    change: float
    made: bool


def merge_table(log: Floats, strings: Strings, copies: Ints, alphabet: Ints, bits: float) -> Table:
    """`log` and `bits` are a `Partition`'s merges, and the length of its whole description."""
    cell_bits = math.log2(copies.sum() + 1)
    merges = list(_logged(log[:_MOST_LISTED], alphabet.tolist(), cell_bits))
    if alphabet.size <= MOST_WEIGHED_IN_FULL:
        merges = list(_in_full(merges, strings, copies, alphabet, cell_bits))
    width = max((len(m.first + m.second) for m in merges), default=0)
    positions = np.full((len(merges), width), UNUSED)
    for row, merge in zip(positions, merges, strict=True):
        row[: len(merge.first + merge.second)] = merge.first + merge.second
    sides = np.arange(width) >= np.array([len(m.first) for m in merges])[:, None]
    step, cost, change, made = np.array([m[2:] for m in merges]).reshape(-1, 4).T

    def after(start: float, changes: Floats) -> Floats:
        earlier = np.append(0, changes[made > 0].cumsum())
        return np.asarray(start + earlier[step.astype(int) - 1] + changes)

    model = after(cell_bits * float((alphabet - 1).sum()), cost)
    total = after(bits + float(log[log[:, 3] > 0, 2].sum()), change)
    columns = {"step": step, "model": model, "data": total - model, "change": change, "made": made}
    note = "A merge enlarges the model's tables, and is made (✓) if it saves the most bits in all."
    return Table("Merges", positions, sides, columns, "merges", note)


def _logged(log: Floats, sizes: list[int], cell_bits: float) -> Iterator[_Merge]:
    groups: dict[int, tuple[int, ...]] = {}
    step = 1
    for kept, other, saving, made in log.tolist():
        a, b = int(kept), int(other)
        first, second = sorted((groups.get(a, (a,)), groups.get(b, (b,))))
        cost = cell_bits * (sizes[a] - 1) * (sizes[b] - 1)
        yield _Merge(first, second, step, cost, -saving, bool(made))
        if made:
            groups[a], sizes[a], step = tuple(sorted(first + second)), sizes[a] * sizes[b], step + 1


def _in_full(
    logged: list[_Merge], strings: Strings, copies: Ints, alphabet: Ints, cell_bits: float
) -> Iterator[_Merge]:
    """The search skips merges that cannot pay, so all are weighed again."""
    distinct, alike = np.unique(np.ravel_multi_index(tuple(strings.T), alphabet), False, True)
    columns, counts = np.unravel_index(distinct, tuple(alphabet)), np.bincount(alike, copies)

    @cache
    def lengths(group: tuple[int, ...]) -> tuple[float, float]:
        sizes = alphabet[list(group)].tolist()
        codes = np.ravel_multi_index([columns[position] for position in group], sizes)
        cells = np.bincount(np.unique(codes, return_inverse=True)[1], counts)
        return cell_bits * (math.prod(sizes) - 1), mean_bits(cells, cells / counts.sum())

    groups: list[tuple[int, ...]] = [(position,) for position in range(alphabet.size)]
    for step, made in enumerate([*(m[:2] for m in logged if m.made), None], 1):
        for a, b in itertools.combinations(groups, 2):
            cost, data = np.subtract(lengths(tuple(sorted(a + b))), np.add(lengths(a), lengths(b)))
            yield _Merge(a, b, step, cost, cost + data, (a, b) == made)
        if made:
            groups = sorted([*(g for g in groups if g not in made), tuple(sorted(sum(made, ())))])
