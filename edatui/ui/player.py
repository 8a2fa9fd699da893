"""The player: one screen for a live run, a recording, and several of them compared."""

import time
from collections.abc import Callable
from typing import ClassVar, cast

from textual.binding import BindingType

from edatui.core.errors import InputError
from edatui.ui.bars import Timeline
from edatui.ui.figures import sentence
from edatui.ui.keys import PLAYER_KEYS, SECTIONS, PlayerCommands
from edatui.ui.panel import ListPanel
from edatui.ui.panel_figure import figure_of, name_of
from edatui.ui.panel_widget import PanelWidget
from edatui.ui.panels.trials import Trials
from edatui.ui.picture_file import Format
from edatui.ui.playback import Playback
from edatui.ui.sheets import FigureChoice, Help, Output, Question, TrialSheet
from edatui.ui.track import Track

#: More lines than any list has.
_ALL_LINES = 2**40


class Player(Playback):
    """Push it from a `BaseApp`. With `closable`, Escape dismisses it.

    Given the `runs` that write the sessions, it starts them.
    """

    BINDINGS: ClassVar[list[BindingType]] = [*PLAYER_KEYS]
    COMMANDS: ClassVar = {PlayerCommands}
    #: The keys that the help and the command palette list.
    SECTIONS: ClassVar = SECTIONS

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
