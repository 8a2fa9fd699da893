"""DIMACS CNF files."""

import warnings

import numpy as np

from edatui.core.arrays import Ints
from edatui.core.errors import EdatuiWarning
from edatui.core.objective import Objective
from edatui.numerics.sums import Sum
from edatui.problems.base import Format
from edatui.problems.dimacs import after_header, check_clause_count, read_dimacs


def _starts_by_zeros(numbers: Ints, announced: int) -> Ints:
    """Where each clause starts. Stray zeros after the last one are not clauses."""
    starts = np.flatnonzero(np.append(0, numbers)[:-1] == 0)
    return starts if numbers[starts[announced:]].any() else starts[:announced]


def _starts_by_lines(numbers: Ints, lines: Ints) -> Ints | None:
    """Where each line starts, if each could be one clause."""
    opens_line = np.diff(lines, prepend=0) > 0
    zero_inside = (numbers[:-1] == 0) & ~opens_line[1:]
    possible = numbers[opens_line].all() and not zero_inside.any()
    return np.flatnonzero(opens_line) if possible else None


class Cnf(Format):
    """The false clauses of a DIMACS CNF formula; minimised."""

    name = "cnf"
    suffixes = (".cnf",)
    signature = r"(?m)^[ \t]*p[ \t]+cnf\b"
    example = "c a formula\np cnf 3 3\n1 -2 0\n2 3 0\n-1 -3 0\n"

    def objective(self) -> Objective:
        file = after_header(self.file, read_dimacs(self.file), "p cnf n m")
        header = file.line("variables clauses")
        n, announced = file.size(header[0]), file.count(header[1], "clauses")
        places = file.take(file.left, "clauses")
        numbers = file.whole(places, -n, n, "a literal")
        starts = _starts_by_zeros(numbers, announced)
        if starts.size < announced:
            # Some published files lack closing zeros; the header's count tells how to read them.
            by_lines = _starts_by_lines(numbers, file.lines[places])
            if by_lines is not None and by_lines.size == announced:
                message = f"{self.file} lacks closing zeros: each line is read as one clause"
                warnings.warn(message, EdatuiWarning, stacklevel=2)
                starts = by_lines
        check_clause_count(file, places[starts], announced)
        lengths = np.add.reduceat(numbers != 0, starts, dtype=np.int64)
        clauses = Sum.of_clauses(numbers[numbers != 0], lengths)
        return clauses.objective(n, partial=self.partial, sense="min", optimum=0)
