"""Quadratic functions of bits, in the layouts of qbsolv, OR-Library, Biq Mac and MQLib."""

import numpy as np

from edatui.core.arrays import Floats, Ints
from edatui.core.objective import Objective
from edatui.numerics.sums import Sum
from edatui.problems.base import Collection, Format
from edatui.problems.dimacs import after_header, read_dimacs
from edatui.problems.number_file import NumberFile
from edatui.problems.sparse_file import read_entries, read_sparse


def _products(pairs: Ints, weights: Floats) -> Sum:
    return Sum.of_pairs(pairs, weights, by_ones=(0, 0, 1))


def _symmetric(pairs: Ints, weights: Floats) -> Sum:
    """A matrix of which the file holds a half: an entry off the diagonal counts twice."""
    return _products(pairs, np.where(pairs[:, 0] == pairs[:, 1], weights, 2 * weights))


class Qubo(Format):
    """The sum of q x_i x_j over the lines of a qbsolv file; minimised."""

    name = "qubo"
    suffixes = (".qubo",)
    signature = r"(?m)^[ \t]*p[ \t]+qubo\b"
    example = "p qubo 0 3 2 1\n0 0 1.5\n2 2 -1\n0 1 -4\n"

    def objective(self) -> Objective:
        # The format spells its one topology in two ways.
        text = read_dimacs(self.file).replace("unconstrained", "0", 1)
        file = after_header(self.file, text, "p qubo 0 n diagonals couplers")
        header = file.line("0 variables diagonals couplers")
        n = file.size(header[1])
        diagonals, couplers = file.count(header[2], "diagonals"), file.count(header[3], "couplers")
        pairs, weights = file.pairs(diagonals + couplers, n, 0, "i j q")
        file.finish(f"{diagonals + couplers:,} entries")
        if (found := np.count_nonzero(pairs[:, 0] == pairs[:, 1])) != diagonals:
            fault = f"the header announces {diagonals:,} diagonals, but the file has {found:,}"
            raise file.error(header[2], fault)
        return _products(pairs, weights).objective(n, partial=self.partial, sense="min")


class OrLib(Collection):
    """x'Qx for one instance of an OR-Library bqp file."""

    name = "orlib"
    example = "2\n3 2\n1 1 4\n1 3 -1\n2 1\n1 2 7\n"

    def objective(self) -> Objective:
        file = NumberFile(self.file)
        count = file.count(file.line("instances")[0], "instances", low=1)
        n, pairs, weights = self.chosen([read_entries(file) for _ in range(count)])
        file.finish(f"{count:,} instances")
        return _symmetric(pairs, weights).objective(n, partial=self.partial)


class BiqMac(Format):
    """x'Qx for a sparse Biq Mac file; minimised."""

    name = "biqmac"
    example = "3 2\n1 1 4\n1 3 -1\n"

    def objective(self) -> Objective:
        n, pairs, weights = read_sparse(self.file, self.name)
        return _symmetric(pairs, weights).objective(n, partial=self.partial, sense="min")


class MqLib(Format):
    """x'Qx for a QUBO file of MQLib; maximised."""

    name = "mqlib"
    example = "3 3\n1 1 5\n2 2 3\n1 2 -2\n"

    def objective(self) -> Objective:
        n, pairs, weights = read_sparse(self.file, self.name)
        return _symmetric(pairs, weights).objective(n, partial=self.partial)
