"""Weighted partial MaxSAT files, in the old layout and in that of 2022."""

from decimal import Decimal

import numpy as np

from edatui.core.arrays import Bools, Floats, Ints
from edatui.core.limits import MAX_POSITIONS
from edatui.core.objective import Objective
from edatui.numerics.exact import WHOLE_LIMIT
from edatui.numerics.sums import Sum
from edatui.problems.base import Format
from edatui.problems.dimacs import (
    after_header,
    check_clause_count,
    has_header,
    read_dimacs,
)
from edatui.problems.number_file import NumberFile


def _closing_zeros(numbers: Floats) -> Bools:
    """A zero right after a closing zero is the next clause's weight, so every other one closes."""
    index = np.arange(numbers.size)
    last_other = np.maximum.accumulate(np.where(numbers != 0, index, -2))
    return np.asarray((index - last_other) % 2 == 1)


def _reach_top(file: NumberFile, weights: Ints, top: int) -> Bools:
    """Which of the weights at these places are no less than the number at the place `top`."""
    hard = file.values[weights] >= file.values[top]
    if file.values[top] >= WHOLE_LIMIT:
        # Floats cannot tell such numbers from their neighbours, so the words decide.
        exact = map(Decimal, file.words(np.append(top, weights[hard])))
        least = next(exact)
        hard[hard.copy()] = [weight >= least for weight in exact]
    return np.asarray(hard)


def _clauses(file: NumberFile, n: int) -> tuple[Ints, Ints, Ints]:
    """The rest of the file: the place of each clause's weight, the literals, and their clauses."""
    places = file.take(file.left, "clauses")
    closes = _closing_zeros(file.values[places])
    opens = np.append(True, closes)[:-1]
    if places.size and not closes[-1]:
        if not opens[-1] or file.values[-1]:
            raise file.error(places[-1], "the last clause does not end with 0")
        places, opens, closes = places[:-1], opens[:-1], closes[:-1]  # a stray zero
    weights, inside = places[opens], ~(opens | closes)
    file.refuse(file.values[weights] < 0, weights, "a clause's weight must be 0 or more, not {}")
    unclosed = np.isinf(file.values[places]) & inside
    file.refuse(unclosed, places, "the clause before this 'h' does not end with 0")
    literals = file.whole(places[inside], -n, n, "a literal")
    return weights, literals, np.cumsum(opens)[inside] - 1


class Wcnf(Format):
    """The weight of false soft clauses, minimised; feasible where all hard clauses hold."""

    name = "wcnf"
    suffixes = (".wcnf",)
    signature = r"(?m)^[ \t]*p[ \t]+wcnf\b"
    example = "p wcnf 3 3 10\n10 1 2 0\n3 -1 0\n4 -2 3 0\n"

    def objective(self) -> Objective:
        text = read_dimacs(self.file)
        if has_header(text):
            # The weights of hard clauses are never added, and often have 19 digits.
            file = after_header(self.file, text, "p wcnf n m top", exact=False)
            header = file.line("variables clauses" + " top" * (file.line_width() != 2))
            n, announced = file.size(header[0]), file.count(header[1], "clauses")
            weights, literals, owners = _clauses(file, n)
            check_clause_count(file, weights, announced)
            hard = _reach_top(file, weights, header[2]) if header[2:] else np.zeros(announced, bool)
        else:
            file = NumberFile(self.file, text, infinity="h")
            weights, literals, owners = _clauses(file, MAX_POSITIONS)
            if not literals.size:
                raise file.error(0, "the file has no variables")
            n, hard = int(np.abs(literals).max()), np.isinf(file.values[weights])
        file.require_exact(weights[~hard])
        lengths = np.bincount(owners, minlength=weights.size)
        soft = Sum.of_clauses(literals[~hard[owners]], lengths[~hard], file.values[weights[~hard]])
        broken = Sum.of_clauses(literals[hard[owners]], lengths[hard]) if hard.any() else None
        return soft.objective(n, constraint=broken, partial=self.partial, sense="min")
