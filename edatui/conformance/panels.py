"""What every panel must do."""

import dataclasses
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from edatui.conformance.short_run import short_run
from edatui.conformance.verdict import CheckFailed, Undecided, require
from edatui.core.algorithm import Algorithm
from edatui.core.errors import InputError, explain
from edatui.problems.trap import Trap
from edatui.session.reader import load
from edatui.ui.canvas import Canvas
from edatui.ui.panel import Panel, Scene

_SIZES = ((60, 10), (7, 3), (1, 1), (200, 60))


def _scenes(algorithm: Algorithm) -> Iterator[Scene]:
    """Each frame of a short run, as it comes back from a session."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.eda")
        try:
            short_run(algorithm, Trap(n=40, k=4, shuffle=True).objective(), 4000, session=path)
        except (InputError, CheckFailed, Undecided):
            return  # The algorithm's own checks say why.
        with load(path) as session:
            end = Scene.at_end(session)
            for frame in session.frames:
                yield dataclasses.replace(end, frame=frame, cursor=frame.evaluations)


def draws_at_any_size(kind: Any, algorithms: Iterable[type[Algorithm]]) -> None:
    require(isinstance(kind, type) and issubclass(kind, Panel), "it must subclass edatui.Panel")
    require(isinstance(getattr(kind, "title", None), str), "it needs a title")
    panel, drawn = kind(), 0
    for algorithm in algorithms:
        for scene in _scenes(algorithm()):
            if panel.applies(scene.frame):
                width, height = _SIZES[drawn % len(_SIZES)]
                drawn += 1
                try:
                    panel.draw(Canvas(width, height), scene)
                except Exception as error:
                    raise CheckFailed(f"on {width} x {height} cells: {explain(error)}") from error
    if not drawn:
        raise Undecided("it applies to no frame of a short run")
