"""A run's counts and best strings: this stretch's, together with those of the session's past."""

import math

from edatui.core.door import Status
from edatui.engine.clock import Clock
from edatui.engine.estimate import Estimate
from edatui.engine.noise_resampler import NoiseResampler
from edatui.engine.resume import ResumeState
from edatui.engine.standings import merged, standing_of
from edatui.evaluator.evaluator import Evaluator
from edatui.evaluator.top_strings import SLOTS, Scored
from edatui.session.records import Progress, Standing, State

#: More time left than this, as under a huge budget, is not worth saying.
_MOST_SECONDS_LEFT = 1e8


class RunTotals:
    """Any thread may read it."""

    def __init__(
        self, evaluator: Evaluator, resampler: NoiseResampler, clock: Clock, past: ResumeState
    ) -> None:
        self.evaluator, self._resampler, self._clock = evaluator, resampler, clock
        self.past, self.table = past, past.table
        #: Where the search began from the table, and the count up to which it repeats itself.
        self.start, self.replay_until = past.start, past.replay_until
        #: Calls that made no trial: the checks on resuming, and those lost with a worker.
        self.lost_calls = past.progress.lost_calls + past.checks
        #: Calls that workers finished and the search never took.
        self._late: list[Scored] = []
        self._searched: int | None = None
        self._replay_seconds = 0.0
        #: The count of new evaluations when it was last seen to change, and the time then.
        self._paced = 0, 0.0

    @property
    def noisy(self) -> bool:
        return self.evaluator.noisy or self.past.progress.noisy

    @property
    def replaying(self) -> bool:
        return self.evaluator.evaluations < self.replay_until and not self.evaluator.door["status"]

    @property
    def counted(self) -> int:
        """The evaluations up to where the search is now, which in a replay is not the end."""
        return self.evaluator.evaluations + self.past.final_draws + len(self._late)

    @property
    def evaluations(self) -> int:
        return max(self.counted, self.past.progress.evaluations)

    @property
    def new_evaluations(self) -> int:
        return self.evaluator.evaluations - max(self.replay_until, self.start.evaluations)

    @property
    def seconds(self) -> float:
        return self.past.progress.seconds + self.stretch_seconds

    @property
    def stretch_seconds(self) -> float:
        """Since this run began, or came to the end of its replay: what a time limit counts."""
        return 0.0 if self.replaying else self._clock.seconds - self._replay_seconds

    def seconds_left(self, budget: int | None, limit: float | None) -> float | None:
        """Until the nearer limit, if that can be told. It counts down between evaluations."""
        new, seconds = self.new_evaluations, self.stretch_seconds
        if new != self._paced[0]:
            self._paced = new, seconds
        left = limit - seconds if limit else math.inf
        if budget and new > 0:
            then = self._paced[1]
            each = then / new
            # An evaluation that is overdue brings the end no nearer.
            left = min(left, (budget - self.evaluations) * each - min(seconds - then, each))
        return max(left, 0.0) if left < _MOST_SECONDS_LEFT else None

    def discount_replay(self) -> None:
        self._replay_seconds = self._clock.seconds

    def begin_again(self) -> None:
        """The search cannot repeat itself, so it is to begin from all the trials."""
        self.start, self.replay_until = self.past.start_from_all(self.noisy), 0
        self.discount_replay()

    def end_search(self, evaluations: int | None) -> None:
        """Calls from this count on, or else from now on, measure the result again."""
        self._searched = self.evaluator.evaluations if evaluations is None else evaluations

    def take_late(self, calls: list[Scored]) -> None:
        # Past the target they are left out, so that the result does not depend on workers.
        if self.evaluator.status != Status.TARGET:
            self._late = calls

    def _mean(self) -> tuple[Scored, Estimate] | None:
        """Under noise, the best string by its mean. A replay's are older than the session's."""
        is_new = self.new_evaluations > 0 or self.past.mean is None
        return (self._resampler.held if is_new else None) or self.past.mean

    @property
    def has_mean(self) -> bool:
        return self._mean() is not None

    def best_mark(self) -> tuple[int, object]:
        """Changes whenever this stretch's best string does."""
        if best := self._resampler.best:
            return best.found_at, None
        top = self.evaluator.top.record
        return top["best_at"], top["best"]

    def holds_best(self) -> bool:
        """Whether this stretch has found a string as good as the session's."""
        if self._resampler.held or not self.past.best:
            return True
        own = self.evaluator.top.ranked(1)
        return bool(own) and own[0].score >= self.past.best[0].score

    def best(self, count: int = SLOTS) -> list[Scored]:
        if mean := self._mean():
            return [mean[0]]
        own = self.evaluator.top.ranked(count)
        # Once the values are known to be noisy, the session's single draws say nothing.
        earlier = [] if self.evaluator.noisy and self.new_evaluations > 0 else self.past.best
        return merged(earlier, own, self._late)[:count] if earlier or self._late else own

    def standing(self) -> Standing:
        mean = self._mean()
        return standing_of([mean[0]] if mean else self.best(), self.table.n, mean and mean[1])

    def progress(self, state: State) -> Progress:
        evaluations, own, past = self.evaluations, self.evaluator.evaluations, self.past
        searched = own if self._searched is None else self._searched
        unused = max(self.table.calls - evaluations, 0) if state == "finished" else 0
        return Progress(
            state=state,
            evaluations=evaluations,
            searched=max(searched, self.replay_until, self.start.evaluations),
            final_draws=past.final_draws + (own - searched if self.evaluator.noisy else 0),
            rows=len(self.table),
            start=self.start,
            seconds=self.seconds,
            extra_calls=self.lost_calls + unused,
            lost_calls=self.lost_calls,
            failed_evaluations=max(
                int(self.evaluator.door["valueless"]) + sum(not one.feasible for one in self._late),
                past.progress.failed_evaluations,
            ),
            noisy=self.noisy,
        )
