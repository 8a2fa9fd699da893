"""The player's screen or one of its panels at a chosen moment, drawn without a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual.pilot import Pilot

from edatui.core.errors import EdatuiError, InputError
from edatui.registry.catalog import Registry
from edatui.session.reader import Session
from edatui.ui.app import lines_of
from edatui.ui.lessons.lesson import find_lesson
from edatui.ui.lessons.player import LessonPlayer
from edatui.ui.panel import Panel
from edatui.ui.panel_figure import SIZE, figure_of, name_of, panel_named
from edatui.ui.panel_grid import PanelGrid
from edatui.ui.picture_file import PictureFile
from edatui.ui.player import Player
from edatui.ui.viewer import Viewer

_WAIT_SECONDS = 0.05
_SCREEN = 140, 40


@dataclass(frozen=True)
class Shot:
    """With no `panel`, it is of the whole screen."""

    registry: Registry | None
    panel: str | None = None
    size: tuple[int, int] | None = None
    theme: str | None = None

    def of_sessions(self, sessions: Sequence[Session], at: int | None = None) -> PictureFile:
        """With the cursor `at` that many evaluations, or else at the end."""
        player = Player(sessions, self.registry)
        player.playhead.seek(player.playhead.end if at is None else at)
        return self._take(player, player.redraw)

    def of_lesson(self, name: str, caption: int | None = None) -> PictureFile:
        """At the caption with that number on the screen, or else at the last."""
        player = LessonPlayer.prepared(find_lesson(name), self.registry or Registry())
        count = len(player.pages)
        if caption is not None and not 1 <= caption <= count:
            raise InputError(f"there is no caption {caption}: the lesson has {count}, from 1")
        return self._take(player, lambda: player.turn_to((caption or count) - 1))

    def _take(self, player: Player, arrange: Callable[[], None]) -> PictureFile:
        app, grid = Viewer(player, self.theme or "dark"), player.grid
        outcome: list[PictureFile | EdatuiError] = []

        async def draw(pilot: Pilot[object]) -> PictureFile:
            await pilot.pause()
            arrange()
            kind = None if self.panel is None else _shown_panel(self.panel, grid)
            if kind:
                # Only a panel that is on the screen gets its trials and its analysis.
                grid.enlarge(grid.numbered.index(kind) + 1)
            await pilot.pause()
            while not player.feed.complete:
                await pilot.pause(_WAIT_SECONDS)
                player.redraw()
            await pilot.pause()
            if kind:
                return figure_of(grid, kind, self.size or SIZE, self.theme or "light")
            return PictureFile(lines_of(app), app.palette)

        async def shoot(pilot: Pilot[object]) -> None:
            try:
                outcome.append(await draw(pilot))
            except EdatuiError as error:
                outcome.append(error)
            app.exit()

        app.run(headless=True, size=self.size or _SCREEN, auto_pilot=shoot)
        if isinstance(outcome[0], EdatuiError):
            raise outcome[0]
        return outcome[0]


def _shown_panel(name: str, grid: PanelGrid) -> type[Panel]:
    kind = panel_named(name, [widget.kind for widget in grid.widgets])
    if kind not in grid.numbered:
        shown = ", ".join(map(name_of, grid.numbered))
        raise InputError(f"the panel {name_of(kind)} has nothing to show here. These have: {shown}")
    return kind
