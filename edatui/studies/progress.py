"""How far a study has come, and how long it may still take."""

import math
import operator
from typing import NamedTuple

from edatui.studies.design import Cell
from edatui.studies.schedule import CellSchedule


class StudyProgress(NamedTuple):
    runs_done: int
    runs_left: int
    #: False while a bisection makes the runs left an estimate.
    exact: bool
    seconds_left: float | None


def progress_of(schedules: list[CellSchedule], workers: int) -> StudyProgress:
    left, costs = [schedule.runs_left for schedule in schedules], _costs(schedules)
    return StudyProgress(
        sum(len(schedule.probes) + len(schedule.measured) for schedule in schedules),
        sum(left),
        not any(schedule.probing for schedule in schedules),
        sum(map(operator.mul, left, costs)) / workers if costs else None,
    )


def _costs(schedules: list[CellSchedule]) -> list[float]:
    """The seconds of one run in each cell; for one not begun, guessed from its nearest kin."""
    begun = sorted(
        (schedule for schedule in schedules if schedule.cost), key=lambda schedule: schedule.cell.n
    )
    if not begun:
        return []
    of_series = {(c.cell.problem_label, c.cell.algorithm_label): c for c in begun}
    of_algorithm = {c.cell.algorithm_label: c for c in begun}

    def guess(cell: Cell) -> float:
        kin = of_algorithm.get(cell.algorithm_label, begun[0])
        return _scaled(of_series.get((cell.problem_label, cell.algorithm_label), kin), cell)

    return [schedule.cost or guess(schedule.cell) for schedule in schedules]


def _scaled(known: CellSchedule, cell: Cell) -> float:
    """Evaluations, and the cost of each, are taken to grow as n does, up to the limits."""
    growth, recent = cell.n / known.cell.n, known.recent
    evaluations = max(sum(outcome.evaluations for outcome in recent) / len(recent), 1)
    more = min(growth, (cell.budget or math.inf) / evaluations)
    return min((known.cost or 0) * growth * more, cell.time or math.inf)
