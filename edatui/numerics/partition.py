"""The greedy search for the partition of shortest description (Harik, 1999)."""

import math
from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Record, Strings
from edatui.core.door import stopped
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.numerics.counting import Planes, bit_planes
from edatui.numerics.entropy import entropies, entropy_terms, joint_entropy_row
from edatui.numerics.forest import as_columns
from edatui.numerics.spanning import largest


class Partition(NamedTuple):
    """Each position's group, and the bits that the tables and the strings take."""

    labels: Ints
    model_bits: float
    data_bits: float
    #: In order, each merge that was made, and the best that a group weighed if it refused them all.
    #: A row holds the group that stays, the other, the bits saved, and 1 if the merge was made.
    merges: Floats


class _Groups(NamedTuple):
    """A group goes by one of its positions. One that was merged away has no entropy and 1 cell."""

    labels: Ints
    cells: Ints
    entropy: Floats
    #: uint32, groups x distinct strings: the cell of its table that each string falls in.
    codes: Array
    #: The best merge that each group saw when it last looked, and the partner's cells then. Any
    #: merge is worth at most what the younger of its groups saw, so no n x n table is needed.
    savings: Floats
    partners: Ints
    partner_cells: Ints


def shortest_partition(strings: Strings, copies: Ints, alphabet: Ints, door: Record) -> Partition:
    """The partition for a population that holds each of `strings` `copies` times."""
    strings, copies, n = strings[copies > 0], copies[copies > 0], alphabet.size
    planes = bit_planes(np.repeat(strings, copies, axis=0), alphabet)
    codes = as_columns(strings).astype(np.uint32)
    best_merges = np.zeros(n), np.zeros(n, np.int64), np.zeros(n, np.int64)
    groups = _Groups(np.arange(n), alphabet.copy(), entropies(planes), codes, *best_merges)
    terms, cell_bits = entropy_terms(planes.rows), math.log2(planes.rows + 1)
    # Savings are in bits per string, as entropies are.
    price = cell_bits / planes.rows
    scratch = np.empty((2, planes.totals.size), np.int64)
    _weigh_pairs(door, groups, planes, terms, price, scratch, np.empty(n))
    # No merge can pay for a larger table than this.
    table = np.zeros(4 * planes.rows + 4, np.uint32)
    log = np.zeros((2 * n, 4))
    count = _merge_greedily(door, groups, copies.astype(np.uint32), terms, price, table, log)
    log[:, 2] *= planes.rows
    model_bits = cell_bits * float((groups.cells - 1).sum())
    return Partition(
        groups.labels, model_bits, planes.rows * float(groups.entropy.sum()), log[:count]
    )


@inline_kernel
def _cost(groups: _Groups, a: int, b: int, price: float) -> float:
    return float(price * (groups.cells[a] - 1) * (groups.cells[b] - 1))


@inline_kernel
def _consider(groups: _Groups, a: int, b: int, joint: float, price: float) -> float:
    saving = groups.entropy[a] + groups.entropy[b] - joint - _cost(groups, a, b, price)
    if saving > groups.savings[a] and groups.cells[a] > 1 and groups.cells[b] > 1:
        groups.savings[a], groups.partners[a], groups.partner_cells[a] = saving, b, groups.cells[b]
    return float(saving)


@fast_kernel
def _weigh_pairs(
    door: Record,
    groups: _Groups,
    planes: Planes,
    terms: Floats,
    price: float,
    scratch: Ints,
    joint: Floats,
) -> None:
    for a in range(joint.size):
        if groups.entropy[a] > 0 and not stopped(door):
            joint_entropy_row(planes, a, terms, scratch, joint[:a])
            for b in range(a):
                _consider(groups, a, b, joint[b], price)


@inline_kernel
def _joint_entropy(
    groups: _Groups, a: int, b: int, copies: Array, terms: Floats, table: Array
) -> float:
    high, low, stride = groups.codes[a], groups.codes[b], np.uint32(groups.cells[b])
    for string in range(copies.size):
        table[high[string] * stride + low[string]] += copies[string]
    entropy = 0.0
    for cell in range(groups.cells[a] * groups.cells[b]):
        entropy += terms[table[cell]]
        table[cell] = 0
    return entropy


@inline_kernel
def _merge(groups: _Groups, a: int, b: int, price: float) -> None:
    codes, stride = groups.codes, np.uint32(groups.cells[b])
    for string in range(codes.shape[1]):
        codes[a, string] = codes[a, string] * stride + codes[b, string]
    for position in range(groups.labels.size):
        if groups.labels[position] == b:
            groups.labels[position] = a
    groups.entropy[a] += groups.entropy[b] - groups.savings[a] - _cost(groups, a, b, price)
    groups.cells[a] *= groups.cells[b]
    groups.cells[b], groups.entropy[b], groups.savings[b] = 1, 0.0, 0.0


@fast_kernel
def _merge_greedily(
    door: Record,
    groups: _Groups,
    copies: Array,
    terms: Floats,
    price: float,
    table: Array,
    log: Floats,
) -> int:
    """Gives the number of rows that it has written to `log`."""
    entropy, savings, count = groups.entropy, groups.savings, 0
    while not stopped(door):
        a = largest(savings)
        if savings[a] <= 0:
            break
        merged = groups.cells[groups.partners[a]] == groups.partner_cells[a]
        if merged:
            log[count, 0], log[count, 1] = a, groups.partners[a]
            log[count, 2], log[count, 3] = savings[a], 1
            count += 1
            _merge(groups, a, groups.partners[a], price)
        savings[a], nearest, best = 0.0, -1, -np.inf
        for b in range(savings.size):
            # Two groups share at most the lesser of their entropies.
            at_most = min(entropy[a], entropy[b]) - _cost(groups, a, b, price)
            if b != a and at_most > savings[a]:
                joint = _joint_entropy(groups, a, b, copies, terms, table)
                saving = _consider(groups, a, b, joint, price)
                if saving > best:
                    nearest, best = b, saving
        if merged and nearest >= 0 and best <= 0:
            log[count, 0], log[count, 1], log[count, 2] = a, nearest, best
            count += 1
    return count
