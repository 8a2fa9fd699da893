"""The player: one screen for a live run, a recording, and several of them compared."""

import time
from collections.abc import Callable, Sequence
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
from edatui.ui.canvas_widget import CanvasWidget
from edatui.ui.controls import Controls
from edatui.ui.feed import READING_SECONDS, Feed
from edatui.ui.figures import sentence
from edatui.ui.keys import PLAYER_KEYS, SECTIONS, PlayerCommands
from edatui.ui.palette import DARK
from edatui.ui.panel import ListPanel, Panel, Scene
from edatui.ui.panel_figure import figure_of, name_of
from edatui.ui.panel_grid import PanelGrid
from edatui.ui.panel_widget import PanelWidget
from edatui.ui.panels.trials import Trials
from edatui.ui.picture_file import Format
from edatui.ui.playhead import Playhead
from edatui.ui.sheets import FigureChoice, Help, Output, Question, TrialSheet
from edatui.ui.status_line import Banner, StatusLine
from edatui.ui.track import Track
from edatui.ui.view_settings import ViewSettings

_TICK_SECONDS = 0.1
#: Painting holds the GIL, so beside a search of our own it gets this share of the time.
_PAINTING_SHARE = 0.06
_LONGEST_REST_SECONDS = 1.0
#: More lines than any list has.
_ALL_LINES = 2**40
#: Each has a colour of its own.
_MOST_COMPARED = len(DARK.hues)


class Player(Screen[None]):
    """Push it from a `BaseApp`. With `closable`, Escape dismisses it.

    Given the `runs` that write the sessions, it starts them.
    """

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [*PLAYER_KEYS]
    COMMANDS: ClassVar = {PlayerCommands}
    #: The keys that the help and the command palette list.
    SECTIONS: ClassVar = SECTIONS

    def __init__(
        self,
        sessions: Sequence[Session],
        registry: Registry | None = None,
        *,
        runs: Sequence[Run] = (),
        closable: bool = False,
    ) -> None:
        super().__init__()
        if len(sessions) > _MOST_COMPARED:
            raise InputError(f"at most {_MOST_COMPARED} sessions can be compared on one screen")
        self.tracks = [Track(session) for session in sessions]
        self.playhead, self.settings = Playhead(self.tracks), ViewSettings()
        self.runs, self._closable = runs, closable
        self._controls = Controls(self.tracks, runs)
        offered = registry.panels() if registry else []
        extras = [kind for kind in offered if isinstance(kind, type) and issubclass(kind, Panel)]
        self._misfits = [kind for kind in offered if kind not in extras]
        self.grid = self._make_grid(extras)
        self.feed = Feed(self.tracks, self.grid.listed_tracks)
        self._status: CanvasWidget = StatusLine(self.tracks, self.playhead)
        self._timeline = Timeline(self.playhead)
        self._hints = KeyHints(self._key_hints)
        self._banner = Banner()
        self._printed = False
        self._drawn: object = None
        self._ticked = self._rested = time.monotonic()
        self._cpu = time.thread_time()
        self.feed.read_trials()

    def _make_grid(self, extras: Sequence[type[Panel]]) -> PanelGrid:
        return PanelGrid(self.tracks, extras, self._scene_of)

    @property
    def _app(self) -> BaseApp[object]:
        return cast("BaseApp[object]", self.app)

    @property
    def _searching(self) -> bool:
        """Whether a search of our own needs the GIL."""
        return any(run.state in ("replaying", "running") for run in self._controls.own)

    def compose(self) -> ComposeResult:
        yield from (self._status, self._banner, self.grid, self._timeline, self._hints)

    def on_mount(self) -> None:
        self._show_banner()
        for misfit in self._misfits:
            self._app.notice(f"the panel {misfit!r} is not a subclass of edatui.Panel", "warning")
        self.call_after_refresh(self._begin)

    def _begin(self) -> None:
        for run in self._controls.own:
            if self._app.printout:
                run.follow_output(self._app.printout.descriptor)
            run.start()
        self._ticked, self._cpu = time.monotonic(), time.thread_time()
        self.set_interval(_TICK_SECONDS, self._tick)
        # Not a chain of single timers: Textual drops one that is late.
        self._reading = self.set_interval(2 * READING_SECONDS, self._read_trials, pause=True)

    def on_unmount(self) -> None:
        self.feed.close()

    def _scene_of(self, track: Track) -> Scene:
        cursor = self.playhead.cursor
        return Scene(track.frame_at(cursor), cursor, track, self.tracks, self.settings)

    def _tick(self) -> None:
        now = time.monotonic()
        if self._searching:
            spent = time.thread_time() - self._cpu
            if now < self._rested + min(spent / _PAINTING_SHARE, _LONGEST_REST_SECONDS):
                return
        self._rested, self._cpu = now, time.thread_time()
        self._read_news()
        self._advance(now - self._ticked)
        self._ticked = now
        if self.is_current and self._drawn != self._state():
            self.redraw()

    def _advance(self, seconds: float) -> None:
        self.playhead.advance(seconds)

    def _read_news(self) -> None:
        head = self.playhead
        waits_at_end = not head.live and head.cursor >= head.end
        if self.feed.refresh() and waits_at_end:
            head.seek(head.end)
        self._read_trials()
        self._printed = bool(self._app.printout and self._app.printout.trim())

    def _read_trials(self) -> None:
        self.feed.read_trials()
        # With no search of ours to slow, the rest need not wait for the next tick.
        hurry = self.feed.behind and not self._controls.own
        (self._reading.resume if hurry else self._reading.pause)()

    def _state(self) -> object:
        head = self.playhead
        return head.cursor, head.playing, head.following, self.feed.state(), self._printed

    def redraw(self) -> None:
        self._drawn = self._state()
        self._show_banner()
        for widget in (self.grid, self._status, self._timeline, self._hints):
            widget.redraw()

    def _show_banner(self) -> None:
        self._banner.show([self.feed.trouble, *(t.session.progress.error for t in self.tracks)])

    def _key_hints(self) -> list[tuple[str, str]]:
        playing = [("space", "pause" if self.playhead.playing else "play"), ("←→", "step")]
        hints = [(f"1-{len(self.grid.numbered)}", "panels" if self.grid.hides_some else "enlarge")]
        if self._controls.any:
            hints += [("p", "go on" if self._controls.paused else "hold search"), ("s", "stop")]
        hints += [("l", "output")] * (self._printed or any(t.has_output for t in self.tracks))
        hints += [("esc", "back")] * (self._closable or bool(self.grid.enlarged))
        hints = hints + playing if self.tracks[0].costly else playing + hints
        hints += [("home end", "seek"), ("+ -", "speed"), ("f", "figure"), ("t", "theme")]
        hints += [("^p", "commands")]
        return [*hints, ("?", "help"), ("q", "quit")]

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

    def action_page(self, steps: int) -> None:
        self._scroll_or_jump(lambda panel: steps * panel.page, steps / 10)

    def action_to_end(self, side: int) -> None:
        self._scroll_or_jump(lambda _: side * _ALL_LINES, side)

    def _scroll_or_jump(self, lines: Callable[[ListPanel], int], share: float) -> None:
        if (widget := self.grid.picked) and issubclass(widget.kind, ListPanel):
            widget.scroll_list(lines(cast("ListPanel", widget.panel)))
            self.redraw()
        else:
            self.action_jump(share)

    def action_move(self, steps: int) -> None:
        if widget := self.grid.takes_arrows:
            widget.scroll_list(steps)
            self.redraw()
        else:
            self.action_inspect(steps)

    def action_sort(self, reverse: bool = False) -> None:
        if table := self.grid.table:
            cast("Trials", table.panel).sort(reverse)
            self.settings.trial = None
        elif any(track.parts for track in self.tracks):
            self.settings.by_part = not self.settings.by_part
        else:
            self._app.notice("This problem declares no parts to sort by.")
        self.redraw()

    def action_details(self) -> None:
        if table := self.grid.table:
            scene = self._scene_of(table.track)
            if trial := cast("Trials", table.panel).selected(scene):
                self.app.push_screen(TrialSheet(scene, trial))
                return
        self._app.notice("No trial is selected.")

    def action_seek_best(self) -> None:
        self.playhead.seek(self._focused_track.session.progress.best_frame or self.playhead.end)
        self.redraw()

    def action_speed(self, steps: int) -> None:
        self.playhead.change_speed(steps)
        self.redraw()

    def action_switch(self, name: str) -> None:
        setattr(self.settings, name, not getattr(self.settings, name))
        self.redraw()

    def action_linkage_view(self) -> None:
        if reason := self.grid.next_view():
            self._app.notice(reason)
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
        self.grid.pick_next(steps)

    def action_back(self) -> None:
        settings = self.settings
        if self.grid.enlarged:
            self.grid.enlarge(None)
        elif settings.position is not None or settings.zoom or settings.trial is not None:
            settings.position, settings.zoom, settings.trial = None, 0, None
            self.set_focus(None)
        elif self._closable:
            self._leave(self.dismiss)
            return
        else:
            self.set_focus(None)
        self.redraw()

    def action_quit(self) -> None:
        self._leave(self.app.exit)

    def _leave(self, leave: Callable[[], object]) -> None:
        def answered(stop: bool | None) -> None:
            if stop:
                leave()

        if cost := self._controls.cost_of_leaving():
            self.app.push_screen(Question(cost), answered)
        else:
            leave()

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

    def action_figure(self) -> None:
        kinds, picked = self.grid.numbered, self.grid.picked

        def chosen(choice: tuple[int, Format] | None) -> None:
            if choice:
                kind = kinds[choice[0]]
                self._app.save_picture(lambda: figure_of(self.grid, kind), name_of(kind), choice[1])

        first = (picked or self.grid.shown[0]).number - 1
        self.app.push_screen(FigureChoice(list(map(name_of, kinds)), first), chosen)

    def action_pause_search(self) -> None:
        self._control(self._controls.switch_pause)

    def action_stop_search(self) -> None:
        self._control(self._controls.stop)

    def _control(self, act: Callable[[], None]) -> None:
        if not self._controls.any:
            self._app.notice("No search is running.")
        try:
            act()
        except InputError as error:
            self._app.notice(sentence(str(error)), "error")
        self._hints.redraw()

    def _output(self) -> str:
        track = self._focused_track
        with self.feed.noting_trouble():
            if track.has_output:
                return track.latest_output()
        return self._app.printed()

    def action_help(self) -> None:
        self.app.push_screen(Help(self.SECTIONS))

    def action_output(self) -> None:
        self.app.push_screen(Output(self._output))
