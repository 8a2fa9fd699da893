"""A report's plots, each as SVG to stand inside a page."""

import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from edatui.core.arrays import Floats
from edatui.core.text import printable, shortened
from edatui.report.analysis import Z_90, FactorShare
from edatui.report.findings import Findings
from edatui.report.forms.model_wording import NAME, shown_effects
from edatui.report.forms.numbers import short_change
from edatui.report.history import History
from edatui.report.interactions import Interaction
from edatui.report.model.fitting import Fitted
from edatui.report.model.regression import some_rows

# Okabe and Ito's colours, which all eyes tell apart.
_GOOD, _BAD, _PLAIN = "#0072b2", "#d55e00", "#8a939c"
_STYLE = {
    "font.size": 9,
    "text.parse_math": False,
    # The browser sets the text, so it can be searched, and be of any script.
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _PLAIN,
    "xtick.color": _PLAIN,
    "ytick.color": _PLAIN,
    "xtick.labelcolor": "#333",
    "ytick.labelcolor": "#333",
    "legend.frameon": False,
}
#: Each point adds about 100 bytes to the page.
_MOST_POINTS = 1500
#: The most values of one choice that are drawn, interactions drawn, and characters of a label.
_MOST_CHOICES, _MOST_PAIRS, _LABEL = 8, 3, 16
#: The characters that fit along a small plot.
_AXIS_CHARACTERS = 32
#: In inches: a plot's size, and the room for a character, for numbers at its left and below it.
_WIDE, _SMALL, _CHARACTER, _LEFT, _BELOW = (9.0, 2.8), (3.0, 1.9), 0.075, 0.7, 0.45
#: A value is left off the plot if it is this many times further out than most.
_FAR = 4.0
#: matplotlib cannot place ticks on a range that overflows.
_LARGEST = 1e300
_CHECK = "A good model keeps to the line"
_LONG_NUMBER = re.compile(r"^-?\d+\.\d{4,}(e[-+]\d+)?$")


@dataclass(frozen=True)
class Plot:
    caption: str
    svg: str
    wide: bool = False


def plots_of(found: Findings, history: History, fitted: Fitted | None) -> dict[str, list[Plot]]:
    """By the key of the section that shows them."""
    values = history.values[np.isfinite(history.values)]
    if not len(values) or np.abs(values).max() > _LARGEST:
        return {}
    pairs = [one for one in found.interactions if "effects" in one][:_MOST_PAIRS]
    effects = shown_effects(found)
    reach = max((abs(e.change) + Z_90 * e.error for f in effects for e in f.effects), default=0)
    return {
        "summary": [_plot("", partial(_draw_progress, found, history), _WIDE)],
        "fit": [_plot(_CHECK, partial(_draw_check, fitted), (3.0, 2.3))] if fitted else [],
        "effects": [
            _plot(shortened(f.name, NAME), partial(_draw_effect, f, reach, history.sign))
            for f in effects
        ],
        "interactions": [
            _plot(_pair_caption(one), partial(_draw_pair, one, history.sign), (3.0, 2.3))
            for one in pairs
        ],
    }


def _plot(caption: str, draw: Callable[[Axes], None], size: tuple[float, float] = _SMALL) -> Plot:
    stream = io.StringIO()
    # The salt makes the ids repeatable, and a user's own style is set aside.
    style: list[Any] = ["default", _STYLE | {"svg.hashsalt": printable(caption)}]
    # The warnings are of glyphs that matplotlib's font lacks, and of axes with a single value.
    with matplotlib.style.context(style), warnings.catch_warnings(action="ignore"):
        figure, (width, height) = Figure(figsize=size), size
        figure.subplots_adjust(_LEFT / width, _BELOW / height, 1 - 0.15 / width, 1 - 0.08 / height)
        draw(figure.subplots())
        figure.savefig(stream, format="svg")
    # Its prologue, style and group ids would clash with the rest of a page.
    svg = stream.getvalue()
    box = re.findall(r'viewBox="[^"]*"', svg)[0]
    body = re.sub(r'<g id="[^"]*"', "<g", svg.partition("</defs>")[2])
    return Plot(caption, f'<svg role="img" {box}>{body}', size == _WIDE)


def _pair_caption(pair: Interaction) -> str:
    return " × ".join(shortened(name, NAME) for name in pair.variables)


def _label(text: str) -> str:
    return shortened(" ".join(printable(text).split()), _LABEL)


def _label_rows(axes: Axes, labels: list[str], more: float = 0) -> None:
    texts = list(map(_label, labels))
    axes.set_yticks(range(len(texts)), texts)
    axes.set_ylim(len(texts) - 0.5, -0.5)
    inches = 0.25 + more + _CHARACTER * max(*map(len, texts), 5)
    axes.figure.subplots_adjust(left=inches / _SMALL[0])


def _draw_progress(found: Findings, history: History, axes: Axes) -> None:
    values, sign = history.values, history.sign
    rows = np.flatnonzero(np.isfinite(values))
    shown = rows[some_rows(len(rows), _MOST_POINTS)]
    label = "a trial" if len(shown) == len(rows) else f"{len(shown):,} of the trials"
    axes.plot(shown + 1, values[shown], ".", color=_PLAIN, alpha=0.6, mew=0, label=label)
    marks = [point.value for point in (found.best, found.baseline) if point and point.value]
    if found.best and found.best.value is not None:
        if history.result.noisy:
            axes.axhline(found.best.value, color=_GOOD, label="the best's mean")
        elif len(allowed := rows[sign * values[rows] <= sign * found.best.value]):
            record = sign * np.maximum.accumulate(sign * values[allowed])
            steps = np.append(np.flatnonzero(np.diff(record, prepend=np.nan)), -1)
            line = allowed[steps] + 1, record[steps]
            axes.step(*line, where="post", color=_GOOD, label="best so far")
    if found.baseline and found.baseline.value is not None:
        axes.axhline(found.baseline.value, color="#333", ls="--", lw=0.8, label="baseline")
    if len(failed := np.flatnonzero(history.failed)):
        at, place = failed[some_rows(len(failed), _MOST_POINTS)] + 1, axes.get_xaxis_transform()
        axes.plot(at, np.full(len(at), 0.02), "|", color=_BAD, transform=place, label="failed")
    hidden = _leave_out_extremes(axes, values[rows], marks)
    axes.set_xlabel(
        "trial" + (f" ({hidden:,} with extreme values are off the plot)" * (hidden > 0))
    )
    axes.set_ylabel(f"value ({'higher' if sign > 0 else 'lower'} is better)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.figure.subplots_adjust(left=0.085, top=0.88)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, borderaxespad=0)


def _leave_out_extremes(axes: Axes, values: Floats, marks: list[float]) -> int:
    """A few penalties would flatten all the rest. Gives how many are left out."""
    usual = [*np.quantile(values, [0.05, 0.95], method="nearest"), *marks]
    reach = _FAR * np.ptp(usual)
    near = values[(values >= min(usual) - reach) & (values <= max(usual) + reach)]
    if not reach or len(near) == len(values):
        return 0
    low, high = min(*usual, near.min()), max(*usual, near.max())
    axes.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
    return len(values) - len(near)


def _draw_check(fitted: Fitted, axes: Axes) -> None:
    held, errors = fitted.ensemble.held, fitted.ensemble.errors
    rows = some_rows(len(held), _MOST_POINTS // 3)
    measured = fitted.centre + fitted.unit * fitted.sample.targets[held[rows]]
    predicted = measured - fitted.unit * errors[rows]
    axes.plot(*[(measured.min(), measured.max())] * 2, color=_PLAIN, lw=0.8)
    axes.plot(predicted, measured, ".", color=_GOOD, alpha=0.5, mew=0)
    axes.locator_params(nbins=4)
    axes.set(xlabel="predicted for a hidden trial", ylabel="measured")
    axes.figure.subplots_adjust(left=0.22)


def _draw_effect(factor: FactorShare, reach: float, sign: float, axes: Axes) -> None:
    """All share one scale, so that a small effect looks small."""
    effects, limits = factor.effects, (-1.05 * reach, 1.05 * reach)
    is_curve = factor.ordered and len(effects) > _MOST_CHOICES // 2
    if not is_curve and not factor.ordered and len(effects) > 2:
        effects = sorted(effects, key=lambda effect: -sign * effect.change)
    if not is_curve and (hidden := len(effects) - _MOST_CHOICES) > 0:
        effects = effects[: _MOST_CHOICES // 2] + effects[-_MOST_CHOICES // 2 :]
        axes.set_xlabel(f"{hidden} more lie between these", color=_PLAIN)
    changes = np.array([effect.change for effect in effects])
    errors, places = Z_90 * np.array([effect.error for effect in effects]), np.arange(len(effects))
    if is_curve:
        axes.axhline(0, color=_PLAIN, lw=0.8)
        axes.fill_between(places, changes - errors, changes + errors, color=_GOOD, alpha=0.2, lw=0)
        axes.plot(places, changes, ".-", color=_GOOD)
        _label_columns(axes, [effect.label for effect in effects])
        axes.set_ylim(limits)
    else:
        colours = np.where(abs(changes) > errors, np.where(sign * changes > 0, _GOOD, _BAD), _PLAIN)
        axes.axvline(0, color=_PLAIN, lw=0.8)
        axes.barh(places, changes, 0.6, xerr=errors, color=colours, error_kw={"lw": 0.8})
        _label_rows(axes, [effect.label for effect in effects])
        axes.set_xlim(limits)
    axis = axes.yaxis if is_curve else axes.xaxis
    axis.set_major_locator(MaxNLocator(4, symmetric=True))
    axis.set_major_formatter(FuncFormatter(lambda number, _: short_change(number)))


def _label_columns(axes: Axes, labels: list[str]) -> None:
    """As many as there is room for."""
    texts = [_label(_LONG_NUMBER.sub(lambda m: f"{float(m[0]):.3g}", text)) for text in labels]
    count = min(len(texts), max(_AXIS_CHARACTERS // (max(map(len, texts)) + 2), 2))
    places = np.linspace(0, len(texts) - 1, count).round().astype(int)
    axes.set_xticks(places, [texts[at] for at in places])


def _draw_pair(pair: Interaction, sign: float, axes: Axes) -> None:
    effects, (rows, columns) = np.array(pair["effects"]), pair["labels"]
    reach = np.abs(effects).max()
    edges = (np.arange(len(labels) + 1) - 0.5 for labels in (columns, rows))
    axes.pcolormesh(*edges, sign * effects, cmap="RdBu", vmin=-1.6 * reach, vmax=1.6 * reach)
    if len(columns) <= _MOST_CHOICES // 2:
        for (row, column), effect in np.ndenumerate(effects):
            axes.text(
                column, row, short_change(float(f"{effect:.2g}")), ha="center", va="center", size=8
            )
    _label_rows(axes, rows, more=0.15)
    _label_columns(axes, columns)
    first, second = (shortened(printable(name), 28) for name in pair.variables)
    axes.set(ylabel=first, xlabel=second)
    axes.spines[:].set_visible(False)
