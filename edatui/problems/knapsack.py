"""0-1 knapsack files: plain, and in the layouts of Pisinger and of Jooken."""

import re

import numpy as np

from edatui.core.arrays import Floats
from edatui.core.errors import InputError
from edatui.core.objective import Objective
from edatui.numerics.sums import Sum
from edatui.problems.base import Collection, Format
from edatui.problems.number_file import NumberFile, read_text

#: The lines `n 50`, `c 995`, `z 8373` and `time 0.00` that open each of Pisinger's instances.
_PISINGER_HEADER = re.compile(r"(?im)^ *+n( +\S+\s+)c( +\S+\s+)(?:z( +\S+\s+))?(?:time\b.*)?")
#: A spreadsheet may save other separators than commas, pad each line with them, and add quotes.
_TO_BLANKS = str.maketrans(',;|\t"\xa0', " " * 6)


def of_chosen(amounts: Floats, constant: float = 0.0) -> Sum:
    items = np.arange(amounts.size).reshape(-1, 1)
    return Sum.of_counts(items, np.outer(amounts, (0, 1)), constant)


def knapsack(
    values: Floats, weights: Floats, capacity: float, partial: bool, optimum: float | None = None
) -> Objective:
    excess = of_chosen(weights, -capacity)
    return of_chosen(values).objective(
        values.size, constraint=excess, partial=partial, optimum=optimum
    )


def stated_optimum(number: float) -> float | None:
    """Knapsack collections write 0 for an optimum that is not known."""
    return float(number) if number > 0 else None


class Knapsack(Format):
    """The value of the chosen items; feasible where their weight is within the capacity."""

    name = "knapsack"
    example = "3 0.3\n5 0.1\n4 0.2\n8 0.3\n"

    def objective(self) -> Objective:
        file = NumberFile(self.file)
        header = file.line("items capacity")
        n, capacity = file.size(header[0]), file.values[header[1]]
        values, weights = file.values[file.rows(n, "value weight")].T
        # A closing solution is not said to be the best, so it sets no target.
        if not (file.left == n and np.isin(file.values[file.at :], (0, 1)).all()):
            file.finish(f"{n:,} items")
        return knapsack(values, weights, capacity, self.partial)


class Jooken(Format):
    """A knapsack in the layout of Jooken, Leyman and De Causmaecker's hard instances."""

    name = "jooken"
    example = "3\n0 5 1\n1 4 2\n2 8 3\n3\n"

    def objective(self) -> Objective:
        file = NumberFile(self.file)
        n = file.size(file.line("items")[0])
        _, values, weights = file.values[file.rows(n, "id value weight")].T
        capacity = file.values[file.line("capacity")[0]]
        file.finish(f"{n:,} items and the capacity")
        return knapsack(values, weights, capacity, self.partial)


class Pisinger(Collection):
    """One knapsack of a CSV file of Pisinger's."""

    name = "pisinger"
    signature = r'(?im)^[ \t"]*n[ \t]+\d+\W+c[ \t]+\d'
    example = "knapPI_1_3_10_1\nn 3\nc 3\nz 9\ntime 0.00\n1,5,1,1\n2,4,2,1\n3,8,3,0\n-----\n"

    def objective(self) -> Objective:
        text = read_text(self.file).translate(_TO_BLANKS)
        headers = list(_PISINGER_HEADER.finditer(text))
        if not headers:
            raise InputError(f"{self.file}: no instance starts with lines 'n items', 'c capacity'")
        header = self.chosen(headers)
        # Its items end at a rule, or at the next instance's name. Only this instance is parsed.
        end = re.compile(r"(?im)^ *(?:--|knapPI|n )|\Z").search(text, header.end())
        assert end
        above, items = "\n" * text.count("\n", 0, header.start()), text[header.end() : end.start()]
        file = NumberFile(self.file, above + "".join(header.groups("")) + items)
        n, capacity = file.size(file.line("items")[0]), file.values[file.line("capacity")[0]]
        optimum = stated_optimum(file.values[file.line("optimum")[0]]) if header[3] else None
        _, values, weights, _ = file.values[file.rows(n, "id value weight chosen")].T
        file.finish(f"{n:,} items")
        return knapsack(values, weights, capacity, self.partial, optimum)
