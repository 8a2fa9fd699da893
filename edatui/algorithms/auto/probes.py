"""Finding the terms that the model lacks, by bisection (after Heckendorn and Wright, 2004).

A trail is a list of literals. A probe changes the reference by the first `cut` of them and by a
few kept ones. If the model misses a probe's score, then the shortest cut that it misses ends in a
literal of an unknown term. That one is kept, and so on, until the kept ones alone are missed.
Several lanes do this in step, so that their probes make batches.
"""

from typing import NamedTuple

import numpy as np

from edatui.algorithms.auto.terms import MAX_ORDER, Model, add_term, find_term, highest_rank
from edatui.core.arrays import Array, Floats, Record, Strings
from edatui.core.door import evaluate_rows
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.jit.native import address_of, copy_bytes

LANES = 32
#: Scores beyond this are infeasible or valueless, or too large to add up.
LARGEST_SCORE = 1e250

# What becomes of a lane: the model was right; the kept literals are a new term; or no term helps.
TESTING, NARROWING, CLEAN, FOUND, TANGLED, UNFIT = range(6)

#: The model is right at the cut `low`, and misses at `high`.
LANE = np.dtype(
    [(f, np.int64) for f in ("outcome", "size", "cut", "low", "high", "key", "row", "hunch")]
    + [("score", np.float64)]
)
#: For each cut of the trail: the next literal; the key, the prediction and its number of terms.
CUT = np.dtype([(f, np.int64) for f in ("literal", "key", "terms")] + [("expected", np.float64)])
MEMO = np.dtype([("key", np.int64), ("score", np.float64)])


class Bench(NamedTuple):
    reference: Strings
    trail: Array
    lanes: Array
    #: Each lane's kept literals, and a spare row.
    kept: Array
    #: The terms that a new one calls into question.
    stale: Array
    #: Recent scores by key, since a compiled objective charges for repeats.
    memo: Array
    rows: Strings
    scores: Floats


def new_bench(reference: Strings, literals: int) -> Bench:
    slots = min(1 << (128 * literals).bit_length(), 2**20)
    return Bench(
        reference,
        np.zeros(reference.size + 1, CUT),
        np.zeros(LANES, LANE),
        np.zeros((LANES + 1, MAX_ORDER), np.int64),
        np.zeros(2**MAX_ORDER, np.int64),
        np.zeros(slots, MEMO),
        np.zeros((LANES, reference.size), np.int8),
        np.zeros(LANES),
    )


@fast_kernel
def predict_trail(model: Model, trail: Array, length: int) -> None:
    """Predict each cut of the trail up to `length`."""
    for cut in range(length + 1):
        trail[cut].expected, trail[cut].terms = 0.0, 0
    trail[0].expected = model.state.base
    for number in range(1, model.state.count + 1):
        term = model.terms[number]
        cut = highest_rank(model, term) + 1
        if cut <= length:
            trail[cut].expected += term.weight
            trail[cut].terms += 1
    for cut in range(length):
        trail[cut + 1].expected += trail[cut].expected
        trail[cut + 1].terms += trail[cut].terms


@inline_kernel
def _miss(model: Model, start: Record, cut: int, kept: Array, size: int, score: float) -> float:
    """How far the model is from the score of a probe; 0 if rounding could explain it."""
    expected, parts = start.expected, start.terms + cut + size + 1
    for i in range(size):
        # Each term is counted by the last of its kept literals. A rank's complement is negative.
        literal = model.literals[kept[i]]
        literal.rank, at = ~literal.rank, literal.chain
        while at:
            term = model.terms[model.members[at].term]
            if (cut or term.end - term.start <= i + 1) and highest_rank(model, term) < cut:
                expected, parts = expected + term.weight, parts + 1
            at = model.members[at].chain
    for i in range(size):
        model.literals[kept[i]].rank = ~model.literals[kept[i]].rank
    return float(score - expected) if abs(score - expected) > model.state.rounding * parts else 0.0


@inline_kernel
def _queue(model: Model, bench: Bench, number: int, rows: int) -> int:
    """Recall the score of a lane's probe, or write it as the next row. Gives the count of rows."""
    lane = bench.lanes[number]
    lane.key = bench.trail[lane.cut].key
    for i in range(lane.size):
        lane.key ^= model.literals[bench.kept[number, i]].key
    slot = bench.memo[lane.key & (bench.memo.size - 1)]
    lane.row, lane.score = -1, slot.score
    if slot.key == lane.key:
        return rows
    lane.row, row = rows, bench.rows[rows]
    copy_bytes(address_of(row), address_of(bench.reference), row.size)
    for i in range(-lane.size, lane.cut):
        literal = model.literals[bench.kept[number, ~i] if i < 0 else bench.trail[i].literal]
        row[literal.position] = literal.symbol
    return rows + 1


@inline_kernel
def _advance(lane: Record, missed: bool, trail: Array, kept: Array) -> None:
    if missed:
        lane.outcome, lane.high = NARROWING, lane.cut
    else:
        lane.low = lane.cut
    if lane.outcome == TESTING:
        lane.outcome = CLEAN
    elif lane.high == 0:
        lane.outcome = FOUND
    elif lane.high - lane.low > 1:
        lane.cut = 0 if lane.low < 0 else (lane.low + lane.high) // 2
    elif lane.size == MAX_ORDER:
        lane.outcome = TANGLED
    else:
        kept[lane.size] = trail[lane.high - 1].literal
        lane.size, lane.high, lane.low, lane.cut = lane.size + 1, lane.high - 1, -1, 0


@fast_kernel
def narrow(door: Record, model: Model, bench: Bench, count: int) -> int:
    """Probe until each of the first `count` lanes has its outcome. Gives the worst of them."""
    worst = TESTING if count else CLEAN
    busy = count
    while busy:
        rows = busy = 0
        for number in range(count):
            if bench.lanes[number].outcome < CLEAN:
                rows = _queue(model, bench, number, rows)
        evaluate_rows(door, bench.rows[:rows], bench.scores)
        for number in range(count):
            lane, kept = bench.lanes[number], bench.kept[number]
            if lane.outcome >= CLEAN:
                continue
            if lane.row >= 0:
                slot = bench.memo[lane.key & (bench.memo.size - 1)]
                slot.key = lane.key
                slot.score = lane.score = bench.scores[lane.row]
            if not abs(lane.score) < LARGEST_SCORE:
                return UNFIT
            miss = _miss(model, bench.trail[lane.cut], lane.cut, kept, lane.size, lane.score)
            _advance(lane, miss != 0, bench.trail, kept)
            busy += lane.outcome < CLEAN
            worst = max(worst, lane.outcome)
    return worst


@inline_kernel
def _supersets(model: Model, kept: Array, size: int, found: Array) -> int:
    """List the terms that hold all the kept literals. Gives their number."""
    count, link = 0, model.literals[kept[0]].chain
    while link and count < found.size:
        term, shared = model.terms[model.members[link].term], 0
        for at in range(term.start, term.end if term.end - term.start >= size else 0):
            for i in range(size):
                shared += model.members[at].literal == kept[i]
        found[count] = model.members[link].term
        count += shared == size
        link = model.members[link].chain
    return count


@fast_kernel
def adopt(model: Model, bench: Bench, count: int) -> int:
    """Fit the terms that the first `count` lanes found. Gives how many, or -1 if it is full."""
    fitted, literals = 0, bench.kept[LANES]
    for number in range(count):
        lane, kept = bench.lanes[number], bench.kept[number]
        if lane.outcome != FOUND or lane.size == 0:
            continue
        index = find_term(model, lane.key) or add_term(model, lane.key, kept, lane.size)
        if index == 0:
            return -1
        model.terms[index].score = lane.score
        # Terms can cancel and so mislead a bisection. What it then finds is too large, and gets
        # the weight 0 here once the true terms within it are known.
        stale = _supersets(model, kept, lane.size, bench.stale)
        for size in range(lane.size, MAX_ORDER + 1):
            for i in range(stale):
                term = model.terms[bench.stale[i]]
                if term.end - term.start == size:
                    for j in range(size):
                        literals[j] = model.members[term.start + j].literal
                    before, term.weight = term.weight, 0.0
                    term.weight = _miss(model, bench.trail[0], lane.cut, literals, size, term.score)
                    model.orders[size] += int(term.weight != 0) - int(before != 0)
                    fitted += size == lane.size and term.weight != before
    return fitted
