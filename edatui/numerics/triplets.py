"""Graphs in which each position has the two parents that say the most about it."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Record
from edatui.core.door import stopped
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.numerics.counting import Planes, count_overlaps, plane_starts
from edatui.numerics.entropy import add_cells, entropies, entropy_terms
from edatui.numerics.masks import everyone, narrow

#: The overlaps of two planes that are worth a thread of their own: about a millisecond's work.
_THREAD_WORK = 200_000
_MOST_THREADS = 8


def triplet_graph(planes: Planes, root: int, door: Record) -> tuple[Ints, Ints]:
    """An order and its edges: always the k and placed i, j with the most H(k) - H(k | i, j)."""
    single, terms, mask = entropies(planes), entropy_terms(planes.rows), everyone(planes)
    n, widths = single.size, np.diff(planes.starts)
    order, parents = np.full(n, root), np.full((n, 2), root)
    # The least H(k | i, j) so far, for each k that waits.
    waiting, doubts = np.delete(np.arange(n), root), np.full(n - 1, np.inf)

    def offer(share: slice) -> None:
        # Counting against only the planes that wait saves two thirds of the work.
        own = waiting[share]
        starts = plane_starts(widths[own] + 1)
        columns = np.arange(starts[-1]) + np.repeat(planes.starts[own] - starts[:-1], widths[own])
        bits = planes.bits.take(columns, axis=1)
        room = np.tile(mask, (3, 1)), np.empty(columns.size, np.int64), np.empty(own.size)
        _offer_pairs(
            door, planes, terms, order[:step], bits, starts, *room, own, doubts[share], parents
        )

    threads, pair_work = min(os.cpu_count() or 1, _MOST_THREADS), int(widths.max() + 1) ** 3 // 2
    with ThreadPoolExecutor(threads) as pool:
        for step in range(1, n):
            if door["status"]:
                break
            if step == 2:
                doubts.fill(np.inf)
            # Each thread has its own positions, so their number changes nothing.
            count = min(1 + step * waiting.size * pair_work // _THREAD_WORK, threads)
            shares = [
                slice(*ends) for ends in pairwise(np.arange(count + 1) * waiting.size // count)
            ]
            others = pool.map(offer, shares[1:])
            offer(shares[0])
            list(others)
            best = int((single[waiting] - doubts).argmax())
            order[step] = waiting[best]
            waiting, doubts = np.delete(waiting, best), np.delete(doubts, best)
    # The second position has the root alone, not the root twice.
    return order, np.column_stack((parents[order].ravel(), np.repeat(order, 2)))[3:]


@fast_kernel
def _offer_pairs(
    door: Record,
    planes: Planes,
    terms: Floats,
    placed: Ints,
    bits: Array,
    starts: Ints,
    masks: Array,
    counts: Ints,
    joint: Floats,
    waiting: Ints,
    doubts: Floats,
    parents: Ints,
) -> None:
    """Offer the waiting positions each pair with the one placed last; at first, that one alone."""
    last = placed[placed.size - 1]
    for other in placed[: max(placed.size - 1, 1)]:
        if stopped(door):
            return
        pair = _triple_entropies(planes, terms, other, last, bits, starts, masks, counts, joint)
        for k in range(waiting.size):
            if joint[k] - pair < doubts[k]:
                doubts[k] = joint[k] - pair
                parents[waiting[k], 0], parents[waiting[k], 1] = other, last


@inline_kernel
def _triple_entropies(
    planes: Planes,
    terms: Floats,
    i: int,
    j: int,
    bits: Array,
    starts: Ints,
    masks: Array,
    counts: Ints,
    joint: Floats,
) -> float:
    """Put H(i, j, k) in `joint` for each position k of `bits`, and return H(i, j)."""
    pair = 0.0
    for k in range(joint.size):
        joint[k] = 0.0
    for first in range(planes.starts[i + 1] - planes.starts[i] + 1):
        if narrow(planes, masks[0], i, first, masks[1]):
            for second in range(planes.starts[j + 1] - planes.starts[j] + 1):
                total = narrow(planes, masks[1], j, second, masks[2])
                if total:
                    count_overlaps(bits, masks[2], counts)
                    add_cells(starts, counts, total, terms, joint)
                    pair += terms[total]
    return pair
