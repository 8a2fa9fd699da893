"""Axes and curves in braille dots, drawn in a few array operations however long the run is."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edatui.core.arrays import Array, Floats
from edatui.ui.canvas import Canvas
from edatui.ui.figures import brief, round_ticks

#: Values are cut off here, so that their differences stay finite.
HUGE = 1e300
#: A shorter log axis also has ticks between the powers of ten.
_FEW_DECADES = 4
_SHORT = {"evaluations": "evals"}


@dataclass(frozen=True)
class Axis:
    """Maps values to shares of its length. `low` and `high` are of the transformed values."""

    low: float
    high: float
    transform: Callable[[Any], Any] = np.asarray
    #: For a log axis, the sign with which the power of ten rises along it; else 0.
    log: int = 0

    @classmethod
    def around(cls, values: Floats, transform: Callable[[Any], Any], log: int = 0) -> "Axis":
        shown = np.clip(transform(values), -HUGE, HUGE)
        low, high = float(shown.min()), float(shown.max())
        margin = max(abs(high) * 0.1, 1.0) if high - low <= 1e-12 * abs(high) else 0.0
        return cls(low - margin, high + margin, transform, log)

    def share(self, values: ArrayLike) -> Any:
        return (np.clip(self.transform(values), -HUGE, HUGE) - self.low) / (self.high - self.low)

    def ticks(self, most: int, finest: float = 0.0) -> list[tuple[float, str]]:
        """Shares of its length, each with its label."""
        if self.log and self.high - self.low < _FEW_DECADES:
            return self._within_decades(most)
        marks = round_ticks(self.low, self.high, most, 1.0 if self.log else finest)
        if len(marks) < 3:
            marks = round_ticks(self.low, self.high, most + 2, 1.0 if self.log else finest)
        if len(marks) < 2:
            marks = [self.low, self.high]
        if self.log:
            labels = [_label(10 ** (self.log * mark), 0) for mark in marks]
        else:
            labels = [_label(mark, marks[1] - marks[0]) for mark in marks]
        shares = [(mark - self.low) / (self.high - self.low) for mark in marks]
        return list(zip(shares, labels, strict=True))

    def _within_decades(self, most: int) -> list[tuple[float, str]]:
        """Ticks for a log axis that powers of ten alone would leave nearly bare."""
        low, high = sorted(10.0 ** min(self.log * end, 300) for end in (self.low, self.high))
        first = math.floor(min(self.log * self.low, self.log * self.high, 300))
        step = 0.0
        values: list[float] = []
        for factors in ((1,), (1, 3), (1, 2, 5)):
            powers = range(first, first + _FEW_DECADES + 2)
            found = [f * 10.0**p for p in powers for f in factors if low <= f * 10.0**p <= high]
            values = found if len(values) < 3 or len(found) <= most else values
        if len(values) < 3:
            values = [value for value in round_ticks(low, high, max(most, 5)) if value > 0]
            step = values[1] - values[0] if len(values) > 1 else 0.0
        values = values or [low or 1e-300]
        shares = (self.log * np.log10(values) - self.low) / (self.high - self.low)
        return list(zip(shares.tolist(), (_label(value, step) for value in values), strict=True))


def _label(value: float, step: float) -> str:
    """With as many digits as tell it from its neighbour."""
    digits = math.floor(math.log10(abs(value) / step)) + 1 if value and step else 2
    if digits <= 3 and 1e3 <= abs(value) < 1e15:
        return brief(value)
    return f"{value:.{min(max(digits, 3), 12)}g}"


def draw_axes(
    canvas: Canvas, across: Axis, up: Axis, title: str = "evaluations"
) -> tuple[Canvas, int]:
    """Returns the area inside them, and the column at which it starts. `title` is of `across`."""
    palette, ruled, titled = canvas.palette, canvas.height > 9, canvas.height > 12
    if titled:
        canvas.part(0, canvas.height - 1).message(title)
        canvas = canvas.part(height=canvas.height - 1)
    rows = canvas.height - 1 - ruled
    ticks = up.ticks(min(rows, 5) if rows < 15 else rows // 3)
    left = max(len(label) for _, label in ticks) + 1
    canvas.part(left - 1, 0, 1, rows).fill("│", palette.faint)
    area = canvas.part(left, 0, height=rows)
    exact = area.exact if titled else None
    # Where two share a line, the one nearer to an end of the axis is written last.
    for share, label in sorted(ticks, key=lambda tick: abs(tick[0] - 0.5)):
        if exact:
            exact.tick_at_left(share, label, palette.muted, palette.faint)
        else:
            y = int(dot_rows(share, 4 * rows)) // 4
            canvas.spans(0, y, (label.rjust(left - 1), palette.muted), ("┤", palette.faint))
    columns, free, rule = canvas.width - left, 0, canvas.part(0, rows, height=ruled)
    rule.text(left - 1, 0, "╰" + "─" * columns, palette.faint)
    for share, label in across.ticks(max(columns // 7, 2), 1.0):
        # With no line of its own, the title follows the first figure.
        unit = "" if titled or free else " " + (_SHORT.get(title, title) if columns < 90 else title)
        x = left + round(share * (columns - 1))
        start = min(x - len(label) // 2, canvas.width - len(label))
        if start >= free and exact:
            exact.tick_below(share, label, palette.muted, palette.faint)
            free = start + len(label) + 1
        elif start >= free:
            rule.text(x, 0, "┬", palette.faint)
            free = canvas.text(start, canvas.height - 1, label + unit, palette.muted) + 1
    return area, left


def dot_rows(shares: ArrayLike, rows: int) -> Any:
    return np.rint((1 - np.clip(shares, 0, 1)) * (rows - 1))


def line_dots(shares: Floats, rows: int) -> Array:
    """A line through one height for each column of dots. NaN leaves a gap."""
    here = dot_rows(shares, rows)
    before = np.concatenate([here[:1], here[:-1]])
    before = np.where(np.isnan(before), here, before)
    row = np.arange(rows)[:, None]
    return np.asarray((row >= np.minimum(here, before + 1)) & (row <= np.maximum(here, before - 1)))
