"""The one cursor of all panels, and the pace at which it moves."""

import numpy as np

from edatui.core.arrays import Ints
from edatui.ui.track import Track

SPEEDS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
#: At speed 1 a recording shows this many frames a second, but takes no longer than this to play.
_FRAMES_A_SECOND, _LONGEST_SECONDS = 3.0, 10.0
#: A cheap run that has gone on for this long is followed; a shorter one is played from its start.
_BLINK_SECONDS = 1.5


class Playhead:
    """It counts evaluations, not frames: a live run replaces its last frames as it goes."""

    def __init__(self, tracks: list[Track]) -> None:
        self._tracks = tracks
        self._at = 0.0
        self._untouched = True
        self.playing = True
        #: Whether it keeps to the end of a run that is growing.
        self.following = False
        self.speed = 1.0

    @property
    def counts(self) -> Ints:
        """Where there are frames."""
        return np.unique(np.concatenate([track.counts for track in self._tracks]))

    @property
    def start(self) -> int:
        return min((int(t.counts[0]) for t in self._tracks if len(t.counts)), default=self.end)

    @property
    def end(self) -> int:
        return max(track.end for track in self._tracks)

    @property
    def span(self) -> int:
        """What the timeline stands for: the budget of a costly run that is going, or else all."""
        budgets = (t.header.budget or 0 for t in self._tracks if t.session.live and t.costly)
        return max(self.end, *budgets, 0)

    @property
    def live(self) -> bool:
        return any(track.session.live for track in self._tracks)

    @property
    def cursor(self) -> int:
        return self.end if self.following else min(max(int(self._at), self.start), self.end)

    def advance(self, seconds: float) -> None:
        compiling = any(track.session.progress.state == "compiling" for track in self._tracks)
        if not self.playing or compiling:
            return
        duration = min(max(len(self.counts), 1) / _FRAMES_A_SECOND, _LONGEST_SECONDS)
        self._at = min(self._at + self.speed * self.end * seconds / duration, self.end)
        arrived = self.following or self._at >= self.end
        if not self.live:
            if arrived:
                self.seek(self.end)
        elif arrived or self._untouched:
            self.following = self.following or self._worth_following

    @property
    def _worth_following(self) -> bool:
        live = (track for track in self._tracks if track.session.live)
        return any(t.costly or t.session.progress.seconds > _BLINK_SECONDS for t in live)

    def seek(self, evaluations: int) -> None:
        """Go there and hold; at the end of a live run, follow it."""
        self._at, self._untouched = min(max(evaluations, self.start), self.end), False
        self.playing = self.following = self.live and evaluations >= self.end

    def step(self, frames: int) -> None:
        counts = self.counts
        index = max(int(np.searchsorted(counts, self.cursor, side="right")) - 1 + frames, 0)
        self.seek(int(counts[index]) if index < len(counts) else self.end)

    def toggle(self) -> None:
        finished = not self.live and self.cursor >= self.end
        self._at = self.start if finished and not self.playing else self.cursor
        self.playing, self.following, self._untouched = not self.playing, False, False

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]
