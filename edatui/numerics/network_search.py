"""Hill climbing on a Bayesian network, from no edges, by the best split that makes no cycle.

With decision trees (Chickering, Heckerman and Meek, 1997) a move splits one leaf. With full
tables it splits all of a position's leaves at once, which is adding an edge.
"""

from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Record
from edatui.core.door import stopped
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.numerics.forest import Forest
from edatui.numerics.masks import everyone, narrow
from edatui.numerics.spanning import largest
from edatui.numerics.splits import Scorer, add_split_gains

_NODE = np.dtype([(field, np.int64) for field in ("child", "above", "depth", "test", "branch")])
#: A gain this small is rounding.
_NOTHING = 1e-6


class Rules(NamedTuple):
    #: Whether a move splits one leaf, not a whole table.
    trees: bool
    #: The charge for each free parameter, in bits.
    price: float
    #: The most tests on the way to a leaf, and the most rows of a full table.
    depth: int
    contexts: int


class _Climb(NamedTuple):
    """A move splits a run of `widths[node]` leaves, and goes by the first of them."""

    nodes: Array
    widths: Ints
    #: For each move, the gain and the parent of its best split when it was last weighed. A new
    #: edge can only rule splits out, so these are upper bounds.
    gains: Floats
    parents: Ints
    #: For each position, a bit for itself and each of its descendants.
    reach: Array
    #: Scratch: the mask of all strings and one more, and a gain for each position.
    masks: Array
    trial: Floats


def climb_network(scorer: Scorer, rules: Rules, door: Record) -> tuple[Forest, Ints]:
    """The network at which no split gains, and its edges as (parent, child)."""
    n = scorer.kinds.size
    positions, reach = np.arange(n), np.zeros((n, (n + 63) // 64), np.uint64)
    reach[positions, positions // 64] = np.uint64(1) << (positions % 64).astype(np.uint64)
    nodes = np.zeros(n, _NODE)
    nodes["child"], nodes["test"], nodes["branch"] = positions, n, positions
    moves = [nodes, np.ones(n, np.int64), np.full(n, np.inf), positions.copy()]
    masks, used, full = np.tile(everyone(scorer.planes), (2, 1)), n, True
    while full:
        moves = [np.concatenate((part, np.zeros(3 * part.size, part.dtype))) for part in moves]
        climb = _Climb(*moves, reach, masks, np.empty(n))  # type: ignore[call-arg]
        used, full = _climb(door, scorer, rules, climb, used)
    return _as_forest(moves[0][:used], reach)


def _as_forest(nodes: Array, reach: Array) -> tuple[Forest, Ints]:
    n = len(reach)
    # A parent has more descendants than its child.
    order = np.argsort(-np.bitwise_count(reach).sum(axis=1, dtype=np.int64), kind="stable")
    depths = np.zeros(n, np.int64)
    np.maximum.at(depths, nodes["child"], nodes["depth"])
    inner = nodes[nodes["test"] < n]
    edges = np.column_stack(np.divmod(np.unique(inner["test"] * n + inner["child"]), n))
    tests, branches = nodes["test"].astype(np.uint32), nodes["branch"].astype(np.uint32)
    return Forest(order, depths, tests, branches), edges


@fast_kernel
def _climb(
    door: Record, scorer: Scorer, rules: Rules, climb: _Climb, used: int
) -> tuple[int, bool]:
    """Returns the number of nodes, and whether it stopped for lack of room for more."""
    starts = scorer.planes.starts
    while not stopped(door):
        move = largest(climb.gains[:used])
        if climb.gains[move] <= _NOTHING:
            break
        child, parent = climb.nodes[move].child, climb.parents[move]
        first, end = move, move + 1
        if not _reaches(climb.reach, child, parent):
            symbols = starts[parent + 1] - starts[parent] + 1
            first, end = used, used + climb.widths[move] * symbols
            if end > climb.nodes.size:
                return used, True
            _link(climb.reach, parent, child)
            _split(climb, move, symbols, used, rules.trees)
            used = end
        elif climb.gains[move] == np.inf:
            end = climb.trial.size  # the roots, none of which has been weighed
        for node in range(first, end):
            if climb.widths[node] and not stopped(door):
                _weigh(scorer, rules, climb, node)
    return used, False


@inline_kernel
def _reaches(reach: Array, ancestor: int, position: int) -> bool:
    return bool(reach[ancestor, position >> 6] >> np.uint64(position & 63) & np.uint64(1))


@inline_kernel
def _link(reach: Array, parent: int, child: int) -> None:
    if _reaches(reach, parent, child):
        return
    for position in range(len(reach)):
        if _reaches(reach, position, parent) and not _reaches(reach, position, child):
            for w in range(reach.shape[1]):
                reach[position, w] |= reach[child, w]


@inline_kernel
def _split(climb: _Climb, move: int, symbols: int, first: int, trees: bool) -> None:
    free = first
    for node in range(move, move + climb.widths[move]):
        old = climb.nodes[node]
        old.test, old.branch = climb.parents[move], free
        for _ in range(symbols):
            new = climb.nodes[free]
            new.child, new.above, new.depth = old.child, node, old.depth + 1
            new.test, new.branch = climb.trial.size, free
            climb.widths[free] = trees
            free += 1
    climb.widths[first] = 1 if trees else free - first
    climb.gains[move] = 0.0


@inline_kernel
def _find_strings(scorer: Scorer, climb: _Climb, node: int) -> int:
    """Put the strings that reach a leaf in the second mask, and count them."""
    mask, count = climb.masks[1], scorer.planes.rows
    for w in range(mask.size):
        mask[w] = climb.masks[0, w]
    while climb.nodes[node].depth and count:
        above = climb.nodes[climb.nodes[node].above]
        count = narrow(scorer.planes, mask, above.test, node - above.branch, mask)
        node = climb.nodes[node].above
    return count


@inline_kernel
def _weigh(scorer: Scorer, rules: Rules, climb: _Climb, move: int) -> None:
    """Find the best split of a move's leaves."""
    starts, trial = scorer.planes.starts, climb.trial
    child, width = climb.nodes[move].child, climb.widths[move]
    climb.gains[move] = 0.0
    if climb.nodes[move].depth >= rules.depth or 2 * width > rules.contexts:
        return
    charge = rules.price * width * (starts[child + 1] - starts[child])
    for parent in range(trial.size):
        trial[parent] = -charge * (starts[parent + 1] - starts[parent])
    for leaf in range(move, move + width):
        # A leaf in which the child is constant cannot gain, but under K2 it can lose.
        count = _find_strings(scorer, climb, leaf)
        if count > 1 and not (width == 1 and _is_constant(scorer, child, climb.masks[1], count)):
            add_split_gains(scorer, child, climb.masks[1], trial)
    for parent in range(trial.size):
        if trial[parent] > climb.gains[move] and not _reaches(climb.reach, child, parent):
            contexts = width * (starts[parent + 1] - starts[parent] + 1)
            if rules.trees or contexts <= rules.contexts:
                climb.gains[move], climb.parents[move] = trial[parent], parent


@inline_kernel
def _is_constant(scorer: Scorer, position: int, mask: Array, count: int) -> bool:
    planes = scorer.planes
    for symbol in range(planes.starts[position + 1] - planes.starts[position] + 1):
        holders = narrow(planes, mask, position, symbol, scorer.cell)
        if holders:
            return holders == count
    return True
