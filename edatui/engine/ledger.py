"""A run's totals and best strings: this stretch's, together with those that it inherited."""

from collections.abc import Iterable

from edatui.core.arrays import Strings
from edatui.core.door import Status
from edatui.engine.clock import Clock
from edatui.engine.referee import Referee
from edatui.engine.resume import Inheritance
from edatui.engine.standings import leader_of, merged, standing_of
from edatui.evaluator.evaluator import Evaluator
from edatui.evaluator.top_strings import SEATS, Leader
from edatui.session.records import Progress, Standing, State


class Ledger:
    """Any thread may read it."""

    def __init__(self, evaluator: Evaluator, clock: Clock, past: Inheritance) -> None:
        self.evaluator, self._clock, self._past = evaluator, clock, past
        self._sign = float(evaluator.door["sign"])
        champion = past.leaders[0] if past.leaders and past.leaders[0].feasible else None
        self.referee = Referee(evaluator, champion if past.progress.noisy else None, past.samples)
        #: Best strings that this stretch's evaluator may not have seen.
        self._others = [] if self.referee.champion else past.leaders
        #: Calls that gave the search nothing: checks, retries and failures.
        self.lost_calls = past.progress.lost_calls + past.checks
        self._unclaimed = 0

    @property
    def noisy(self) -> bool:
        return bool(self.evaluator.door["noisy"]) or self._past.progress.noisy

    @property
    def evaluations(self) -> int:
        """Calls paid for earlier count, whether or not the search has asked for them again."""
        count = self.evaluator.evaluations
        if self.evaluator.door["status"] != Status.TARGET:
            count += self._past.journal.count
        return max(count, self._past.progress.evaluations)

    @property
    def seconds(self) -> float:
        return self._past.progress.seconds + self._clock.seconds

    @property
    def stretch_seconds(self) -> float:
        """Since this run began or was resumed: what a time limit counts."""
        return self._clock.seconds

    def best_mark(self) -> tuple[int, object]:
        """Changes whenever the best string does."""
        if champion := self.referee.champion:
            return champion.found_at, None
        leaders = self.evaluator.leaders.record
        return leaders["best_at"], leaders["best"]

    def holds_best(self) -> bool:
        """Whether this stretch has found a string as good as those it inherited."""
        if self.referee.champion or not self._others:
            return True
        own = self.evaluator.leaders.ranked(1)
        return bool(own) and own[0].score >= self._others[0].score

    def leaders(self, count: int = SEATS) -> list[Leader]:
        if champion := self.referee.champion:
            return [champion]
        own = self.evaluator.leaders.ranked(count)
        return merged(own, self._others)[:count] if self._others else own

    def take_unclaimed(self, calls: Iterable[tuple[Strings, float]], count: int) -> None:
        """Take in what workers evaluated that the search never asked for."""
        self._unclaimed = count
        # Past the target they are left out, so that the result does not depend on workers.
        if self.evaluator.status != Status.TARGET:
            late = [leader_of(x, value, self.evaluations, self._sign) for x, value in calls]
            self._others = merged(self._others, late)

    def standing(self) -> Standing:
        samples = self.referee.samples if self.referee.champion else 1
        return standing_of(self.leaders(), int(self.evaluator.door["n"]), samples)

    def progress(self, state: State) -> Progress:
        paid = self.evaluator.evaluations + self._past.journal.count + self._unclaimed
        evaluations = self.evaluations
        return Progress(
            state=state,
            evaluations=evaluations,
            seconds=self.seconds,
            extra_calls=self.lost_calls
            + (max(paid - evaluations, 0) if state == "finished" else 0),
            lost_calls=self.lost_calls,
            failed_evaluations=max(
                int(self.evaluator.door["valueless"]), self._past.progress.failed_evaluations
            ),
            noisy=self.noisy,
        )
