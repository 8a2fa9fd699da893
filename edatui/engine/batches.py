"""Evaluating announced strings ahead of the evaluator, which still takes them in order."""

import math
from collections import Counter, deque
from collections.abc import Callable

import numpy as np

from edatui.core.arrays import Array, Strings
from edatui.core.errors import ObjectiveError
from edatui.engine.calls import Answers
from edatui.engine.journal import Journal, Prepaid
from edatui.workers.pools import JobFailure, Workers

_POLL_SECONDS = 0.05

_Request = tuple[bytes, Strings]


class Batches:
    """Sends strings to workers; with none, hands a vectorised function each batch whole."""

    def __init__(
        self,
        call: Callable[[Strings], Answers],
        vectorized: bool,
        workers: Workers | None,
        journal: Journal | None,
        check_in: Callable[[], None],
    ) -> None:
        self._call, self._workers, self._journal = call, workers, journal
        self._vectorized = vectorized
        #: Called while waiting; it may raise to end the wait.
        self._check_in = check_in
        self._waiting: deque[_Request] = deque()
        self._coming: Counter[bytes] = Counter()
        self._failures: dict[bytes, str] = {}
        self._strings: dict[bytes, Strings] = {}
        self.ready = Prepaid()

    def expects(self, key: bytes) -> int:
        return self._coming[key] + self.ready.holds(key) + (key in self._failures)

    def request(self, key: bytes, string: Array) -> None:
        self._coming[key] += 1
        self._waiting.append((key, string.astype(np.int8)))

    def fetch(self, key: bytes) -> float:
        """The value of a requested string, once it is there."""
        while not self.ready.holds(key):
            if key in self._failures:
                raise ObjectiveError(self._failures[key])
            self._check_in()
            self._advance()
        if self.ready.holds(key) == 1:
            del self._strings[key]
        return self.ready.take(key)

    def _advance(self) -> None:
        workers = self._workers
        if workers is None:
            chunk = self._next_chunk(len(self._waiting))
            self._receive(chunk, self._call(np.array([string for _, string in chunk])))
            return
        while self._waiting and (workers.idle or not self._vectorized) and not self._failures:
            chunk = self._next_chunk(self._chunk_size(workers))
            workers.submit(chunk, np.array([string for _, string in chunk]))
        self._collect(workers, _POLL_SECONDS)

    def _chunk_size(self, workers: Workers) -> int:
        if not self._vectorized:
            return 1
        return math.ceil(len(self._waiting) / (workers.size - workers.busy))

    def _next_chunk(self, size: int) -> list[_Request]:
        return [self._waiting.popleft() for _ in range(size)]

    def _collect(self, workers: Workers, wait: float) -> None:
        for chunk, outcome in workers.collect(wait):
            if outcome is JobFailure.TIMED_OUT:
                self._receive(chunk, Answers([math.nan] * len(chunk), math.inf))
            elif outcome is JobFailure.DIED:
                self._receive(chunk, Answers([], math.inf, outcome.value))
            else:
                self._receive(chunk, outcome)

    def _receive(self, chunk: list[_Request], answers: Answers) -> None:
        if answers.failure is None:
            # A worker sends back early what turned out slow, and leaves the rest.
            self._waiting.extendleft(reversed(chunk[len(answers.values) :]))
            chunk = chunk[: len(answers.values)]
        for (key, string), value in zip(chunk, answers.values, strict=False):
            self.ready.add(key, value)
            self._strings[key] = string
            if self._journal:
                self._journal.add(string, value, answers.seconds_each)
        for key, _ in chunk[len(answers.values) :]:
            self._failures[key] = answers.failure or ""
        for key, _ in chunk:
            self._coming[key] -= 1
            if not self._coming[key]:
                del self._coming[key]

    @property
    def retried_calls(self) -> int:
        return self._workers.retries if self._workers else 0

    def wind_down(self, patient: Callable[[], bool]) -> None:
        """Take in what the workers have finished, waiting for the rest while `patient()`."""
        if workers := self._workers:
            with workers:
                workers.drop_waiting()
                self._collect(workers, 0)
                while workers.busy and patient():
                    self._collect(workers, _POLL_SECONDS)

    def unclaimed(self) -> list[tuple[Strings, float]]:
        """The strings that were evaluated but never asked for, with their values."""
        return [(string, self.ready.peek(key)) for key, string in self._strings.items()]
