"""Average-linkage clustering in O(n^2), by the nearest-neighbour chain (Gronau and Moran, 2007).

A cluster lives in the row and column of one of its members. A merge rewrites that row at once, but
reaches the column only as each other row is next read, so the matrix is never walked downwards.
"""

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Record
from edatui.core.door import stopped
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.numerics.dice import random_word

#: The distance to oneself and to clusters that are gone.
_FAR = np.float32(2.0**100)
_MERGE = np.dtype([("kept", np.uint32), ("gone", np.uint32), ("share", np.float32)])
_CLUSTER = np.dtype([(field, np.int64) for field in ("node", "size", "merges_seen")])
_LOW_HALF = 2**32 - 1


@inline_kernel
def _between(first: float, second: float, share: float) -> float:
    # Unlike a weighted sum, this never rounds to below both, which would break the chain.
    return first + share * (second - first)


@inline_kernel
def _catch_up(row: Array, cluster: Record, log: Array, merges: int) -> None:
    for merge in log[cluster.merges_seen : merges]:
        row[merge.kept] = _between(row[merge.kept], row[merge.gone], merge.share)
        row[merge.gone] = _FAR
    cluster.merges_seen = merges


@inline_kernel
def _nearest(dice: Record, row_bits: Array) -> int:
    """Where a row is least, ties falling at random. Floats of 0 or more sort as their bits do."""
    salt, least = np.int64(random_word(dice) >> np.uint64(32)), 2**62 + 2**61 + 2**60
    for other in range(row_bits.size):
        least = min(least, int(np.int64(row_bits[other]) << 32 | (other ^ salt)))
    return int((least & _LOW_HALF) ^ salt)


@fast_kernel
def _merge_all(
    door: Record,
    dice: Record,
    distances: Array,
    distance_bits: Array,
    clusters: Array,
    chain: Ints,
    log: Array,
    tree: Floats,
    first_node: int,
) -> None:
    merges, length = 0, 0
    while merges < len(tree) and not stopped(door):
        if length == 0:
            chain[0], length = 0, 1
        last, before = chain[length - 1], chain[max(length - 2, 0)]
        _catch_up(distances[last], clusters[last], log, merges)
        nearest = _nearest(dice, distance_bits[last])
        if distances[last, nearest] < distances[last, before]:
            chain[length] = nearest
            length += 1
            continue
        _catch_up(distances[before], clusters[before], log, merges)
        merge, kept, gone = log[merges], min(last, before), max(last, before)
        cluster, row, other_row = clusters[kept], distances[kept], distances[gone]
        tree[merges, 0], tree[merges, 1] = cluster.node, clusters[gone].node
        tree[merges, 2] = row[gone]
        cluster.node = first_node + merges
        cluster.size += clusters[gone].size
        merge.kept, merge.gone, merge.share = kept, gone, clusters[gone].size / cluster.size
        share = merge.share
        for other in range(row.size):
            row[other] = _between(row[other], other_row[other], share)
        row[kept] = row[gone] = _FAR
        merges, length = merges + 1, length - 2
        cluster.merges_seen = merges


def merge_clusters(
    door: Record, dice: Record, distances: Array, nodes: Ints, sizes: Ints, first_node: int
) -> Floats:
    """Like `average_linkage`, from clusters of these sizes that a tree knows as `nodes`.

    New nodes are numbered from `first_node`. `distances` must be float32, and is overwritten.
    """
    count = len(distances)
    clusters, tree = np.zeros(count, _CLUSTER), np.zeros((count - 1, 3))
    clusters["node"], clusters["size"] = nodes, sizes
    distances.reshape(-1)[:: count + 1] = _FAR
    chain, log, bits = np.empty(count, np.int64), np.empty(count, _MERGE), distances.view(np.int32)
    _merge_all(door, dice, distances, bits, clusters, chain, log, tree, first_node)
    return tree


def average_linkage(door: Record, dice: Record, distances: Array) -> Floats:
    """The tree of a symmetric matrix of distances of 0 or more, as a View's `tree`.

    Children come before their parents, but the rows are not sorted by distance. The tree is
    unfinished if the run has stopped.
    """
    count = len(distances)
    narrow = np.abs(distances, dtype=np.float32, order="C")
    return merge_clusters(door, dice, narrow, np.arange(count), np.ones(count, np.int64), count)
