"""Max-cut graphs, as in the Gset and Biq Mac collections."""

from edatui.core.arrays import Floats, Ints
from edatui.core.objective import Objective
from edatui.numerics.sums import Sum
from edatui.problems.base import Format
from edatui.problems.sparse_file import read_sparse


def cut(edges: Ints, weights: Floats) -> Sum:
    return Sum.of_pairs(edges, weights, by_ones=(0, 1, 0))


class MaxCut(Format):
    """The weight of the edges between a graph's ones and its zeros."""

    name = "maxcut"
    example = "3 2\n1 2 5\n2 3 -1\n"

    def objective(self) -> Objective:
        n, edges, weights = read_sparse(self.file, self.name)
        return cut(edges, weights).objective(n, partial=self.partial)
