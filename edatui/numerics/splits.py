"""Scoring a split: how much better a position is predicted if one more parent is tested."""

import math
from typing import Literal, NamedTuple

import numpy as np

from edatui.core.arrays import Array, Floats, Ints
from edatui.jit.kernel import inline_kernel
from edatui.numerics.counting import Planes, count_overlaps
from edatui.numerics.entropy import add_cells, entropy_terms
from edatui.numerics.masks import narrow

Score = Literal["k2", "bic"]


class Scorer(NamedTuple):
    """A leaf scores, in bits, `cell_terms` of each symbol's count and `leaf_terms` of their sum."""

    planes: Planes
    cell_terms: Floats
    #: A row for each size of alphabet, and each position's row.
    leaf_terms: Floats
    kinds: Ints
    #: Scratch: a mask, and two counts for each plane.
    cell: Array
    counts: Ints


def new_scorer(planes: Planes, score: Score) -> Scorer:
    """K2 is the Bayesian-Dirichlet score with a prior count of 1 (Cooper and Herskovits, 1992).

    For "bic" this is the likelihood alone; the search charges for parameters.
    """
    rows = planes.rows
    sizes, kinds = np.unique(np.diff(planes.starts) + 1, return_inverse=True)
    if score == "bic":
        cell_terms = -rows * entropy_terms(rows)
        leaf_terms = np.tile(-cell_terms, (sizes.size, 1))
    else:
        factorials = np.cumsum(np.log2(np.maximum(np.arange(rows + sizes[-1]), 1)))
        cell_terms = factorials[: rows + 1]
        leaf_terms = np.array([factorials[r - 1] - factorials[r - 1 : r + rows] for r in sizes])
    scratch = np.empty(len(planes.bits), np.uint64), np.empty((2, planes.totals.size), np.int64)
    return Scorer(planes, cell_terms, leaf_terms, kinds, *scratch)


def parameter_bits(rows: int) -> float:
    """What the Bayesian information criterion charges for one free parameter."""
    return math.log2(rows) / 2


@inline_kernel
def add_split_gains(scorer: Scorer, child: int, leaf: Array, gains: Floats) -> None:
    """Add, for each position, the gain from splitting on it the strings of the mask `leaf`."""
    planes, counts, totals = scorer.planes, scorer.counts[0], scorer.counts[1]
    size, unsplit = 0, 0.0
    for plane in range(totals.size):
        totals[plane] = 0
    for symbol in range(planes.starts[child + 1] - planes.starts[child] + 1):
        count = narrow(planes, leaf, child, symbol, scorer.cell)
        if count:
            count_overlaps(planes.bits, scorer.cell, counts)
            add_cells(planes.starts, counts, count, scorer.cell_terms, gains)
            size, unsplit = size + count, unsplit + scorer.cell_terms[count]
            for plane in range(totals.size):
                totals[plane] += counts[plane]
    if size:
        leaf_terms = scorer.leaf_terms[scorer.kinds[child]]
        add_cells(planes.starts, totals, size, leaf_terms, gains)
        for position in range(gains.size):
            gains[position] -= unsplit + leaf_terms[size]
