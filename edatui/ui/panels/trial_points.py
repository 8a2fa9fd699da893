"""Each trial as a point on a plot of values against evaluations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from edatui.core.arrays import Array, Ints
from edatui.ui.canvas import BRAILLE, GLYPH, INK, Canvas
from edatui.ui.exact import Kind
from edatui.ui.panel import Scene
from edatui.ui.panels.chart import Axis, dot_rows
from edatui.ui.trial_list import TrialList

#: Up to so many trials to a column are drawn as bullets, and more as dots.
_MOST_BULLETS = 2
#: In a figure, trials are rounded to a grid of this side, which bounds the size of its file.
_FIGURE_GRID = 400


class TrialPoints:
    """It keeps its dots between two drawings, since there may be a million trials."""

    def __init__(self) -> None:
        self._key: object = None
        self._dots = np.zeros((0, 0), bool)
        #: Which columns have a failure, and which a value beyond the axis.
        self._failed = self._beyond = np.zeros(0, bool)

    def draw(
        self, area: Canvas, scene: Scene, across: Axis, up: Axis, colours: Callable[[int], Any]
    ) -> None:
        """Over the lines. What has no place on the axis is marked along the worse edge."""
        trials, palette, sign = scene.track.trials, area.palette, scene.track.header.sign
        key = len(trials), area.cells.shape, *((a.low, a.high, a.log) for a in (across, up))
        if key != self._key:
            self._key, self._dots = key, area.blank_dots()
            y, x, inside = _places(trials, slice(None), across, up, self._dots)
            self._dots[y[inside], x[inside]] = True
            self._failed, self._beyond = (
                np.bincount(x[which] // 2, minlength=area.width) > 0
                for which in (trials.failed, ~(inside | trials.failed))
            )
        edge = area.part(0, (area.height - 1) * (sign > 0), height=1)
        edge.fill("×", colours(palette.bad), self._failed)
        edge.fill("↓" if sign > 0 else "↑", colours(palette.muted), self._beyond)
        if area.exact or len(trials) <= _MOST_BULLETS * area.width:
            self._draw_bullets(area, scene, across, up, colours)
        else:
            glyphs = area.cells[GLYPH]
            is_empty = glyphs == ord(" ")
            takes_dots = (is_empty | (glyphs >> 8 == BRAILLE >> 8)).repeat(4, 0).repeat(2, 1)
            inks = np.where(is_empty, colours(palette.muted), area.cells[INK])
            area.dots(self._dots & takes_dots, inks)
        id = scene.settings.trial
        if id is not None and (row := trials.row_of(id)) is not None and row >= 0:
            y, x, inside = _places(trials, slice(row, row + 1), across, up, self._dots)
            line = area.part(0, int(y[0]) // 4) if inside[0] else edge
            line.text(int(x[0]) // 2, 0, "◆", palette.hues[0], bold=True)

    def _draw_bullets(
        self, area: Canvas, scene: Scene, across: Axis, up: Axis, colours: Callable[[int], Any]
    ) -> None:
        """They cover the line. Those that are as good as the best so far take its colour."""
        trials, palette = scene.track.trials, area.palette
        grid = np.broadcast_to(False, (_FIGURE_GRID,) * 2) if area.exact else self._dots
        y, x, inside = _places(trials, slice(None), across, up, grid)
        sign, curve = scene.track.header.sign, scene.session.curve
        bests = np.concatenate([[np.inf], sign * curve["value"]])
        then = bests[np.searchsorted(curve["evaluations"], trials.counts, side="right")]
        led = sign * trials.rows["value"] >= then
        for which, colour in ((inside, palette.muted), (inside & led, palette.accent)):
            if area.exact:
                spots = np.unique(np.stack([x[which], y[which]]), axis=1) / (_FIGURE_GRID - 1)
                kind: Kind = "bullets" if len(trials) <= _MOST_BULLETS * area.width else "dots"
                area.exact.scatter(kind, spots[0], 1 - spots[1], colours(colour))
                continue
            lit = np.zeros((area.height, area.width), bool)
            lit[y[which] // 4, x[which] // 2] = True
            area.cells[GLYPH][lit & (area.cells[GLYPH] != ord("×"))] = ord(" ")
            area.fill("•", colours(colour), lit)


def _places(
    trials: TrialList, rows: slice, across: Axis, up: Axis, dots: Array
) -> tuple[Ints, Ints, Array]:
    """The row and the column of each one's dot, and whether its value lies on the axis."""
    counts, (height, width) = trials.counts[rows], dots.shape
    shares = across.share(np.log10(np.maximum(counts, 1)) if across.log else counts)
    heights = np.nan_to_num(up.share(trials.rows["value"][rows]), copy=False)
    inside = (np.abs(heights - 0.5) <= 0.5 + 1 / height) & ~trials.failed[rows]
    columns = np.ceil(shares.clip(0, 1) * (width - 1))
    return dot_rows(heights, height).astype(int), columns.astype(int), inside
