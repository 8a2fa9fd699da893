"""One trial: how it went, its error, its configuration and its output."""

from collections.abc import Callable
from textwrap import wrap

import numpy as np
from rich.cells import chop_cells

from edatui.core.trial_rows import DONE, FAILED, PENDING
from edatui.ui.canvas import Canvas, Span
from edatui.ui.figures import duration, figure
from edatui.ui.palette import Palette
from edatui.ui.panel import Scene
from edatui.ui.panels.variables import draw_config
from edatui.ui.trial_list import RUNNING, Trial


def state_span(trial: Trial, is_best: bool, palette: Palette) -> Span:
    if trial.state == DONE and is_best:
        return "★ best", palette.accent
    marks = {
        RUNNING: ("●", palette.good),
        PENDING: ("○", palette.good),
        FAILED: ("✗", palette.bad),
    }
    mark, colour = marks.get(trial.state, (" " * (trial.state == DONE), palette.muted))
    return f"{mark} {trial.state}" if mark else trial.state, colour


def facts_of(trial: Trial) -> dict[str, str]:
    """Its numbers and its method, by name."""
    facts = {} if trial.value is None else {"value": figure(trial.value)}
    facts |= {} if trial.seconds is None else {"time": duration(trial.seconds)}
    numbers = {name: figure(number) for name, number in trial.measured.items()}
    return facts | {"by": trial.method} | {f"{name} ": text for name, text in numbers.items()}


def changes_from_best(scene: Scene, trial: Trial) -> dict[str, str]:
    """The values in which it differs from the best at the cursor."""
    track, (best, _) = scene.track, scene.track.leader_at(scene.cursor)
    if best is None:
        return {}
    if not track.space:
        positions = np.flatnonzero(trial.string != best).tolist()
        return dict(
            zip(map(track.name_of, positions), map(str, trial.string[positions]), strict=True)
        )
    theirs = track.texts_of(best)
    texts = track.texts_of(trial.string)
    return {name: text for name, text in texts.items() if theirs.get(name) != text}


def draw_details(canvas: Canvas, scene: Scene, trial: Trial) -> None:
    palette, width = canvas.palette, canvas.width
    if width < 2:
        return
    x = canvas.text(0, 0, f"trial {trial.id}", bold=True)
    items: list[list[Span]] = [[(trial.state, state_span(trial, False, palette)[1])]]
    items += [
        [(f"{name.rstrip()} ", palette.muted), (text, palette.text)]
        for name, text in facts_of(trial).items()
    ]
    canvas.items(x + 2, 0, items)
    error = _lines(trial.error, width, wrap)
    output = _lines(scene.track.output_of(trial.id), width, chop_cells)
    # Each gets a fair part of the lines, and then what the others leave.
    fair, y = -(-(canvas.height - 1) // (1 + bool(error) + bool(output))), 1
    for line in error[:fair]:
        canvas.text(0, y, line + "…" * (y == fair < len(error)), palette.bad)
        y += 1
    kept = min(len(output) + 1, fair, (canvas.height - y + 1) // 2) if output else 0
    texts, changed = scene.track.texts_of(trial.string), list(changes_from_best(scene, trial))
    y += draw_config(canvas.part(0, y, height=canvas.height - y - kept), texts, changed)
    if output and y < canvas.height:
        if canvas.height - y > 1:
            canvas.part(canvas.text(0, y, "output ", palette.muted), y, height=1).fill(
                "─", palette.faint
            )
            y += 1
        for row, line in enumerate(output[y - canvas.height :], y):
            canvas.text(0, row, line)


def _lines(text: str, width: int, divide: Callable[[str, int], list[str]]) -> list[str]:
    lines = text.strip("\n").expandtabs(4).splitlines()
    return [piece for line in lines for piece in divide(line, width) or [""]]
