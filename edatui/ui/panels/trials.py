"""The table of trials, to sort and scroll, beside the selected one's details."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from edatui.core.arrays import Array, Ints, Strings
from edatui.core.trial_rows import FAILED
from edatui.ui.canvas import Canvas, Span, width_of
from edatui.ui.figures import duration, figure
from edatui.ui.palette import Palette
from edatui.ui.panel import ListPanel, Scene
from edatui.ui.panels.spending import spending_lines
from edatui.ui.panels.trial_details import changes_from_best, draw_details, state_span
from edatui.ui.panels.variables import elided
from edatui.ui.track import Track
from edatui.ui.trial_list import Trial

#: A panel that is this high and no wider has the details below the table, and not beside it.
_STACKED_HEIGHT, _STACKED_WIDTH = 14, 110
_GAP = 2
#: A live run is always a few pieces ahead of its reader.
_NEARLY_ALL = 0.95
_LEAST_CONFIG_CELLS = 12
#: A long name is cut to leave room for its value, and for a count of the rest.
_NAME_MARGIN = len("= +99")


class _Column(NamedTuple):
    name: str
    cells: int
    #: For each finished trial; the least comes first.
    key: Callable[[Track], Array]
    is_number: bool = False


def _worst_last(track: Track) -> Array:
    return np.where(track.trials.failed, np.inf, -track.header.sign * track.trials.rows["value"])


_COLUMNS = (
    _Column("trial", 6, lambda track: -track.trials.rows["id"], is_number=True),
    _Column("state", 9, lambda track: ~track.trials.failed),
    _Column("value", 9, _worst_last, is_number=True),
    _Column("time", 7, lambda track: -np.nan_to_num(track.trials.rows["seconds"]), is_number=True),
    _Column("method", 9, lambda track: track.trials.rows["method"]),
)
_ID, _STATE, _VALUE, _TIME, _METHOD = range(len(_COLUMNS))
#: The order in which a key steps through them.
_SORTINGS = (_ID, _VALUE, _STATE, _TIME, _METHOD)


class Trials(ListPanel):
    title = "Trials"
    hint = "↑↓ select · o O sort · d details"

    def __init__(self) -> None:
        self._column, self._reversed = _ID, False
        #: All the finished rows, by that column.
        self._sorted = np.zeros(0, np.int64)
        self._top = 0
        #: Of the last drawing: where each column starts, the table's width, and each line's id.
        self._starts: list[int] = []
        self._width = 0
        self._ids: list[int] = []

    def sort(self, reverse: bool) -> None:
        """By the next column, or else the other way round."""
        following = _SORTINGS[(_SORTINGS.index(self._column) + 1) % len(_SORTINGS)]
        self._sort_by(self._column if reverse else following)

    def _sort_by(self, column: int) -> None:
        self._reversed = column == self._column and not self._reversed
        self._column, self._sorted, self._top = column, self._sorted[:0], 0

    def _order(self, scene: Scene) -> Ints:
        """The rows as they are listed. Unfinished ones come first, newest on top."""
        trials = scene.track.trials
        if len(self._sorted) < len(trials):
            # What is in order already costs a stable sort next to nothing.
            rows = np.concatenate([np.arange(len(self._sorted), len(trials))[::-1], self._sorted])
            keys = _COLUMNS[self._column].key(scene.track)
            self._sorted = rows[np.argsort(keys[rows], kind="stable")]
        order, count = self._sorted[:: -1 if self._reversed else 1], scene.finished_trials
        if count < len(trials):
            return order[order < count]
        newest = np.argsort(-trials.unfinished.rows["id"], kind="stable")
        return np.concatenate([-1 - newest, order]) if scene.cursor >= scene.track.end else order

    def _place(self, order: Ints, scene: Scene) -> int:
        """Of the selected trial. With none selected, or none in view, the first line is."""
        id = scene.settings.trial
        row = None if id is None else scene.track.trials.row_of(id)
        return 0 if row is None else int((order == row).argmax())

    def selected(self, scene: Scene) -> Trial | None:
        order = self._order(scene)
        return (
            scene.track.trials.trial(int(order[self._place(order, scene)])) if len(order) else None
        )

    def scroll(self, steps: int, scene: Scene) -> None:
        if len(order := self._order(scene)):
            place = min(self._place(order, scene) + steps, len(order) - 1)
            scene.settings.trial = None if place < 0 else scene.track.trials.trial(order[place]).id

    def clicked(self, x: int, y: int, scene: Scene) -> None:
        if x < self._width and y == 0 and self._starts:
            column = int(np.searchsorted(self._starts, x, side="right")) - 1
            if 0 <= column < len(self._starts) - 1:
                self._sort_by(column)
                scene.settings.trial = None
        elif x < self._width and 0 < y <= len(self._ids):
            scene.settings.trial = self._ids[y - 1]

    def caption(self, scene: Scene, width: int, palette: Palette) -> list[Span]:
        first, *rest = spending_lines(scene.frame.picture.facts, width, palette) or [[]]
        return first + [(" …", palette.muted)] * bool(rest)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        order, self._ids, self._starts = self._order(scene), [], []
        if not len(order):
            canvas.message("No trial has begun yet." if scene.session.live else "No trials.")
            return
        table, details = _split(canvas)
        place = self._place(order, scene)
        self.page = room = max(table.height - 1, 1)
        self._top = max(min(self._top, place, len(order) - room), place - room + 1, 0)
        shown = list(map(scene.track.trials.trial, order[self._top :][:room].tolist()))
        self._ids, self._width = [trial.id for trial in shown], table.width
        self._draw_table(table.part(width=table.width - 1), scene, shown, place - self._top)
        _draw_scroll_bar(table.part(table.width - 1, 1), self._top, len(order))
        if (share := scene.track.trials.share_read) < _NEARLY_ALL:
            table.flush_right(
                table.height - 1, (f" reading trials: {share:.0%} ", canvas.palette.accent)
            )
        draw_details(details, scene, shown[place - self._top])

    def _draw_table(self, canvas: Canvas, scene: Scene, shown: list[Trial], selected: int) -> None:
        palette, (best, _) = canvas.palette, scene.track.leader_at(scene.cursor)
        lines = [_cells(trial, best, canvas) for trial in shown]
        widths, self._starts = [], [0]
        for index, column in enumerate(_COLUMNS):
            cells = max(column.cells, *(cell_len(line[index][0]) for line in lines))
            cells = cells if column.is_number else column.cells
            if self._starts[-1] + cells > canvas.width:
                break
            widths.append(cells)
            self._starts.append(self._starts[-1] + cells + (_GAP if canvas.width > 50 else 1))
        arrow = "▴" if self._reversed else "▾"
        names = [
            (column.name + arrow, palette.accent)
            if index == self._column
            else (column.name, palette.muted)
            for index, column in enumerate(_COLUMNS)
        ]
        for y, line in enumerate([names, *lines]):
            for column, x, cells, span in zip(_COLUMNS, self._starts, widths, line, strict=False):
                cell = canvas.part(x, y, cells, 1)
                cell.text(max(cells - cell_len(span[0]), 0) * column.is_number, 0, *span)
        if (rest := canvas.part(self._starts[-1])).width >= _LEAST_CONFIG_CELLS:
            _draw_configs(rest, scene, shown)
        canvas.part(0, selected + 1, height=1).tint(palette.faded(palette.hues[0], 0.25))
        canvas.part(0, selected + 1, 1, 1).fill("▸", palette.accent)


def _split(canvas: Canvas) -> tuple[Canvas, Canvas]:
    """The table's part and the details' part, with a rule between them."""
    if canvas.height >= _STACKED_HEIGHT and canvas.width <= _STACKED_WIDTH:
        height = canvas.height // 2
        canvas.part(1, height, canvas.width - 2, 1).fill("─", canvas.palette.faint)
        return canvas.part(height=height), canvas.part(1, height + 1, canvas.width - 2)
    width = canvas.width * (46 if canvas.width <= _STACKED_WIDTH else 55) // 100
    return canvas.part(width=width), canvas.part(width + 1, 0, canvas.width - width - 2)


def _cells(trial: Trial, best: Strings | None, canvas: Canvas) -> list[Span]:
    palette, is_best = canvas.palette, best is not None and np.array_equal(trial.string, best)
    value = "" if trial.value is None else figure(trial.value)
    return [
        (f" {trial.id}", palette.muted),
        state_span(trial, is_best, palette),
        (value, palette.accent if is_best else palette.text),
        ("" if trial.seconds is None else duration(trial.seconds), palette.muted),
        (trial.method, palette.muted),
    ]


def _draw_configs(canvas: Canvas, scene: Scene, shown: list[Trial]) -> None:
    """Each configuration if the best one fits, or else how it differs from that; or its error."""
    palette, track = canvas.palette, scene.track
    best, _ = track.leader_at(scene.cursor)
    texts = track.texts_of(shown[0].string if best is None else best)
    whole = (
        best is None or sum(len(name + text) + 2 for name, text in texts.items()) <= canvas.width
    )
    canvas.text(0, 0, "configuration" if whole else "changes from the best", palette.muted)
    for y, trial in enumerate(shown, 1):
        if trial.state == FAILED:
            canvas.text(0, y, " ".join(trial.error[: 4 * canvas.width].split()), palette.bad)
            continue
        texts, x = track.texts_of(trial.string) if whole else changes_from_best(scene, trial), 0
        for index, (name, text) in enumerate(texts.items()):
            name = elided(name, canvas.width - cell_len(text) - _NAME_MARGIN)
            spans = (name and f"{name}=", palette.muted), (f"{text} ", palette.text)
            rest = f"+{len(texts) - index:,}"
            if x and x + width_of(spans) + len(rest) * (index < len(texts) - 1) > canvas.width + 1:
                canvas.text(x, y, rest, palette.muted)
                break
            x = canvas.spans(x, y, *spans)


def _draw_scroll_bar(canvas: Canvas, top: int, total: int) -> None:
    if total > canvas.height > 0:
        length = max(canvas.height**2 // total, 1)
        start = round(top / (total - canvas.height) * (canvas.height - length))
        canvas.part(0, start, height=length).fill("┃", canvas.palette.muted)
    canvas.fill("│", canvas.palette.faint)
