"""Which variables matter, and what each of their values does, as far as the trials show."""

import numpy as np
from rich.cells import cell_len

from edatui.core.text import counted
from edatui.ui.canvas import Canvas, Span, width_of
from edatui.ui.effect_rows import Change, EffectRows, Row
from edatui.ui.figures import brief, sentence
from edatui.ui.palette import Palette
from edatui.ui.panel import ListPanel, Scene
from edatui.ui.panels.variables import elided
from edatui.ui.track import Track

_NAME_CELLS, _BAR_CELLS, _LABEL_CELLS = 30, 16, 12
_SHARE_CELLS, _INTERVAL_CELLS = len(" 100%"), len(" (10–100)")
#: From this width on, the intervals are given in figures too.
_WIDE = 76
#: That less than this share of the trials showed nothing is not said, if more is on its way.
_OUTDATED = 0.5
#: Full blocks would join the curve of the row above.
_LEVELS = "▁▂▃▄▅▆"


class Effects(ListPanel):
    title = "Effects"

    def __init__(self) -> None:
        self._top = 0

    def scroll(self, steps: int, scene: Scene) -> None:
        self._top = max(self._top + steps, 0)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        rows, palette = scene.finished_trials, canvas.palette
        latest, waiting = scene.track.analyst.latest(rows), scene.track.analyst.busy
        if latest is None or (waiting and latest[0] < _OUTDATED * rows and _is_bare(latest[1])):
            canvas.message("Analysing the trials…" if waiting else "No trial has finished yet.")
            return
        count, analysis = latest
        if isinstance(analysis, str):
            canvas.message(f"The analysis failed: {analysis}", palette.bad)
            return
        canvas = canvas.part(1, 0, canvas.width - 2)
        _draw_heading(canvas, count, analysis)
        if analysis.rows:
            self._draw_rows(canvas.part(0, 1), analysis, scene.track)
        else:
            canvas.part(0, 1).message(sentence(analysis.doubt or "no variable stands out"))

    def _draw_rows(self, canvas: Canvas, analysis: EffectRows, track: Track) -> None:
        rows, muted = analysis.rows, canvas.palette.muted
        self.page = room = max(canvas.height - (len(rows) > canvas.height), 1)
        self._top = min(self._top, max(len(rows) - room, 0))
        shown = rows[self._top : self._top + room]
        names = max(cell_len(_names(row, track)[0]) for row in rows)
        names = min(names, _NAME_CELLS + canvas.width // 10, canvas.width * 2 // 5)
        longest = max(row.high for row in rows)
        for y, row in enumerate(shown):
            line = canvas.part(0, y, height=1)
            line.part(width=names).text(0, 0, elided(_names(row, track)[0], names))
            x = _draw_share(line, names + 1, row, longest)
            _draw_changes(line.part(x + 2), row, track)
        if len(shown) < len(rows):
            place = f"{self._top + 1}–{self._top + len(shown)} of {len(rows):,}"
            canvas.text(0, len(shown), place, muted)
        elif analysis.small:
            canvas.text(0, len(shown), f"{analysis.small:,} more under 1%", muted)


def _is_bare(analysis: EffectRows | str) -> bool:
    return isinstance(analysis, str) or not analysis.rows


def _names(row: Row, track: Track) -> list[str]:
    return row.names if track.space else [track.name_of(int(name)) for name in row.names]


def _draw_heading(canvas: Canvas, count: int, analysis: EffectRows) -> None:
    palette, end = canvas.palette, canvas.width
    if analysis.fit is not None:
        end = canvas.flush_right(0, (" fit ", palette.muted), (f"{analysis.fit:.2f}", palette.text))
    trials, where = counted(count, "trial"), "only near the" if analysis.crowded else "among"
    texts = [f"share of the variation {where} {trials}", f"share {where} {trials}"]
    fitting = [text for text in texts if len(text) <= end and analysis.rows]
    canvas.part(width=end).text(0, 0, [*fitting, trials][0], palette.muted)


def _draw_share(line: Canvas, x: int, row: Row, longest: float) -> int:
    """A bar that is thin from the share to the top of its interval, and the figures."""
    palette, bar = line.palette, line.part(x, 0, min(line.width // 7, _BAR_CELLS))
    colour, cells = palette.hues[0 if row.changes else 3], np.arange(bar.width) + 0.5
    bar.fill("━", colour, cells < max(row.share / longest * bar.width, 1))
    bar.fill("─", palette.faded(colour, 0.6), cells < row.high / longest * bar.width)
    x = line.text(x + bar.width, 0, f"{row.share:{_SHARE_CELLS}.0%}", bold=True)
    if line.width < _WIDE:
        return x
    low, high = f"{100 * row.low:.0f}", f"{100 * row.high:.0f}"
    line.text(x, 0, f" ({low}–{high})" * (low != high), palette.muted)
    return x + _INTERVAL_CELLS


def _draw_changes(canvas: Canvas, row: Row, track: Track) -> None:
    if row.changes:
        canvas.items(0, 0, _effect_items(row, track.header.sign, canvas.width, canvas.palette))
    else:
        others = elided(" × ".join(_names(row, track)[1:]), canvas.width - 2)
        canvas.text(0, 0, f"× {others}", canvas.palette.hues[3])


def _effect_items(row: Row, sign: float, room: int, palette: Palette) -> list[list[Span]]:
    """Each value with its change from the mean. If they do not all fit, the best ones."""

    def item(effect: Change) -> list[Span]:
        change = f" {'+' * (effect.change > 0)}{brief(effect.change)}"
        label = elided(effect.label, _LABEL_CELLS)
        return [(f"{label}:", palette.text), (change, _colour(effect, sign, palette))]

    tried = [effect for effect in row.changes if effect.tried]
    best_first = sorted(tried, key=lambda effect: -sign * effect.change)
    if len(row.changes) == 2:
        # The other value's change is this one's opposite.
        tried = best_first[:1]
    if sum(width_of(item(effect)) + 2 for effect in tried[: room // 4 + 1]) <= room + 2:
        return list(map(item, tried))
    if row.ordered and len(tried) > 1:
        items = [item(best_first[0]), _curve(row.changes, sign, palette)]
        if sum(map(width_of, items)) + 2 <= room:
            return items
    items = []
    for effect in best_first[: len(tried)]:
        if (room := room - width_of(spans := item(effect)) - 2) < -2:
            return items or [[(elided(effect.label, _LABEL_CELLS), spans[1][1])]]
        items.append(spans)
    return items


def _colour(effect: Change, sign: float, palette: Palette) -> int:
    """Grey, if the change lies within its error."""
    if abs(effect.change) <= effect.error:
        return palette.muted
    return palette.good if sign * effect.change > 0 else palette.bad


def _curve(effects: list[Change], sign: float, palette: Palette) -> list[Span]:
    """The mean along a scale, between its first value and its last."""
    changes = np.array([effect.change for effect in effects])
    heights = np.rint((changes - changes.min()) / (np.ptp(changes) or 1) * (len(_LEVELS) - 1))
    bars = [
        (_LEVELS[int(height)], _colour(effect, sign, palette))
        for effect, height in zip(effects, heights, strict=True)
    ]
    return [
        (f"{effects[0].label} ", palette.muted),
        *bars,
        (f" {effects[-1].label}", palette.muted),
    ]
