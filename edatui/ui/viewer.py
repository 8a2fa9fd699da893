"""The app that is one player and nothing else."""

from textual.screen import Screen

from edatui.ui.app import BaseApp
from edatui.ui.player import Player

_CHECK_SECONDS = 1.0


class Viewer(BaseApp[None]):
    def __init__(self, player: Player, theme: str | None = None) -> None:
        super().__init__(theme)
        self.player = player
        #: Whether it ended because a session's file was replaced by a new one.
        self.outdated = False

    def on_mount(self) -> None:
        self.set_interval(_CHECK_SECONDS, self._check_files)

    def _check_files(self) -> None:
        if any(track.session.replaced for track in self.player.tracks):
            self.outdated = True
            self.exit()

    def get_default_screen(self) -> Screen[None]:
        return self.player

    def interrupted(self, number: int) -> None:
        for run in self.player.runs:
            run.interrupt(number)
        super().interrupted(number)
