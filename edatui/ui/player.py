"""The player: one screen for a live run, a recording, and several of them compared."""

import time
from collections.abc import Sequence
from typing import ClassVar, cast

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from edatui.core.errors import InputError
from edatui.engine.run import Run
from edatui.registry.catalog import Registry
from edatui.session.reader import Session
from edatui.ui.app import BaseApp
from edatui.ui.bars import KeyHints, Timeline
from edatui.ui.keys import PLAYER_KEYS, PlayerCommands
from edatui.ui.palette import DARK
from edatui.ui.panel import Panel, Scene
from edatui.ui.panel_grid import PanelGrid
from edatui.ui.panel_widget import PanelWidget
from edatui.ui.playhead import Playhead
from edatui.ui.sheets import Help, Output
from edatui.ui.status_line import Banner, StatusLine
from edatui.ui.track import Track
from edatui.ui.view_settings import ViewSettings

_TICK_SECONDS = 0.1
#: Painting holds the GIL, so beside a search of our own it gets this share of the time.
_PAINTING_SHARE = 0.06
_LONGEST_REST_SECONDS = 1.0
#: Each has a colour of its own.
_MOST_COMPARED = len(DARK.hues)


class Player(Screen[None]):
    """Push it from a `BaseApp`. With `closable`, Escape dismisses it.

    Given the `runs` that write the sessions, it starts them and can pause and stop them.
    """

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [*PLAYER_KEYS]
    COMMANDS: ClassVar = {PlayerCommands}

    def __init__(
        self,
        sessions: Sequence[Session],
        registry: Registry | None = None,
        *,
        runs: Sequence[Run] = (),
        closable: bool = False,
        story: str = "",
    ) -> None:
        super().__init__()
        if len(sessions) > _MOST_COMPARED:
            raise InputError(f"at most {_MOST_COMPARED} sessions can be compared on one screen")
        self.tracks = [Track(session) for session in sessions]
        self.playhead, self.settings = Playhead(self.tracks), ViewSettings()
        self.runs, self._closable = runs, closable
        offered = registry.panels() if registry else []
        extras = [kind for kind in offered if isinstance(kind, type) and issubclass(kind, Panel)]
        self._misfits = [kind for kind in offered if kind not in extras]
        self.grid = PanelGrid(self.tracks, extras, self._scene_of)
        self._lines = StatusLine(self.tracks, self.playhead), Timeline(self.playhead)
        self._hints = KeyHints(self._key_hints)
        self._banner = Banner(story)
        self._trouble = ""
        self._printed = False
        self._drawn: object = None
        self._ticked = self._rested = time.monotonic()
        self._cpu = time.thread_time()

    @property
    def _app(self) -> BaseApp[object]:
        return cast("BaseApp[object]", self.app)

    @property
    def _searching(self) -> list[Run]:
        return [run for run in self.runs if run.result is None]

    def compose(self) -> ComposeResult:
        yield from (self._lines[0], self._banner, self.grid, self._lines[1], self._hints)

    def on_mount(self) -> None:
        self._show_banner()
        for misfit in self._misfits:
            self._app.notice(f"the panel {misfit!r} is not a subclass of edatui.Panel", "warning")
        self.call_after_refresh(self._begin)

    def _begin(self) -> None:
        for run in self._searching:
            run.start()
        self._ticked, self._cpu = time.monotonic(), time.thread_time()
        self.set_interval(_TICK_SECONDS, self._tick)

    def _scene_of(self, track: Track) -> Scene:
        cursor = self.playhead.cursor
        return Scene(track.frame_at(cursor), cursor, track, self.tracks, self.settings)

    def _tick(self) -> None:
        now = time.monotonic()
        if any(run.state in ("replaying", "running") for run in self._searching):
            spent = time.thread_time() - self._cpu
            if now < self._rested + min(spent / _PAINTING_SHARE, _LONGEST_REST_SECONDS):
                return
        self._rested, self._cpu = now, time.thread_time()
        self._read_news()
        self.playhead.advance(now - self._ticked)
        self._ticked = now
        if self.is_current and self._drawn != self._state():
            self.redraw()

    def _read_news(self) -> None:
        try:
            for track in self.tracks:
                if track.session.live:
                    track.refresh()
        except InputError as error:
            self._trouble = str(error)
        self._printed = bool(self._app.printout and self._app.printout.trim())

    def _state(self) -> object:
        head = self.playhead
        runs = [(t.end, t.session.progress.state, len(t.counts)) for t in self.tracks]
        clocks = [round(t.session.progress.seconds, 1) for t in self.tracks]
        return head.cursor, head.playing, head.following, runs, clocks, self._trouble, self._printed

    def redraw(self) -> None:
        self._drawn = self._state()
        self._show_banner()
        for widget in (self.grid, *self._lines, self._hints):
            widget.redraw()

    def _show_banner(self) -> None:
        self._banner.show([self._trouble, *(t.session.progress.error for t in self.tracks)])

    def _key_hints(self) -> list[tuple[str, str]]:
        hints = [("space", "pause" if self.playhead.playing else "play"), ("←→", "step")]
        hints.append((f"1-{self.grid.numbers[-1]}", "enlarge"))
        if searching := self._searching:
            hints += [
                ("p", "go on" if searching[0].paused else "hold search"),
                ("s", "stop"),
            ]
        hints += [("l", "output")] * self._printed
        hints += [("esc", "back")] * (self._closable or bool(self.grid.enlarged))
        hints += [("home end", "seek"), ("+ -", "speed"), ("t", "theme"), ("^p", "commands")]
        return [*hints, ("?", "help"), ("q", "quit")]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("pause_search", "stop_search"):
            return bool(self._searching)
        return True

    def on_timeline_sought(self, message: Timeline.Sought) -> None:
        if message.evaluations is not None:
            self.playhead.seek(message.evaluations)
        self.redraw()

    def action_play(self) -> None:
        self.playhead.toggle()
        self._ticked = time.monotonic()
        self.redraw()

    def action_step(self, frames: int) -> None:
        self.playhead.step(frames)
        self.redraw()

    def action_jump(self, share: float) -> None:
        self.playhead.seek(self.playhead.cursor + round(share * self.playhead.end))
        self.redraw()

    def action_seek_best(self) -> None:
        self.playhead.seek(self._focused_track.session.progress.best_frame or self.playhead.end)
        self.redraw()

    def action_speed(self, steps: int) -> None:
        self.playhead.change_speed(steps)
        self.redraw()

    def action_switch(self, name: str) -> None:
        setattr(self.settings, name, not getattr(self.settings, name))
        if name == "by_part" and not any(track.parts for track in self.tracks):
            self.settings.by_part = False
            self._app.notice("This problem declares no parts to sort by.")
        self.redraw()

    def action_linkage_view(self) -> None:
        self.settings.linkage_view += 1
        self.redraw()

    def action_inspect(self, steps: int) -> None:
        self.settings.inspect(self._focused_track.order(self.settings.by_part), steps)
        self.redraw()

    def action_zoom(self, steps: int) -> None:
        self.settings.magnify(self._focused_track.header.n, steps)
        self.redraw()

    def action_enlarge(self, number: int = 0) -> None:
        number = number or (self.focused.number if isinstance(self.focused, PanelWidget) else 1)
        self.grid.enlarge(None if number == self.grid.enlarged else number)
        self._hints.redraw()

    def action_next_panel(self, steps: int) -> None:
        if self.grid.enlarged:
            numbers = self.grid.numbers
            self.grid.enlarge(numbers[(numbers.index(self.grid.enlarged) + steps) % len(numbers)])
        else:
            (self.focus_next if steps > 0 else self.focus_previous)()

    def action_back(self) -> None:
        if self.grid.enlarged:
            self.grid.enlarge(None)
        elif self.settings.position is not None or self.settings.zoom:
            self.settings.position, self.settings.zoom = None, 0
        elif self._closable:
            self.dismiss()
            return
        self.redraw()

    @property
    def _focused_track(self) -> Track:
        return self.focused.track if isinstance(self.focused, PanelWidget) else self.tracks[0]

    def action_copy_best(self) -> None:
        track = self._focused_track
        string, _ = track.leader_at(self.playhead.cursor)
        if string is not None:
            self.app.copy_to_clipboard(track.text_to_copy(string))
            what = "configuration" if track.space else "string"
            self._app.notice(f"The best {what} was sent to the terminal's clipboard.")

    def action_pause_search(self) -> None:
        for run in self._searching:
            run.paused = not run.paused
        self._hints.redraw()

    def action_stop_search(self) -> None:
        for run in self._searching:
            self.run_worker(run.stop, thread=True)

    def action_help(self) -> None:
        self.app.push_screen(Help())

    def action_output(self) -> None:
        self.app.push_screen(Output(self._app.printout))
