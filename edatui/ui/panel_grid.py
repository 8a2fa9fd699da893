"""Lays the panels out: four for one run, or a column for each of several."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from edatui.ui.panel import Panel, Scene
from edatui.ui.panel_widget import PanelWidget
from edatui.ui.panels.fitness import Fitness
from edatui.ui.panels.linkage import Linkage
from edatui.ui.panels.probabilities import Probabilities
from edatui.ui.panels.strings import Strings
from edatui.ui.status_line import letter
from edatui.ui.track import Track

BUILT_IN: tuple[type[Panel], ...] = (Fitness, Probabilities, Linkage, Strings)
_STRINGS = BUILT_IN.index(Strings) + 1


class PanelGrid(Vertical):
    def __init__(
        self,
        tracks: list[Track],
        extras: Sequence[type[Panel]],
        scene_of: Callable[[Track], Scene],
    ) -> None:
        super().__init__(classes="compared" if len(tracks) > 1 else "single")
        self._compared = len(tracks) > 1
        self.widgets = [PanelWidget(Fitness, 1, tracks[0], scene_of)]
        for number, kind in enumerate([*BUILT_IN[1:], *extras], 2):
            for index, track in enumerate(tracks):
                owner = f"{letter(index)} {track.header.algorithm.partition(':')[0]}"
                self.widgets.append(
                    PanelWidget(kind, number, track, scene_of, owner * self._compared)
                )
        #: Plugins' panels that no frame has called for yet.
        self._waiting = {widget for widget in self.widgets if widget.number > len(BUILT_IN)}
        #: The number of the panel that has the grid to itself.
        self.enlarged: int | None = None

    def compose(self) -> ComposeResult:
        def row(*numbers: int) -> Horizontal:
            widgets = (widget for widget in self.widgets if widget.number in numbers)
            return Horizontal(*widgets, classes=f"row-{numbers[0]}")

        for widget in self.widgets:
            widget.add_class("extra" if widget in self._waiting else f"panel-{widget.number}")
        extras = range(len(BUILT_IN) + 1, self.widgets[-1].number + 1)
        if self._compared:
            yield from (row(number) for number in (1, 2, 3, 4, *extras))
        else:
            yield from (row(1, 2), row(3, 4, *extras))

    def on_mount(self) -> None:
        self._arrange()

    @property
    def numbers(self) -> list[int]:
        return sorted({widget.number for widget in self.widgets if widget not in self._waiting})

    def enlarge(self, number: int | None) -> None:
        if number is None or number in self.numbers:
            self.enlarged = number
            self._arrange()

    def _arrange(self) -> None:
        for widget in self.widgets:
            usual = not self._compared or widget.number < _STRINGS
            shown = widget.number == self.enlarged if self.enlarged else usual
            widget.display = shown and widget not in self._waiting
        for row in self.children:
            row.display = any(widget.display for widget in row.children)

    def redraw(self) -> None:
        if wanted := {widget for widget in self._waiting if widget.is_wanted()}:
            self._waiting -= wanted
            self._arrange()
        for widget in self.widgets:
            widget.redraw()
