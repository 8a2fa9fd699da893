"""The best, mean and spread of the values, and each trial's, against evaluations."""

from typing import Any

import numpy as np

from edatui.core.arrays import Array, Floats
from edatui.ui.canvas import Canvas, Span
from edatui.ui.panel import Panel, Scene
from edatui.ui.panels.chart import HUGE, Axis, dot_rows, draw_axes, line_dots
from edatui.ui.panels.trial_points import TrialPoints
from edatui.ui.run_names import letter, run_names
from edatui.ui.track import Track

#: A trial that is worse than the lower quartile, by this many times that quartile's distance from
#: the best, is drawn at the edge.
_FENCE = 3
#: The range of the axis is judged from at most about so many trials.
_MOST_JUDGED = 5000
#: With fewer trials than this to a step, its mean would only join the points up.
_FEWEST_AVERAGED = 8
#: The samples of a curve to a cell in a figure, where a step should stand upright.
_FIGURE_SAMPLES = 16
#: A count that falls short of a whole number by less than this has reached it.
_ROUNDING = 1e-6


class Fitness(Panel):
    title = "Fitness"
    hint = "y x log axes"
    needs_model = False

    def __init__(self) -> None:
        #: The evaluation count under each column of the last drawing.
        self._columns: dict[int, int] = {}
        self._points = TrialPoints()

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        values = _values_in_view(scene)
        if not values.size:
            costly = scene.track.costly
            canvas.message(f"No {'trial' if costly else 'feasible string'} has had a finite value.")
            return
        across, (up, meaning) = _evaluation_axis(scene), _value_axis(scene, values)
        # The status names compared runs in their colours, so a low panel can do without.
        legend = int(len(scene.tracks) == 1 or canvas.height > 7 or bool(meaning))
        _draw_legend(canvas.part(height=legend), scene, meaning)
        if canvas.height < 4 or canvas.width < 24:
            return
        # In a figure, the highest tick's label reaches above the axis.
        area, left = draw_axes(
            canvas.part(0, legend + bool(canvas.exact), canvas.width - 1), across, up
        )
        spots = np.linspace(across.low, across.high, _samples_a_cell(area) * area.width)
        counts = 10**spots if across.log else spots
        # Beside the points, the line must not rise before the trial that raised it.
        counts = np.floor(counts + _ROUNDING) if _shows_trials(scene) else np.rint(counts)
        self._columns = dict(enumerate(map(int, counts.reshape(area.width, -1)[:, -1]), left))
        if scene.settings.hide_ahead:
            # The cursor's own column must not show the next step either.
            counts = np.minimum(counts, scene.cursor)
        plot = _Plot(area, up, counts, scene)
        if (target := _target(scene)) is not None:
            plot.mark_target(target)
        bare = area.cells.copy()
        if len(scene.tracks) > 1:
            plot.compare(scene.tracks)
        else:
            plot.describe(scene.track, _shows_mean(scene))
        if _shows_trials(scene):
            self._points.draw(area, scene, across, up, plot.colours)
        if scene.settings.hide_ahead:
            np.copyto(area.cells, bare, where=~plot.past)
        plot.mark_cursor()

    def clicked(self, x: int, y: int, scene: Scene) -> int | None:
        return self._columns.get(x)


class _Plot:
    def __init__(self, area: Canvas, up: Axis, counts: Floats, scene: Scene) -> None:
        self._area, self._up, self._counts = area, up, counts
        self._palette, self._each = area.palette, _samples_a_cell(area)
        self._ahead = 0.0 if scene.settings.hide_ahead else 0.35
        self._column = min(int(np.searchsorted(counts, scene.cursor)) // self._each, area.width - 1)
        self.past = np.arange(area.width) <= self._column

    def colours(self, colour: int, strength: float = 1.0) -> Any:
        """Faded ahead of the cursor."""
        return self._palette.faded(colour, np.where(self.past, strength, self._ahead * strength))

    def _line(self, values: Floats, colour: int, dotted: bool = False) -> None:
        if self._area.exact:
            self._area.exact.curve(self._up.share(values), self.colours(colour))
            return
        dots = line_dots(self._up.share(values), 4 * self._area.height)
        dots[:, ::2] &= not dotted
        self._area.dots(dots, self.colours(colour), alone=True)

    def _best(self, track: Track) -> Floats:
        curve = track.session.curve
        index = np.searchsorted(curve["evaluations"], self._counts, side="right")
        values = np.concatenate([[np.nan], curve["value"]])[index]
        # A run that is much shorter than its rival still gets a column.
        return np.where(np.concatenate([[0], self._counts[:-1]]) <= track.end, values, np.nan)

    def _statistic(self, track: Track, name: str) -> Floats:
        rows = track.session.timeline
        rows = rows[np.isfinite(rows[name])]
        if not len(rows):
            return np.full(len(self._counts), np.nan)
        return np.asarray(np.interp(self._counts, rows["evaluations"], rows[name], np.nan, np.nan))

    def describe(self, track: Track, with_mean: bool) -> None:
        area, palette = self._area, self._palette
        if with_mean:
            self._draw_mean(track)
        self._line(self._best(track), palette.accent)
        timeline = track.session.timeline
        restarts = timeline["evaluations"][1:][np.diff(timeline["restarts"]) > 0]
        marked = np.isin(
            np.arange(area.width), np.searchsorted(self._counts, restarts) // self._each
        )
        area.part(0, area.height - 1).fill("▴", self.colours(palette.hues[3]), marked)
        area.fill("╎", self.colours(palette.hues[3], 0.35), marked & (marked.mean() < 0.2))

    def _draw_mean(self, track: Track) -> None:
        area, palette = self._area, self._palette
        mean, spread = self._statistic(track, "mean"), self._statistic(track, "spread")
        edges = self._up.share([mean - spread, mean + spread])
        tints = self.colours(palette.hues[0], 0.17)
        if area.exact:
            area.exact.band(edges, tints)
        else:
            ends = dot_rows(edges[:, 1::2], 4 * area.height)
            middles = 4 * np.arange(area.height)[:, None] + 1.5
            area.tint(tints, (middles >= ends.min(0) - 1) & (middles <= ends.max(0) + 1))
        self._line(mean, palette.hues[0], dotted=palette.plain)

    def compare(self, tracks: list[Track]) -> None:
        curves = [self._best(track) for track in tracks]
        for index, best in enumerate(curves):
            self._line(best, self._palette.run(index))
        for index, best in enumerate(curves):
            if (known := np.flatnonzero(np.isfinite(best[: self._each * (self._column + 1)]))).size:
                height, colour = self._up.share(best[known[-1]]), self._palette.run(index)
                if exact := self._area.exact:
                    exact.label_above(known[-1] / (len(best) - 1), height, letter(index), colour)
                else:
                    y = int(dot_rows(height, 4 * self._area.height)) // 4
                    self._area.text(known[-1] // 2, y, letter(index), colour, True)

    def mark_target(self, target: float) -> None:
        if exact := self._area.exact:
            across = np.linspace(0, 1, exact.width)
            exact.add("dots", exact.places(across, self._up.share(target)), self._palette.good)
            return
        dots = self._area.blank_dots()
        dots[int(dot_rows(self._up.share(target), len(dots))), ::4] = True
        self._area.dots(dots, self._palette.good)

    def mark_cursor(self) -> None:
        if not self.past.all():
            self._area.part(self._column, 0, 1).fill("│", self._palette.muted)


def _samples_a_cell(area: Canvas) -> int:
    return _FIGURE_SAMPLES if area.exact else 2


def _target(scene: Scene) -> float | None:
    """Compared runs have one only if it is the same for all."""
    targets = {track.header.target for track in scene.tracks}
    return targets.pop() if len(targets) == 1 else None


def _shows_trials(scene: Scene) -> bool:
    return len(scene.tracks) == 1 and scene.track.costly


def _shows_mean(scene: Scene) -> bool:
    steps = scene.session.timeline["step"]
    if not _shows_trials(scene):
        return True
    return bool(len(steps) and scene.track.counts[-1] >= _FEWEST_AVERAGED * steps[-1])


def _usual_values(track: Track) -> Floats:
    """The trials' values, but for those so bad that they would squeeze the rest into one line."""
    sign, values = track.header.sign, track.trials.rows["value"]
    scores: Floats = sign * values[:: len(values) // _MOST_JUDGED + 1]
    if not (scores := scores[np.isfinite(scores)].clip(-HUGE, HUGE)).size:
        return scores
    low, best = np.quantile(scores, 0.25), scores.max()
    usual = scores[scores >= low - _FENCE * (best - low)] if best > low else scores
    return np.asarray(sign * usual)


def _values_in_view(scene: Scene) -> Floats:
    # A run's first moments share one column, and would squeeze all the rest into the top.
    start = 0 if scene.settings.log_evaluations else max(t.end for t in scene.tracks) // 200
    pieces: list[Array] = []
    for track in scene.tracks:
        curve = track.session.curve
        pieces.append(curve["value"][max(np.searchsorted(curve["evaluations"], start) - 1, 0) :])
    if _shows_trials(scene):
        pieces.append(_usual_values(scene.track))
    elif len(scene.tracks) == 1:
        pieces.append(scene.session.timeline["mean"][scene.track.counts >= start])
    values = np.concatenate(pieces)
    values, target = values[np.isfinite(values)].clip(-HUGE, HUGE), _target(scene)
    return values if target is None or not values.size else np.append(values, target)


def _evaluation_axis(scene: Scene) -> Axis:
    end = max(2, *(track.end for track in scene.tracks))
    return Axis(0, np.log10(end), log=1) if scene.settings.log_evaluations else Axis(0, end)


def _value_axis(scene: Scene, values: Floats) -> tuple[Axis, str]:
    """The axis, and what it shows if that is not plain values."""
    target = _target(scene)
    if not scene.settings.log_values:
        return Axis.around(values, np.asarray), ""
    if target is None and values.min() > 0:
        return Axis.around(values, lambda v: np.log10(np.maximum(v, values.min())), 1), "log"
    sign = int(scene.track.header.sign)
    goal = sign * (sign * values).max() if target is None else target
    gaps = sign * (goal - values)
    floor = gaps[gaps > 0].min(initial=np.inf) / 3 if (gaps > 0).any() else 1.0

    def transform(v: Any) -> Any:
        return -sign * np.log10(np.maximum(sign * (goal - np.clip(v, -HUGE, HUGE)), floor))

    goal_name = "best" if target is None else "target"
    return Axis.around(values, transform, -sign), f"log gap to {goal_name}"


def _draw_legend(canvas: Canvas, scene: Scene, meaning: str) -> None:
    palette, frame, hidden = canvas.palette, scene.frame, scene.settings.hide_ahead
    items: list[Span] = [(meaning, palette.text) if meaning else ("value", palette.muted)]
    if len(scene.tracks) > 1:
        items += [(f"━ {name}", palette.run(i)) for i, name in enumerate(run_names(scene.tracks))]
    else:
        mean = "┅ mean" if palette.plain else "━ mean"
        if canvas.width > 60 and frame.mean is not None:
            spread = "" if frame.spread is None else f" ± {frame.spread:.3g}"
            mean += f" {frame.mean:.5g}{spread}"
        items.append(("━ best", palette.accent))
        items += [(mean, palette.hues[0])] * _shows_mean(scene)
        if _shows_trials(scene):
            items.append(("• trial", palette.muted))
            items += [("× failed", palette.bad)] * bool(scene.track.trials.failed.any())
    if _target(scene) is not None:
        items.append(("·· target", palette.good))
    restarts = frame.picture.restarts if hidden else scene.session.timeline["restarts"].any()
    if len(scene.tracks) == 1 and restarts:
        items.append(("▴ restart", palette.hues[3]))
    canvas.items(0, 0, ([item] for item in items))
