"""The evaluator: counts each evaluation, holds the budget and keeps the best strings."""

import math

import numpy as np

from edatui.core.arrays import Bools, Ints, Record, Strings
from edatui.core.door import (
    DOOR,
    FEASIBLE_FLOOR,
    INFEASIBLE,
    UNEVALUATED,
    VALUELESS,
    Status,
    new_record,
    stopped,
)
from edatui.evaluator.cache import CAPACITY, MEMORY, Memory, digest, find, remember
from edatui.evaluator.function_handle import FUNCTION_HANDLE, FunctionHandle, read
from edatui.evaluator.top_strings import LEADERS, Leaders, admit, log_improvement
from edatui.jit.kernel import compiled, inline_kernel
from edatui.jit.native import address_of, array_at, copy_bytes, entry_address, record_at

#: Two values this close, relative to their size, differ only by rounding (float32's included).
ROUNDING = 1e-6
#: Unpaid strings in a row, beyond twice the evaluations so far, that mean convergence.
PATIENCE = 100_000
NO_BUDGET = 2**62


@inline_kernel
def score_of(value: float, sign: float) -> float:
    """A feasible string's score. The worse infinity says "no value", as NaN does."""
    score = sign * value
    if score > -np.inf:
        return min(max(score, FEASIBLE_FLOOR), -FEASIBLE_FLOOR)
    return VALUELESS


@inline_kernel
def score_of_violation(violation: float) -> float:
    return INFEASIBLE * (1 + math.log1p(violation) / 1024)


@inline_kernel
def _is_valid(door: Record, string: int) -> bool:
    symbols = array_at(string, door.n, np.uint8)
    alphabet = array_at(door.alphabet, door.n, np.uint8)
    wrong = False
    for i in range(door.n):
        wrong |= symbols[i] >= alphabet[i]
    return not wrong


@inline_kernel
def _end(door: Record, status: int) -> None:
    if not stopped(door):
        door.status = status


@inline_kernel
def _fail(door: Record, string: int, status: int) -> float:
    copy_bytes(door.culprit, string, door.n)
    _end(door, status)
    return UNEVALUATED


@inline_kernel
def _spent(door: Record) -> bool:
    return bool(door.evaluations >= door.budget - door.noisy * door.reserve)


@inline_kernel
def _sample(door: Record, score: float) -> None:
    """Add to this step's mean and spread, measured from its first score to keep their digits."""
    if score >= FEASIBLE_FLOOR:
        if door.samples == 0:
            door.first_sample, door.sample_sum, door.sample_squares = score, 0.0, 0.0
        door.samples += 1
        door.sample_sum += score - door.first_sample
        door.sample_squares += (score - door.first_sample) ** 2


@inline_kernel
def _idle(door: Record) -> None:
    door.idle += 1
    if door.idle > PATIENCE + 2 * door.evaluations:
        _end(door, Status.CONVERGED.value)


@inline_kernel
def _pay(door: Record, string: int) -> tuple[float, bool]:
    """Call the objective; again to check for noise, or before a rounded value is reported."""
    handle, leaders = record_at(door.objective, FUNCTION_HANDLE), record_at(door.leaders, LEADERS)
    value, raised = read(handle, string)
    if (
        not raised
        and handle.changes >= 0
        and not handle.exact
        and door.sign * value > leaders.floor
    ):
        handle.streak = 0
        value, raised = read(handle, string)
    door.evaluations += not raised
    if not raised and door.check_noise and np.isfinite(value) and not _spent(door):
        again, failed = read(handle, string)
        if failed:
            _fail(door, string, Status.RAISED.value)
        else:
            door.evaluations += 1
            # A timeout says nothing of noise, and leaves the check to the next string.
            door.check_noise = np.isnan(again)
            door.valueless += door.check_noise
            door.noisy = abs(again - value) > ROUNDING * abs(value)
    return value, raised


@inline_kernel
def _rank(door: Record, string: int, score: float, value: float, found_at: int) -> None:
    leaders = record_at(door.leaders, LEADERS)
    if score > leaders.floor and admit(leaders, string, score, value, found_at):
        door.idle = 0
        # A lucky draw is no improvement: under noise, the engine judges by means.
        if score >= FEASIBLE_FLOOR and not door.noisy:
            log_improvement(leaders, value, found_at)
            if score >= door.target:
                door.status = Status.TARGET.value


@inline_kernel
def _score_anew(door: Record, string: int) -> float:
    violation = 0.0
    if door.constraint:
        violation, raised = read(record_at(door.constraint, FUNCTION_HANDLE), string)
        if raised:
            return _fail(door, string, Status.RAISED.value)
    found_at = door.evaluations + 1
    if violation <= 0:
        value, raised = _pay(door, string)
        if raised:
            return _fail(door, string, Status.RAISED.value)
        score, door.idle = score_of(value, door.sign), 0
        door.valueless += score == VALUELESS
    else:
        value = violation if violation < 1e308 else 1e308
        score = score_of_violation(value)
        door.evaluations += not door.costly
        found_at = door.evaluations
        _idle(door)
    _rank(door, string, score, value, found_at)
    return score


def _score(address: int, string: int) -> float:
    door = record_at(address, DOOR)
    if stopped(door):
        return UNEVALUATED
    if not _is_valid(door, string):
        return _fail(door, string, Status.INVALID.value)
    remembers = door.memory != 0 and not door.noisy
    memory, low, high = record_at(door.memory, MEMORY), np.uint64(0), np.uint64(0)
    if remembers:
        low, high = digest(string, door.n)
        slot = find(memory, low, high)
        if door.costly and slot.low:
            known: float = slot.score
            _idle(door)
            _sample(door, known)
            return known
    score = _score_anew(door, string)
    _sample(door, score)
    if remembers and score != UNEVALUATED:
        remember(memory, low, high, score)
        if memory.count == memory.space and not door.noisy:
            _end(door, Status.EXHAUSTED.value)
    if _spent(door):
        _end(door, Status.BUDGET.value)
    return score


_entry = compiled(_score, error_model="numpy", _nrt=False, no_cpython_wrapper=True)


@inline_kernel
def mark_unseen(door: Record, strings: Strings, unseen: Bools) -> None:
    """Which rows are valid strings that the memory would not answer."""
    for row in range(len(strings)):
        string = address_of(strings[row])
        unseen[row] = _is_valid(door, string)
        if door.costly and not door.noisy:
            low, high = digest(string, door.n)
            unseen[row] &= find(record_at(door.memory, MEMORY), low, high).low == 0


class Evaluator:
    """Owns one door and all that it points at."""

    def __init__(self, alphabet: Ints, sign: float, costly: bool, logged: bool) -> None:
        n = alphabet.size
        self.door, _ = new_record(DOOR)
        self.leaders = Leaders(n, logged)
        #: The string on which the run failed.
        self.culprit = np.zeros(n, np.int8)
        self._alphabet = alphabet.astype(np.uint8)
        # Even a compiled objective has its strings counted, where they are few enough to run out.
        small = float(np.log(alphabet).sum()) < math.log(CAPACITY)
        space = math.prod(alphabet[alphabet > 1].tolist()) if small else None
        self._memory = Memory(space) if costly or small else None
        self._handles: list[FunctionHandle] = []
        for field, value in {
            "n": n,
            "sign": sign,
            "costly": costly,
            "budget": NO_BUDGET,
            "target": np.inf,
            "memory": self._memory.address if self._memory else 0,
            "leaders": self.leaders.address,
            "alphabet": self._alphabet.ctypes.data,
            "culprit": self.culprit.ctypes.data,
        }.items():
            self.door[field] = value

    def compile(self) -> None:
        self.door["entry"] = entry_address(_entry)

    def connect(self, objective: FunctionHandle, constraint: FunctionHandle | None) -> None:
        self._handles = [objective, constraint] if constraint else [objective]
        self.door["objective"] = objective.address
        self.door["constraint"] = constraint.address if constraint else 0

    def forget(self) -> None:
        """Free the memory of strings, once no kernel is running."""
        self.door["memory"], self._memory = 0, None

    @property
    def status(self) -> Status:
        return Status(int(self.door["status"]))

    @property
    def evaluations(self) -> int:
        return int(self.door["evaluations"])

    def end(self, status: Status) -> None:
        """End the run, from any thread, unless it has ended."""
        if not self.door["status"]:
            self.door["status"] = status

    def step_statistics(self) -> tuple[float | None, float | None]:
        """The mean and the standard deviation of the values seen since `samples` was zeroed."""
        door, count = self.door, int(self.door["samples"])
        if not count:
            return None, None
        shift = float(door["sample_sum"]) / count
        mean = float(door["sign"]) * (float(door["first_sample"]) + shift)
        variance = float(door["sample_squares"]) / count - shift * shift
        spread = math.sqrt(max(variance, 0.0)) if math.isfinite(variance) else None
        return (mean if math.isfinite(mean) else None), spread
