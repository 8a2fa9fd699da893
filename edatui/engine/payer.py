"""The Python side of the evaluator: each call of an objective that kernels cannot make directly."""

import ctypes
import math
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from time import perf_counter
from types import FrameType
from typing import Any, TypeVar

import numpy as np

from edatui.core.arrays import Array, Strings
from edatui.core.door import Status
from edatui.core.errors import EdatuiWarning
from edatui.engine.batches import Batches
from edatui.engine.calls import as_value
from edatui.engine.journal import Journal, Prepaid, key_of
from edatui.engine.pace import Pace
from edatui.engine.plan import Plan
from edatui.evaluator.evaluator import Evaluator, mark_unseen
from edatui.evaluator.function_handle import PythonHandle, callback
from edatui.workers.pools import start_workers

T = TypeVar("T")


class Payer:
    """Answers from the earlier journal if it can, then from workers, then by calling."""

    def __init__(
        self,
        plan: Plan,
        evaluator: Evaluator,
        pace: Pace,
        journal: Journal | None,
        earlier: Prepaid,
    ) -> None:
        self._plan, self._evaluator, self._pace = plan, evaluator, pace
        self._journal, self._earlier = journal, earlier
        self._call, self._constraint = plan.calls()
        self._direct = not (self._call.arguments or self._call.narrow)
        self._violations: dict[bytes, float] = {}
        self._singles_left = 3 * plan.objective.n + 20
        self.batches: Batches | None = None
        #: Whether the user's code is running, so that an interrupt may be raised into it.
        self.calling = False
        #: Set once a signal has come: it may have reached the user's code, and spoilt its answer.
        self.signalled = False
        #: What failed ("objective" or "constraint") and how.
        self.failure: tuple[str, BaseException] | None = None
        n = plan.objective.n
        self._handle, self._constraint_handle = (
            PythonHandle(n, self._answer),
            PythonHandle(n, self._judge),
        )
        evaluator.connect(self._handle, self._constraint_handle if self._constraint else None)

    def start_batches(self) -> None:
        options, workers = self._plan.options, None
        if self._plan.uses_workers:
            workers = start_workers(self._call, options.workers, options.scheduler, options.timeout)
        if workers or self._call.vectorized:
            self.batches = Batches(
                partial(self._guarded, self._call),
                self._call.vectorized,
                workers,
                self._journal,
                self._check_in,
            )
            self._prefetcher, self._evaluator.door["prefetch"] = callback(self._prefetch)
        if self._plan.algorithm.sequential:
            self.warn_if_sequential()

    def is_bookkeeping(self, frame: FrameType | None) -> bool:
        """Whether `frame` is in one of our callbacks, where an exception would lose a value."""
        while frame and frame.f_code not in _CALLBACKS:
            frame = frame.f_back
        return frame is not None and not self.calling

    def _answer(self) -> float:
        string = self._handle.string
        try:
            if self._earlier.count and self._earlier.holds(key := key_of(string)):
                # The budget was lowered by the calls paid for earlier.
                self._evaluator.door["budget"] += 1
                return self._earlier.take(key)
            started = perf_counter()
            if started > self._pace.due:
                self._check_in()
                started = perf_counter()
            if self.batches:
                return self._fetch(self.batches, string)
            self.calling = True
            value = self._call.function(string.copy()) if self._direct else self._call.one(string)
            self.calling = False
            if self.signalled:
                raise KeyboardInterrupt
            if type(value) is not float:
                value = as_value(value)
            if self._journal:
                self._journal.add(string, value, perf_counter() - started)
            return value
        except BaseException as error:
            return self._give_up(self._handle, "objective", error)

    def _judge(self) -> float:
        string = self._constraint_handle.string
        try:
            if self._violations and (key := key_of(string)) in self._violations:
                return self._violations.pop(key)
            return self._violation(string)
        except BaseException as error:
            return self._give_up(self._constraint_handle, "constraint", error)

    def _violation(self, string: Array) -> float:
        if self._constraint is None:
            return 0.0
        return self._guarded(self._constraint.one, string)

    def _guarded(self, call: Callable[[Any], T], argument: Array) -> T:
        """Call the user's code, letting an interrupt into it."""
        self.calling = True
        try:
            answer = call(argument)
        finally:
            self.calling = False
        if self.signalled:
            raise KeyboardInterrupt
        return answer

    def _give_up(self, handle: PythonHandle, what: str, error: BaseException) -> float:
        self.calling = False
        handle.leave_unanswered()
        if isinstance(error, KeyboardInterrupt):
            self._evaluator.end(Status.INTERRUPTED)
        elif self._evaluator.status != Status.INTERRUPTED:
            self.failure = what, error
        return math.nan

    def _check_in(self) -> None:
        if perf_counter() > self._pace.due:
            self._pace.breathe()
        if self._evaluator.status == Status.INTERRUPTED:
            raise KeyboardInterrupt

    def _fetch(self, batches: Batches, string: Array) -> float:
        key = key_of(string)
        if not batches.expects(key):
            batches.request(key, string)
            self._singles_left -= 1
            if self._singles_left == 0:
                self.warn_if_sequential()
        return batches.fetch(key)

    def warn_if_sequential(self) -> None:
        """Say once, unless a batch has been seen, that the workers have nothing to share."""
        options = self._plan.options
        if self._singles_left >= 0 and (options.workers > 1 or options.scheduler):
            self._singles_left = -1
            message = (
                f"{self._plan.algorithm.spec()} has asked for one string at a time, which more "
                "workers cannot speed up; EDAs such as ecga and umda always ask for batches"
            )
            warnings.warn(message, EdatuiWarning, stacklevel=2)

    def _prefetch(self) -> float:
        door, n = self._evaluator.door, self._plan.objective.n
        rows = int(door["batch_size"])
        memory = (ctypes.c_int8 * (rows * n)).from_address(int(door["batch"]))
        if rows > 1:
            self._singles_left = -1
        try:
            if self.batches:
                self._request(self.batches, np.ctypeslib.as_array(memory).reshape(rows, n))
        except KeyboardInterrupt:
            self._evaluator.end(Status.INTERRUPTED)
        except BaseException:
            # A failing constraint fails again, and is reported, when its string's turn comes.
            pass
        return 0.0

    def _request(self, batches: Batches, strings: Strings) -> None:
        """Request just the calls that the evaluator will make for these rows."""
        door, unseen = self._evaluator.door, np.empty(len(strings), np.bool_)
        mark_unseen(door, strings, unseen)
        room = int(door["budget"] - door["evaluations"] - door["noisy"] * door["reserve"])
        costly, noisy = bool(door["costly"]), bool(door["noisy"])
        asked: Counter[bytes] = Counter()
        for string in strings[unseen]:
            if room <= 0:
                break
            asked[key := key_of(string)] += 1
            if costly and not noisy and asked[key] > 1:
                continue
            if self._constraint:
                violation = self._violations[key] = self._violation(string)
                if not violation <= 0:
                    room -= not costly
                    continue
            if asked[key] > self._earlier.holds(key):
                batches.request(key, string)
                room -= 1


_CALLBACKS = {Payer._answer.__code__, Payer._judge.__code__, Payer._prefetch.__code__}
