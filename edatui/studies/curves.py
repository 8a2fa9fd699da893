"""What a study's plots show, in the terminal and on paper."""

from typing import NamedTuple

from edatui.studies.report import Growth, StudyResult, Summary, figure
from edatui.studies.tables import QUANTITIES


class Curve(NamedTuple):
    algorithm: str
    cells: list[Summary]
    xs: list[int]
    ys: list[float]
    fit: Growth | None
    #: For each place on the x axis where not all went well, how many runs were solved.
    solved: dict[int, str]


class Chart(NamedTuple):
    """One quantity on one problem, against size or population; x is always logarithmic."""

    problem: str
    quantity: str
    x_label: str
    curves: list[Curve]

    @property
    def y_label(self) -> str:
        return QUANTITIES[self.quantity]

    @property
    def places(self) -> list[int]:
        return sorted({x for curve in self.curves for x in [*curve.xs, *curve.solved]})

    @property
    def footnote(self) -> str:
        starred = any("*" in text for curve in self.curves for text in curve.solved.values())
        return "* no population solved every seed" * starred

    @property
    def logarithmic(self) -> bool:
        return self.quantity in ("median_evaluations", "population")


def _falls_short(cell: Summary, quantity: str) -> bool:
    if cell.bisection == "failed":
        return bool(cell.runs)
    aimed = cell.target is not None and cell.bisection != "searching"
    return aimed and quantity == "median_evaluations" and cell.solved < cell.runs


def charts(result: StudyResult, problem: str) -> list[Chart]:
    """Those that have any points. The second shows populations, or else how unsolved runs did."""
    cells = [cell for cell in result.cells if cell.problem == problem]
    by_population = result.swept and len({cell.n for cell in cells}) == 1
    axis = "population" if by_population else "n"
    series: dict[str, list[Summary]] = {}
    for cell in sorted(cells, key=lambda cell: cell[axis] or 0):
        series.setdefault(cell.algorithm if by_population else result.label(cell), []).append(cell)
    quantities = ["median_evaluations"]
    if any(cell.bisection for cell in cells):
        quantities.append("population")
    elif any(cell.solved < cell.runs for cell in cells):
        # Values of different sizes lie too far apart to show a gap between algorithms.
        solvable = len({cell.n for cell in cells}) > 1 and any(cell.solved for cell in cells)
        quantities.append("success_rate" if solvable else "mean_value")
    fits = {(f.algorithm, f.quantity): f for f in result.growth if f.problem == problem}
    made = []
    for quantity in quantities:
        curves = []
        for algorithm, own in series.items():
            shown = [cell for cell in own if cell[axis] and figure(cell, quantity) is not None]
            xs, ys = [cell[axis] for cell in shown], [cell[quantity] for cell in shown]
            counted = [cell for cell in own if cell[axis] and _falls_short(cell, quantity)]
            solved = {
                c[axis]: f"{c.solved}/{c.runs}" + "*" * (c.bisection == "failed") for c in counted
            }
            fit = fits.get((algorithm, quantity))
            curves.append(Curve(algorithm, shown, xs, ys, fit, solved))
        if any(curve.xs for curve in curves):
            made.append(Chart(problem, quantity, axis, curves))
    return made
