"""Lays the panels out: by what suits one run and the screen, or a column for each of several."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from edatui.core.errors import InputError
from edatui.ui.panel import ListPanel, Panel, Scene
from edatui.ui.panel_widget import PanelWidget
from edatui.ui.panels.effects import Effects
from edatui.ui.panels.fitness import Fitness
from edatui.ui.panels.linkage import Linkage
from edatui.ui.panels.model import Model
from edatui.ui.panels.probabilities import Probabilities
from edatui.ui.panels.strings import Strings
from edatui.ui.panels.trials import Trials
from edatui.ui.run_names import run_names
from edatui.ui.track import Track

#: Every session has these. The others get the next number when they are first wanted.
BUILT_IN: tuple[type[Panel], ...] = (Fitness, Probabilities, Linkage, Strings)
_OWN: tuple[type[Panel], ...] = (*BUILT_IN, Trials, Effects)
_OF_THE_MODEL = Probabilities, Linkage, Strings, Model
#: Beside the trials of a costly run, Probabilities needs this width, and a third row this height.
_WIDE, _HIGH = 130, 36
#: Model needs this width to share a row with Linkage and Strings.
_WIDE_FOR_MODEL = 150


class PanelGrid(Vertical):
    def __init__(
        self,
        tracks: list[Track],
        extras: Sequence[type[Panel]],
        scene_of: Callable[[Track], Scene],
    ) -> None:
        super().__init__(classes="compared" if len(tracks) > 1 else "single")
        self._tracks, self._extras, self._compared = tracks, extras, len(tracks) > 1
        self.widgets = [PanelWidget(Fitness, tracks[0], scene_of)]
        for kind in [*_OWN[1:], *extras]:
            for owner, track in zip(run_names(tracks), tracks, strict=True):
                self.widgets.append(PanelWidget(kind, track, scene_of, owner * self._compared))
        #: The panels that have a number, from 1.
        self.numbered: list[type[Panel]] = []
        #: The number of the panel that has the grid to itself.
        self.enlarged: int | None = None
        self._costly = False
        self._scene_of = scene_of
        self._models: dict[Track, object] = {}

    def compose(self) -> ComposeResult:
        rows: list[Sequence[type[Panel]]]
        if self._compared:
            rows = [[kind] for kind in (*_OWN, *self._extras)]
        else:
            rows = [[Fitness, Effects, Probabilities], [Trials], [Linkage, Strings, *self._extras]]
        for number, kinds in enumerate(rows, 1):
            widgets = [widget for kind in kinds for widget in self.widgets if widget.kind is kind]
            for widget in widgets:
                built_in = widget.kind in _OWN
                widget.add_class(f"panel-{_OWN.index(widget.kind) + 1}" if built_in else "extra")
            yield Horizontal(*widgets, classes=f"row-{number}")

    def on_mount(self) -> None:
        self._admit()
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    @property
    def hides_some(self) -> bool:
        return not all(map(self._is_usual, self.numbered))

    def enlarge(self, number: int | None) -> None:
        if number is None or 1 <= number <= len(self.numbered):
            self.enlarged = number
            self._arrange()

    @property
    def shown(self) -> list[PanelWidget]:
        return [widget for widget in self.widgets if widget.display and widget.number]

    def listed_tracks(self) -> list[Track]:
        """Those whose trials are on the screen."""
        return [widget.track for widget in self.shown if issubclass(widget.kind, ListPanel)]

    @property
    def picked(self) -> PanelWidget | None:
        """The panel that has the focus, or else is enlarged."""
        shown, focused = self.shown, self.screen.focused
        if isinstance(focused, PanelWidget) and focused in shown:
            return focused
        return shown[0] if self.enlarged else None

    def pick_next(self, steps: int) -> None:
        if self.enlarged:
            self.enlarge((self.enlarged - 1 + steps) % len(self.numbered) + 1)
        else:
            (self.screen.focus_next if steps > 0 else self.screen.focus_previous)()

    @property
    def table(self) -> PanelWidget | None:
        """The table of trials, if it is on the screen."""
        tables = [widget for widget in self.shown if widget.kind is Trials]
        return self.picked if self.picked in tables else next(iter(tables), None)

    @property
    def takes_arrows(self) -> PanelWidget | None:
        """The list that the arrow keys move in. With none, they inspect positions."""
        picked = self.picked
        if picked and issubclass(picked.kind, ListPanel):
            return picked
        return None if picked and picked.kind in _OF_THE_MODEL else self.table

    def next_view(self) -> str | None:
        """Of Model if that is picked, or else of Linkage. If there is none, the reason."""
        shown, picked = self.shown, self.picked
        kinds = [picked.kind] if picked and picked.kind is Model else [Linkage, Model]
        kind = next((kind for kind in kinds if any(w.kind is kind for w in shown)), None)
        settings = self._scene_of(self._tracks[0]).settings
        if kind is None and Linkage in self.numbered:
            self.enlarge(self.numbered.index(Linkage) + 1)
        elif all(cast("Linkage | Model", w.panel).views < 2 for w in shown if w.kind is kind):
            return "There is no other view of this model."
        elif kind is Model:
            settings.model_table += 1
        else:
            settings.linkage_view += 1
        return None

    def _admit(self) -> bool:
        """Number the panels that are wanted for the first time. True if there were any."""
        new = [w for w in self.widgets if not w.number and (w.kind in BUILT_IN or w.is_wanted())]
        for widget in new:
            if widget.kind not in self.numbered:
                self.numbered.append(widget.kind)
            widget.show_number(self.numbered.index(widget.kind) + 1)
        return bool(new)

    def _is_usual(self, kind: type[Panel]) -> bool:
        if self._compared:
            return kind in (Fitness, Probabilities, Linkage)
        if kind is Model:
            return not self._costly and self.app.size.width >= _WIDE_FOR_MODEL
        if not self._costly:
            return not issubclass(kind, ListPanel)
        if kind in (Linkage, Strings):
            return self.app.size.height >= _HIGH
        return kind is not Probabilities or self.app.size.width >= _WIDE

    def _arrange(self) -> None:
        self._costly = not self._compared and self._tracks[0].costly
        self.set_class(self._costly, "costly")
        for widget in self.widgets:
            shown = widget.number == self.enlarged if self.enlarged else self._is_usual(widget.kind)
            widget.display = shown and bool(widget.number)
            widget.show_hint(shares_arrows=self._costly and not self.enlarged)
        for row in self.children:
            row.display = any(widget.display for widget in row.children)

    def redraw(self) -> None:
        if self._admit() or (not self._compared and self._costly != self._tracks[0].costly):
            self._arrange()
        models = dict(zip(self._tracks, map(self._model_state, self._tracks), strict=True))
        for widget in self.widgets:
            same = models[widget.track] == self._models.get(widget.track)
            if not (same and widget.kind in _OF_THE_MODEL):
                widget.redraw()
        self._models = models

    def _model_state(self, track: Track) -> object:
        """All that the model's panels show. Most keys and ticks of a costly run leave it alone."""
        try:
            scene = self._scene_of(track)
        except InputError as error:
            # The panels say what is damaged.
            return error
        string, value = track.leader_at(scene.cursor)
        best = None if string is None else string.tobytes(), value, track.best_at(scene.cursor)
        run = track.session.progress.state, track.costly, track.counts.tobytes()
        return scene.frame, scene.cursor, best, run, replace(scene.settings, trial=None)
