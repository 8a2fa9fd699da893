"""Takes an algorithm through its steps, until one of the run's limits."""

import math
import time
from collections.abc import Callable

from edatui.core.door import Status
from edatui.core.search import Search, SearchOver
from edatui.engine import referee
from edatui.engine.camera import Camera
from edatui.engine.custom import Custom
from edatui.engine.ledger import Ledger
from edatui.engine.pace import Pace
from edatui.engine.plan import Plan
from edatui.engine.resume import Inheritance
from edatui.evaluator.evaluator import NO_BUDGET

#: Steps in a row that ask for no string at all, after which an algorithm counts as converged.
_MOST_IDLE_STEPS = 100_000
#: A value meets the target within this fraction of it, but never by more than the amount.
_TOLERANCE, _LARGEST_TOLERANCE = 1e-9, 1e-3


class Driver:
    def __init__(
        self, plan: Plan, search: Search, ledger: Ledger, camera: Camera, pace: Pace
    ) -> None:
        self._plan, self._search, self._ledger = plan, search, ledger
        self._camera, self._pace = camera, pace
        self._evaluator, self._door = ledger.evaluator, ledger.evaluator.door

    def set_limits(self, past: Inheritance) -> None:
        plan, door = self._plan, self._door
        budget = plan.budget or NO_BUDGET
        # Each call that the journal answers gives one back.
        door["budget"] = budget - past.journal.count
        spare = max(budget - len(plan.initial) - 1, 0)
        door["reserve"] = min(referee.reserve_for(budget), spare)
        door["noisy"] = plan.noisy
        if plan.target is not None:
            tolerance = min(_TOLERANCE * abs(plan.target), _LARGEST_TOLERANCE)
            door["target"] = plan.objective.sign * plan.target - tolerance
        if max(past.journal.count, past.progress.evaluations) >= budget:
            self._evaluator.end(Status.BUDGET)

    def check_time(self) -> float:
        """From another thread: end the run if its time is up, and give the seconds left."""
        if self._plan.options.time is None:
            return math.inf
        share = 1 - referee.SHARE if self._door["noisy"] and self._door["reserve"] else 1
        left = self._plan.options.time * share - self._ledger.stretch_seconds
        if left <= 0:
            self._evaluator.end(Status.TIME)
        return left

    def drive(self, interrupted: Callable[[], bool]) -> None:
        plan, search, door = self._plan, self._search, self._door
        if search.stopped:
            return
        # A compiled problem declares its noise; a user's own kernel may not have.
        unvouched = door["costly"] or isinstance(plan.problem, Custom)
        affordable = plan.budget != len(plan.initial)
        door["check_noise"] = unvouched and affordable and not door["noisy"]
        if len(plan.initial):
            search.evaluate(plan.initial)
        if not search.stopped:
            self._take_steps()
        self._evaluator.end(Status.CONVERGED)
        if door["noisy"] and not interrupted():
            self._last_review()

    def _take_steps(self) -> None:
        door, pace, camera = self._door, self._pace, self._camera
        last_count, idle_steps = -1, 0
        try:
            for step in self._plan.algorithm.steps(self._search):
                stopped = bool(door["status"])
                camera.see(step, final=stopped)
                if stopped:
                    return
                if door["noisy"]:
                    self._review()
                if time.perf_counter() > pace.due:
                    pace.breathe()
                count = door["evaluations"] + door["idle"]
                last_count, idle_steps = count, idle_steps + 1 if count == last_count else 0
                if idle_steps > _MOST_IDLE_STEPS:
                    break
        except SearchOver:
            pass
        camera.see_end()

    def _review(self) -> None:
        judge = self._ledger.referee
        judge.review_if_due()
        if judge.champion and judge.champion.score >= self._door["target"]:
            self._evaluator.end(Status.TARGET)

    def _last_review(self) -> None:
        """Spend what was held back on choosing the best string and measuring it."""
        door, status = self._door, self._evaluator.status
        if status not in (Status.BUDGET, Status.TIME, Status.CONVERGED):
            return
        draws = min(int(door["reserve"]), max(self._evaluator.evaluations // 4, 4))
        door["reserve"] = 0
        while (left := int(door["budget"] - door["evaluations"])) > 0:
            before, door["status"] = door["evaluations"], Status.RUNNING
            self._ledger.referee.review(left if status == Status.BUDGET else min(left, draws))
            # Draws that a journal answered cost nothing, and leave some of the budget.
            if status != Status.BUDGET or door["status"] or door["evaluations"] == before:
                break
        self._evaluator.end(status)
