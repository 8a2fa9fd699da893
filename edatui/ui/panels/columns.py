"""How positions share the width of a panel: several to a column, or several columns to each."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from edatui.core.arrays import Array, Ints
from edatui.ui.canvas import GLYPH, INK, Canvas
from edatui.ui.figures import round_ticks
from edatui.ui.panel import Scene

#: Columns left of the positions, for labels. Panels that share it line up.
GUTTER = 5


class Columns:
    def __init__(self, scene: Scene, panel_width: int) -> None:
        settings, room = scene.settings, max(panel_width - GUTTER - 1, 1)
        order = scene.track.order(settings.by_part)
        self._inspected = settings.column(order)
        self._window = settings.window(len(order), self._inspected or 0)
        #: Those in view, from left to right.
        self.positions = order[self._window.start : self._window.stop]
        self.start, count = self._window.start, len(self.positions)
        # Equal widths, since uneven gaps would read as groups.
        self.width = room // count * count or room
        self._bins = min(count, self.width)
        self._starts = -(-np.arange(self._bins) * count // self._bins)
        self._sizes = np.diff(self._starts, append=count)
        self._sorted = settings.by_part
        self._name_of: Callable[[int], str] = (
            scene.track.variable_at if scene.track.has_variables else str
        )

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for two that bin alike."""
        return self._window, self._sorted, self.width

    @property
    def binned(self) -> bool:
        return self._bins < len(self.positions)

    def caption(self) -> str:
        return f"{len(self.positions) / self._bins:.3g} to a column" if self.binned else ""

    def area(self, canvas: Canvas, y: int, height: int) -> Canvas:
        return canvas.part(GUTTER, y, self.width, height)

    def mean(self, values: Array) -> Array:
        """Of each bin. The first axis of `values` runs over the positions in view."""
        sums = np.add.reduceat(values, self._starts, dtype=np.float32)
        return np.asarray((sums.T / self._sizes).T)

    def first(self, values: Array) -> Array:
        return values[self._starts]

    def position_at(self, x: int) -> int | None:
        """The first position under a column of the panel."""
        if not 0 <= x - GUTTER < self.width:
            return None
        return int(self.positions[self._starts[(x - GUTTER) * self._bins // self.width]])

    @property
    def middles(self) -> Ints:
        """The middle column of each bin."""
        edges = -(-np.arange(self._bins + 1) * self.width // self._bins)
        return (edges[:-1] + edges[1:] - 1) // 2

    def _x_of(self, column: int) -> int:
        return GUTTER + int(self.middles[(column - self.start) * self._bins // len(self.positions)])

    def write(self, line: Canvas, letters: str, symbols: Array, colours: ArrayLike) -> None:
        """A letter in the middle of each position's columns. They must not be binned."""
        cells = self.area(line, 0, 1).cells
        if cells.shape[1:] == (1, self.width):
            cells[GLYPH, 0, self.middles] = [ord(letters[symbol]) for symbol in symbols.tolist()]
            cells[INK, 0, self.middles] = colours

    def draw_ruler(self, canvas: Canvas, y: int) -> None:
        palette, window, free = canvas.palette, self._window, 0
        self.area(canvas, y, 1).fill("─", palette.faint)
        canvas.text(1, y, "pos", palette.muted)
        if self._sorted:
            canvas.text(GUTTER + 1, y, " sorted by true part ", palette.muted)
        else:
            for mark in map(int, round_ticks(window.start, window.stop - 1, self.width // 9, 1)):
                x, name = self._x_of(mark), self._name_of(int(self.positions[mark - self.start]))
                if x >= free and x + len(name) <= GUTTER + self.width:
                    free = canvas.text(x, y, name, palette.muted) + 1
        if self._inspected is not None:
            canvas.text(self._x_of(self._inspected), y, "▲", palette.text, bold=True)
