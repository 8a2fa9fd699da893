"""The numbers inside the model, for the inspected position, and how well it fits over time."""

from functools import lru_cache, partial

import numpy as np

from edatui.core.explanation import UNUSED, Table
from edatui.session.records import Frame
from edatui.ui.canvas import Canvas
from edatui.ui.panel import Panel, Scene
from edatui.ui.panels.chart import Axis, draw_axes, line_dots
from edatui.ui.panels.model_contest import draw_contest
from edatui.ui.panels.model_rows import Subject, draw_with_note
from edatui.ui.panels.model_tables import draw_conditional, draw_merges, draw_numbers, draw_shares
from edatui.ui.track import Track

_DRAWINGS = {
    "numbers": draw_numbers,
    "shares": draw_shares,
    "conditional": draw_conditional,
    "merges": draw_merges,
    "contest": draw_contest,
}
#: The columns that a table needs and can use, and those between two tables.
_NARROWEST, _WIDEST, _GAP = 36, 100, 3
#: From this height there is room for the curve of D(p, q) below the tables.
_HEIGHT_FOR_CURVE = 16
#: Frames have to be read for the curve, and in place of one whose explanation was left out.
_MOST_READ = 128
_NOT_RECORDED = (
    "The model's numbers were not recorded here, to keep the run fast. "
    "A run that is watched keeps more of them."
)


class Model(Panel):
    title = "Model"
    hint = "↑↓ inspect"

    def __init__(self) -> None:
        #: If set, only the table of this index is drawn; and of merges, only those of this step.
        self.table: int | None = None
        self.step: int | None = None
        #: How many tables its last drawing had to choose from.
        self.views = 0
        self._divergence = lru_cache(8 * _MOST_READ)(_divergence)
        self._last_explained = lru_cache(2)(_last_explained)

    def applies(self, frame: Frame) -> bool:
        return frame.picture.explanation is not None

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        frame = self._last_explained(scene.frame, scene.track)
        if not frame or not (explanation := frame.picture.explanation):
            canvas.message(_NOT_RECORDED)
            return
        canvas = canvas.part(1, 0, canvas.width - 2)
        if frame is not scene.frame:
            canvas.text(0, 0, f"as of evaluation {frame.evaluations:,}", canvas.palette.muted)
            canvas = canvas.part(y=1)
        tables = list(explanation.tables)
        subject = Subject(scene.track, frame, scene.settings.position, _telling(tables), self.step)
        if explanation.divergence is not None and self.table is None:
            rows = max(canvas.height // 4, 5) if canvas.height >= _HEIGHT_FOR_CURVE else 1
            foot = canvas.part(y=canvas.height - rows)
            self._draw_divergence(foot, scene.track, frame, explanation.divergence)
            canvas = canvas.part(height=canvas.height - rows - (canvas.height > _HEIGHT_FOR_CURVE))
        if not tables:
            return
        room = max((canvas.width + _GAP) // (_NARROWEST + _GAP), 1) if self.table is None else 1
        first = scene.settings.model_table if self.table is None else self.table
        count, self.views = min(room, len(tables)), len(tables) if self.table is None else 1
        self.hint = Model.hint + " · v next table" * (self.views > 1)
        pitch = (canvas.width + _GAP) // count
        for place in range(count):
            table = tables[(first + place) % len(tables)]
            box = canvas.part(place * pitch, 0, pitch - _GAP)
            if not table.symbols.size:
                box.message(f"{table.title}\n{table.note}")
                continue
            box = box if table.kind == "contest" else box.part(width=_WIDEST)
            draw = partial(_DRAWINGS[table.kind], table=table, subject=subject)
            draw_with_note(box, draw, table.note)

    def clicked(self, x: int, y: int, scene: Scene) -> None:
        scene.settings.model_table += 1

    def _draw_divergence(self, canvas: Canvas, track: Track, frame: Frame, now: float) -> None:
        palette = canvas.palette
        x = canvas.text(0, 0, f"D(p, q) = {now:.3g} bits", bold=True)
        meaning = " from the selected strings p to the model q; 0 is a copy"
        if x + len(meaning) <= canvas.width:
            canvas.text(x, 0, meaning, palette.muted)
        if canvas.height < 2:
            return
        # Every so many frames from the first, so that a growing run reads few of them anew.
        stride = 1 << (len(track.counts) // min(_MOST_READ, track.memory)).bit_length()
        counts = [count for count in track.counts[::stride].tolist() if count < frame.evaluations]
        known = {c: d for c in counts if (d := self._divergence(track, c)) is not None}
        known[frame.evaluations] = now
        xs, ys = np.array(list(known)), np.array(list(known.values()))
        across, up = Axis(0, max(track.end, 1)), Axis(0, float(ys.max()) or 1.0)
        area, _ = draw_axes(canvas.part(y=1), across, up, "evaluations")
        if not area.cells.size:
            return
        places, heights = np.rint(across.share(xs) * (2 * area.width - 1)), up.share(ys)
        restarts = track.session.timeline["restarts"][track.index_at(xs)]
        # A line for each population, as one model does not lead to the next across a restart.
        for own in restarts == np.unique(restarts)[:, None]:
            line = np.interp(np.arange(2 * area.width), places[own], heights[own], np.nan, np.nan)
            area.dots(line_dots(line, 4 * area.height), palette.accent)


def _divergence(track: Track, count: int) -> float | None:
    frame = track.session.frame_at(count)
    return frame.picture.explanation.divergence if frame and frame.picture.explanation else None


def _is_explained(frame: Frame | None) -> bool:
    explanation = frame.picture.explanation if frame else None
    return bool(explanation and (explanation.tables or explanation.divergence is not None))


def _last_explained(frame: Frame, track: Track) -> Frame | None:
    """This frame, or else the nearest earlier one that shows the same population's model."""
    if _is_explained(frame):
        return frame
    timeline = track.session.timeline
    earlier = (track.counts < frame.evaluations) & (timeline["restarts"] == frame.picture.restarts)
    counts = track.counts[earlier][::-1][: min(_MOST_READ, track.memory)]
    return next(filter(_is_explained, map(track.session.frame_at, counts.tolist())), None)


def _telling(tables: list[Table]) -> int:
    """For when none is inspected: the first position that depends on another, or else the first."""
    if not tables or not tables[0].symbols.size:
        return 0
    positions = tables[0].positions
    linked = positions[(positions != UNUSED).sum(axis=1) > 1]
    candidates = linked[:, 0] if tables[0].kind == "conditional" else linked[linked != UNUSED]
    return max(int(candidates.min() if candidates.size else positions[0, 0]), 0)
