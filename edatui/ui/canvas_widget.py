"""The widget that shows a canvas, repainting only the lines that changed."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import numpy as np
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.filter import LineFilter
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from edatui.core.arrays import Array
from edatui.ui.canvas import GLYPH, INK, SPILL, Canvas
from edatui.ui.palette import Depth, nearest_of_256

if TYPE_CHECKING:
    from edatui.ui.app import BaseApp


@lru_cache(8192)
def _style(ink: int, paper: int, bold: int, depth: Depth, background: int) -> Style:
    if depth == "none":
        return Style(bold=bool(bold))
    if depth == "256":
        ink, paper = (c if c == background else nearest_of_256(c) for c in (ink, paper))
    color, bgcolor = (Color.from_rgb(*(c & 0xFFFFFF).to_bytes(3)) for c in (ink, paper))
    return Style(color=color, bgcolor=bgcolor, bold=bool(bold) or None)


def strip_of(line: Array, depth: Depth, background: int) -> Strip:
    """One line of a canvas's cells, with each run of one style as a segment."""
    width = line.shape[1]
    starts = np.flatnonzero((line[INK:, 1:] != line[INK:, :-1]).any(0)) + 1
    text = line[GLYPH].astype("<u4").tobytes().decode("utf-32-le")
    bounds = [0, *starts.tolist()]
    runs = zip(bounds, [*bounds[1:], width], line[INK:, bounds].T.tolist(), strict=True)
    segments = [
        Segment(text[start:end].replace(chr(SPILL), ""), _style(*look, depth, background))
        for start, end, look in runs
    ]
    # Half of a wide character may have been drawn over.
    is_wide = chr(SPILL) in text
    return Strip(segments).adjust_cell_length(width) if is_wide else Strip(segments, width)


class CanvasWidget(Widget):
    """Subclasses define `draw`, and their owner calls `redraw` when there is news."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.canvas = Canvas(0, 0)
        self._stale = True

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    @property
    def _app(self) -> "BaseApp[object]":
        return cast("BaseApp[object]", self.app)

    def _blank(self) -> Canvas:
        return Canvas(*self.size, self._app.palette)

    def redraw(self) -> None:
        if not (self.display and self.size.area) or self._stale:
            self._stale = True
            self.refresh()
            return
        before, self.canvas = self.canvas, self._blank()
        self.draw(self.canvas)
        if before.cells.shape != self.canvas.cells.shape:
            self.refresh()
        elif rows := np.flatnonzero((before.cells != self.canvas.cells).any((0, 2))).tolist():
            self.refresh(*(Region(0, row, self.canvas.width, 1) for row in rows))

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Its colours are final, and filtering them takes a tenth of a paint."""
        return super().get_line_filters() if self._app.no_color else ()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._stale = self._stale or self.canvas.palette is not self._app.palette

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._stale or self.size != (self.canvas.width, self.canvas.height):
            self.canvas, self._stale = self._blank(), False
            self.draw(self.canvas)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if y >= self.canvas.height or not self.canvas.width:
            return Strip.blank(self.size.width, self.rich_style)
        return strip_of(self.canvas.cells[:, y], self._app.depth, self.canvas.palette.background)
