"""Pausing and stopping the searches on the screen: our own directly, and others' by request."""

from collections.abc import Sequence

from edatui.core.text import counted
from edatui.engine.run import Run
from edatui.session import requests
from edatui.session.reader import Session
from edatui.ui.track import Track


class Controls:
    def __init__(self, tracks: list[Track], runs: Sequence[Run]) -> None:
        self._tracks, self._runs = tracks, runs

    @property
    def own(self) -> list[Run]:
        """The searches of this process that have not ended."""
        return [run for run in self._runs if run.result is None]

    @property
    def others(self) -> list[Session]:
        """The sessions that other processes are writing."""
        ours = [run.session for run in self.own]
        sessions = (track.session for track in self._tracks)
        return [one for one in sessions if one.progress.author and one.live and one not in ours]

    @property
    def any(self) -> bool:
        return bool(self.own or self.others)

    @property
    def paused(self) -> bool:
        others = (session.progress.state == "paused" for session in self.others)
        return any(run.paused for run in self.own) or any(others)

    def switch_pause(self) -> None:
        """Raises InputError if another process's run cannot be asked."""
        wanted = not self.paused
        for run in self.own:
            run.paused = wanted
        for session in self.others:
            requests.send(session.store, "pause" if wanted else "go on")

    def stop(self) -> None:
        """Raises InputError if another process's run cannot be asked."""
        for run in self.own:
            run.stop_soon()
        for session in self.others:
            requests.send(session.store, "stop")

    def cost_of_leaving(self) -> str:
        """What leaving the player would do to a costly search of ours; empty if there is none."""
        ours = [run.session for run in self.own]
        for track in self._tracks:
            if track.session in ours and track.costly:
                progress, path = track.session.progress, track.session.path
                made = counted(progress.evaluations, "evaluation")
                kept = (
                    f"{path.name} keeps its {made}, and it can be resumed from there."
                    if path
                    else f"It has no session file, so it cannot be resumed after its {made}."
                )
                running = len(track.trials.unfinished)
                return kept + f" {counted(running, 'running trial')} will be lost." * bool(running)
        return ""
