"""Which variables matter, and what each of their values does, as far as the trials show."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from rich.cells import cell_len

from edatui.ui.canvas import Canvas, Span, width_of
from edatui.ui.figures import brief, counted, sentence
from edatui.ui.palette import Palette
from edatui.ui.panel import ListPanel, Scene
from edatui.ui.panels.variables import elided

if TYPE_CHECKING:
    from edatui.report.analysis import Analysis, Effect, FactorShare

#: A smaller share would read as 0%.
_LEAST_SHARE = 0.005
_NAME_CELLS, _BAR_CELLS, _LABEL_CELLS = 30, 16, 12
_SHARE_CELLS, _INTERVAL_CELLS = len(" 100%"), len(" (10–100)")
#: From this width on, the intervals are given in figures too.
_WIDE = 76
#: That less than this share of the trials showed nothing is not said, if more is on its way.
_OUTDATED = 0.5
#: Full blocks would join the curve of the row above.
_LEVELS = "▁▂▃▄▅▆"


class _Line(NamedTuple):
    #: Several, for an interaction.
    names: list[str]
    share: float
    factor: "FactorShare | None" = None

    @property
    def top(self) -> float:
        return self.factor.high if self.factor else self.share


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
        if lines := _lines(analysis, scene):
            self._draw_lines(canvas.part(0, 1), lines, analysis, scene.track.header.sign)
        else:
            canvas.part(0, 1).message(sentence(analysis.doubt or "no variable stands out"))

    def _draw_lines(
        self, canvas: Canvas, lines: list[_Line], analysis: "Analysis", sign: float
    ) -> None:
        palette = canvas.palette
        small = sum(factor.share < _LEAST_SHARE for factor in analysis.factors)
        self.page = room = max(canvas.height - (len(lines) > canvas.height), 1)
        self._top = min(self._top, max(len(lines) - room, 0))
        shown = lines[self._top : self._top + room]
        names = max(cell_len(line.names[0]) for line in lines)
        names = min(names, _NAME_CELLS + canvas.width // 10, canvas.width * 2 // 5)
        bars = min(canvas.width // 7, _BAR_CELLS)
        longest = max(line.top for line in lines)
        for y, line in enumerate(shown):
            row = canvas.part(0, y, height=1)
            row.part(width=names).text(0, 0, elided(line.names[0], names))
            _draw_bar(row.part(names + 1, 0, bars), line, max(longest, line.share))
            x = row.text(names + 1 + bars, 0, f"{line.share:{_SHARE_CELLS}.0%}", bold=True)
            if canvas.width >= _WIDE:
                if line.factor:
                    low, high = (f"{100 * end:.0f}" for end in (line.factor.low, line.factor.high))
                    row.text(x, 0, f" ({low}–{high})" * (low != high), palette.muted)
                x += _INTERVAL_CELLS
            rest = row.part(x + 2)
            if line.factor:
                rest.items(0, 0, _effect_items(line.factor, sign, rest.width, palette))
            else:
                others = " × ".join(line.names[1:])
                rest.text(0, 0, f"× {elided(others, rest.width - 2)}", palette.hues[3])
        if len(shown) < len(lines):
            place = f"{self._top + 1}–{self._top + len(shown)} of {len(lines):,}"
            canvas.text(0, len(shown), place, palette.muted)
        elif small:
            canvas.text(0, len(shown), f"{small:,} more under 1%", palette.muted)


def _is_bare(analysis: "Analysis | str") -> bool:
    return isinstance(analysis, str) or not analysis.factors


def _lines(analysis: "Analysis", scene: Scene) -> list[_Line]:
    """Variables and interactions together, largest first."""

    def named(name: str) -> str:
        return name if scene.track.space else scene.track.name_of(int(name))

    lines = [_Line([named(f.name)], f.share, f) for f in analysis.factors]
    lines += [_Line(list(map(named, i.variables)), i.share) for i in analysis.interactions]
    return sorted(
        (line for line in lines if line.share >= _LEAST_SHARE), key=lambda one: -one.share
    )


def _draw_heading(canvas: Canvas, count: int, analysis: "Analysis") -> None:
    palette, end = canvas.palette, canvas.width
    if analysis.fit is not None:
        end = canvas.flush_right(0, (" fit ", palette.muted), (f"{analysis.fit:.2f}", palette.text))
    trials = counted(count, "trial")
    texts = [f"share of the variation among {trials}", f"share among {trials}", trials]
    fitting = [text for text in texts if len(text) <= end and analysis.factors]
    canvas.part(width=end).text(0, 0, [*fitting, trials][0], palette.muted)


def _draw_bar(canvas: Canvas, line: _Line, longest: float) -> None:
    """Solid up to the share, and thin from there to the top of its interval."""
    palette, cells = canvas.palette, np.arange(canvas.width) + 0.5
    colour = palette.hues[0 if line.factor else 3]
    canvas.fill("━", colour, cells < max(line.share / longest * canvas.width, 1))
    canvas.fill("─", palette.faded(colour, 0.6), cells < line.top / longest * canvas.width)


def _effect_items(
    factor: "FactorShare", sign: float, room: int, palette: Palette
) -> list[list[Span]]:
    """Each value with its change from the mean. If they do not all fit, the best ones."""

    def item(effect: "Effect") -> list[Span]:
        change = f" {'+' * (effect.change > 0)}{brief(effect.change)}"
        label = elided(effect.label, _LABEL_CELLS)
        return [(f"{label}:", palette.text), (change, _colour(effect, sign, palette))]

    tried = [effect for effect in factor.effects if effect.trials]
    if sum(width_of(item(effect)) + 2 for effect in tried[: room // 4 + 1]) <= room + 2:
        return list(map(item, tried))
    best_first = sorted(tried, key=lambda effect: -sign * effect.change)
    if factor.ordered:
        items = [item(best_first[0]), _curve(factor.effects, sign, palette)]
        if sum(map(width_of, items)) + 2 <= room:
            return items
    items = []
    for effect in best_first:
        if (room := room - width_of(spans := item(effect)) - 2) < -2:
            return items or [[(elided(effect.label, _LABEL_CELLS), spans[1][1])]]
        items.append(spans)
    return items


def _colour(effect: "Effect", sign: float, palette: Palette) -> int:
    """Grey, if the change lies within its error."""
    if abs(effect.change) <= effect.error:
        return palette.muted
    return palette.good if sign * effect.change > 0 else palette.bad


def _curve(effects: "list[Effect]", sign: float, palette: Palette) -> list[Span]:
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
