"""The leaves of a network's trees as tables: a position given its parents, or a whole group."""

from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Array, Floats, Ints
from edatui.core.explanation import MOST_ROWS, UNUSED, Table
from edatui.models.divergence import heaviest_of_each
from edatui.numerics.forest import Forest

#: The first so many positions or groups are explained, each by at most this many of its rows.
MOST_EXPLAINED, ROWS_EACH = 128, 16
#: With `MOST_ROWS`, this fills a table. Leaves that lie deeper are left out.
_DEEPEST = 15


class Leaves(NamedTuple):
    """A row for each leaf: its tree's own position, then the tests on the way to it."""

    positions: Ints
    #: The outcomes of the tests, after a 0 for the tree's own position.
    symbols: Ints
    nodes: Ints


def leaves_of(forest: Forest, roots: Ints, alphabet: Ints) -> Leaves:
    """Tree by tree, and in each from left to right."""
    n, depth = alphabet.size, min(int(forest.depths[roots].max()), _DEEPEST)
    fans, nodes = np.append(alphabet, 1).astype(np.int64), roots
    paths = np.zeros((len(roots), 2, 1 + depth), np.int64)
    paths[:, 0, 0] = roots
    for level in range(1, 1 + depth):
        paths[:, 0, level] = tests = forest.tests[nodes]
        counts = fans[tests]
        paths = paths.repeat(counts, axis=0)
        paths[:, 1, level] = np.arange(len(paths)) - (counts.cumsum() - counts).repeat(counts)
        nodes = forest.branches[nodes].repeat(counts) + paths[:, 1, level]
    return Leaves(np.where(paths[:, 0] == n, UNUSED, paths[:, 0]), paths[:, 1], nodes)


def conditional_table(leaves: Leaves, weights: Floats, alphabet: Ints) -> Table:
    """`weights` has a row for each leaf, with p of reaching it and holding each symbol."""
    owners, reached = leaves.positions[:, 0], weights.sum(axis=1)
    rows = np.sort(_fitting(owners, reached))
    symbols = leaves.symbols[rows]
    symbols[:, 0] = np.where(alphabet[owners[rows]] == 2, 1, weights[rows].argmax(axis=1))
    columns = {"model q": weights[rows, symbols[:, 0]] / reached[rows], "share": reached[rows]}
    note = "q is counted within the share of the selected strings that match the row."
    return Table("Given its parents", leaves.positions[rows], symbols, columns, "conditional", note)


def joint_table(leaves: Leaves, weights: Floats, marginals: Floats) -> Table:
    """From the leaves of each group's last position, whose tree tests all the others."""
    width = weights.shape[1]
    cells = _fitting(leaves.positions[:, 0].repeat(width), weights.ravel())
    rows, own = np.divmod(cells, width)
    positions, symbols = leaves.positions[rows], leaves.symbols[rows]
    symbols[:, 0] = own
    return group_table(positions, symbols, weights[rows, own], marginals)


def group_table(positions: Ints, symbols: Array, joint: Floats, marginals: Floats) -> Table:
    """Some cells of groups' joint tables, beside the products of their marginals."""
    apart = np.where(positions == UNUSED, 1, marginals[positions, symbols]).prod(axis=1)
    columns = {"joint p = q": joint, "product": apart}
    note = "The model q copies the selected strings' table p. Independence would give the product."
    return Table("Its group", positions, symbols, columns, "shares", note)


def _fitting(owners: Ints, weights: Floats) -> Ints:
    """Each owner's heaviest rows, for as many owners as a table has room for."""
    rows = heaviest_of_each(owners, weights, ROWS_EACH)
    return rows if len(rows) <= MOST_ROWS else rows[owners[rows] < owners[rows[MOST_ROWS]]]
