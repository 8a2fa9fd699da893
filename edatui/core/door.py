"""The door: the one record through which an algorithm's kernels reach the evaluator.

Kernels never raise to end a run, which would leak their arrays. The door's status is set instead,
and stays set: from then on `evaluate` returns UNEVALUATED at once, and `stopped` is true.
"""

import enum

import numpy as np

from edatui.core.arrays import Floats, Record, Strings
from edatui.jit.kernel import inline_kernel
from edatui.jit.native import address_of, call_entry, call_python, shared_word

# Scores are finite, and larger is better. From the top: feasible strings, infeasible ones by their
# violation, strings that gave NaN or timed out, and strings that were asked for too late.
FEASIBLE_FLOOR = -(2.0**1009)
INFEASIBLE = -(2.0**1010)
VALUELESS = -(2.0**1012)
UNEVALUATED = -(2.0**1013)


class Status(enum.IntEnum):
    RUNNING = 0
    TARGET = 1
    BUDGET = 2
    TIME = 3
    CONVERGED = 4
    EXHAUSTED = 5
    INTERRUPTED = 6
    ERROR = 7
    #: The objective or the constraint raised, on the string in `culprit`.
    RAISED = 8
    #: The algorithm asked for something that is not a string of this problem.
    INVALID = 9


_INTEGERS = (
    "status",  # first, so that `stopped` finds it at the door's own address
    "evaluations",
    "n",
    "budget",
    "reserve",  # evaluations held back to measure a noisy run's best string
    "costly",  # not compiled: repeats and infeasible strings cost nothing
    "noisy",
    "check_noise",
    "idle",  # strings asked for since the last one that was paid for
    "valueless",
    "batch",  # address of the rows that `prefetch` is told of
    "batch_size",
    "samples",  # feasible scores seen in this step
    # Addresses; 0 where there is none.
    "entry",
    "prefetch",
    "objective",
    "constraint",
    "memory",
    "leaders",
    "alphabet",
    "culprit",
)
_REALS = ("sign", "target", "first_sample", "sample_sum", "sample_squares")
DOOR = np.dtype([(f, np.int64) for f in _INTEGERS] + [(f, np.float64) for f in _REALS])


def violations_of(scores: Floats) -> Floats:
    """By how much each score's string broke the constraint; NaN for any other kind of score."""
    broke = (scores > VALUELESS) & (scores < FEASIBLE_FLOOR)
    return np.asarray(np.expm1((np.where(broke, scores, np.nan) / INFEASIBLE - 1) * 1024))


def new_record(dtype: np.dtype[np.void]) -> tuple[Record, int]:
    """A zeroed record for kernels to share with Python, and its address."""
    holder = np.zeros(1, dtype)
    return holder[0], holder.ctypes.data


@inline_kernel
def stopped(door: Record) -> bool:
    """Whether the run has ended. Any loop that may take long should ask, and return if so."""
    return bool(shared_word(address_of(door)) != 0)


@inline_kernel
def evaluate(door: Record, string: Strings) -> float:
    """The score of one contiguous int8 string; larger is better."""
    if string.size != door.n:
        door.status = Status.INVALID.value
    score: float = call_entry(door.entry, address_of(door), address_of(string))[0]
    return score


@inline_kernel
def evaluate_rows(door: Record, strings: Strings, scores: Floats) -> None:
    """Fill `scores` with those of the rows, in order. Workers, if any, share the batch."""
    announced = door.prefetch == 0 or strings.shape[1] != door.n
    for row in range(len(strings)):
        # Whether repeats are to be paid for is not known before the check for noise.
        if not (announced or door.check_noise or stopped(door)):
            door.batch, door.batch_size = address_of(strings[row]), len(strings) - row
            call_python(door.prefetch)
            announced = True
        scores[row] = evaluate(door, strings[row])
