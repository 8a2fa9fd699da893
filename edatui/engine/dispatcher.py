"""Giving each free worker its next trial at once, and taking results as they arrive."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edatui.core.arrays import Array, Strings
from edatui.core.door import Status
from edatui.core.trials import Trials
from edatui.engine.batch_caller import BatchCaller, Request
from edatui.evaluator.evaluator import Evaluator, Unanswered
from edatui.evaluator.scoring import CALL, TWIN


@dataclass(eq=False)
class _Pending:
    #: One row each, as the evaluator takes them.
    strings: Strings
    claims: Array
    request: Request


class Dispatcher:
    """Results are taken one at a time, in the order of their rows, so that the run replays."""

    def __init__(self, evaluator: Evaluator, caller: BatchCaller, trials: Trials) -> None:
        self._evaluator, self._caller, self._trials = evaluator, caller, trials
        self._pending: list[_Pending] = []

    @property
    def width(self) -> int:
        return self._caller.width

    def step(self, propose: Callable[[int], Strings] | None) -> bool:
        """Fill the free workers, and take one result. False if none was proposed or pending."""
        try:
            proposed = propose is not None and self._fill(propose)
            if not self._pending:
                return proposed
            # A cluster may grow while all its workers are busy.
            width = self.width
            while not (finished := [one for one in self._pending if one.request.result]):
                self._caller.wait()
                if propose and self.width > width:
                    return True
            self._take(min(finished, key=lambda one: one.request.order))
        except Unanswered:
            pass
        return True

    def _fill(self, propose: Callable[[int], Strings]) -> bool:
        evaluator, proposed = self._evaluator, False
        # One at a time, so that no worker waits for the proposals of the others.
        while len(self._pending) < self.width and evaluator.room > 0:
            if evaluator.status != Status.RUNNING or not len(wanted := propose(1)):
                break
            proposed, (strings, claims) = True, evaluator.claim(wanted)
            if not len(claims) or claims["need"][0] != CALL:
                # It costs no call, so the algorithm should hear of it before it goes on.
                if len(claims) and claims["need"][0] != TWIN:
                    evaluator.settle(strings, claims)
                break
            self._pending.append(_Pending(strings, claims, self._caller.submit(strings)[0]))
            self._show_pending()
        return proposed

    def _take(self, finished: _Pending) -> None:
        self._pending.remove(finished)
        self._show_pending()
        self._caller.answer_next_with(finished.request)
        self._evaluator.settle(finished.strings, finished.claims)
        self._evaluator.review_if_due()

    def _show_pending(self) -> None:
        rows = [one.strings for one in self._pending]
        self._trials.pending = np.concatenate([self._trials.pending[:0], *rows])
