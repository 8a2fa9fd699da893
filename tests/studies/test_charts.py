import dataclasses

import numpy as np
import pytest

import edatui
from edatui.studies.curves import charts
from edatui.studies.report import StudyResult, Summary
from edatui.studies.tables import as_text
from edatui.ui.panels.chart import Axis
from edatui.ui.study.plot import draw_chart


def result_of(last):
    blank = dict.fromkeys(field.name for field in dataclasses.fields(Summary))
    usual = blank | {"problem": "p", "algorithm": "a", "target": 1.0, "runs": 10, "solved": 10}
    cells = [usual | {"n": n, "median_evaluations": 50 * 1.3**n} for n in (10, 20, 30)]
    cells = [Summary(**cell) for cell in [*cells, usual | {"n": 40} | last]]
    return StudyResult(cells, True, None, False, [[]] * 4)


@pytest.mark.parametrize(
    ("last", "text"),
    [
        ({"solved": 4}, "4/10"),
        ({"solved": 6, "median_evaluations": 50 * 1.3**40}, "6/10"),
        ({"solved": 6, "median_evaluations": 9.0, "bisection": "failed"}, "6/10*"),
    ],
)
def test_a_chart_counts_the_solved_runs_and_names_the_better_law(last, text):
    result, canvas = result_of(last), edatui.Canvas(80, 20)
    draw_chart(canvas, charts(result, "p")[0])
    assert text in str(canvas).split() and "unsolved" not in str(canvas)
    assert "a 1.30^n" in str(canvas) and "closer than n^" in as_text(result)


@pytest.mark.parametrize("ends", [(130, 870), (900, 45_000), (2100, 2900), (3, 4e6), (0.02, 0.9)])
def test_a_log_axis_has_three_ticks_at_least(ends):
    axis = Axis.around(np.array(ends), np.log10, 1)
    ticks = axis.ticks(5)
    assert len(dict(ticks)) >= 3
    for share, label in ticks:
        value = float(label.replace("k", "e3").replace("M", "e6"))
        assert 0 <= share <= 1 and share == pytest.approx(axis.share(value))
