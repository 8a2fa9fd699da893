"""Finding the terms that the model lacks, by bisection (after Heckendorn and Wright, 2004).

A path is a list of literals. A probe changes the reference by the first `cut` of them and by a
few kept ones. If the model misses a probe's score, then the shortest cut that it misses ends in a
literal of an unknown term. That one is kept, and so on, until the kept ones alone are missed.
Several bisections do this in step, so that their probes make batches.
"""

from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Array, Floats, Record, Strings
from edatui.core.door import evaluate_rows
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.jit.native import address_of, copy_bytes
from edatui.models.terms.model import MAX_ORDER, TermModel, add_term, find_term, highest_rank

MOST_BISECTIONS = 32
#: Scores beyond this are infeasible or valueless, or too large to add up.
LARGEST_SCORE = 1e250

# How a bisection ends: the model was right; the kept literals are a new term; or no term helps.
TESTING, BISECTING, NO_MISS, FOUND, ORDER_TOO_HIGH, UNUSABLE_SCORE = range(6)

#: The model is right at the cut `low`, and misses at `high`.
BISECTION = np.dtype(
    [(f, np.int64) for f in ("outcome", "size", "cut", "low", "high", "key", "row", "kind")]
    + [("score", np.float64)]
)
#: For each cut of the path: the next literal; the key, the prediction and its number of terms.
CUT = np.dtype([(f, np.int64) for f in ("literal", "key", "terms")] + [("expected", np.float64)])
MEMO = np.dtype([("key", np.int64), ("score", np.float64)])


class ProbeBuffers(NamedTuple):
    reference: Strings
    path: Array
    bisections: Array
    #: Each bisection's kept literals, and a spare row.
    kept: Array
    #: The terms that a new one calls into question.
    stale: Array
    #: Recent scores by key, since a compiled objective charges for repeats.
    memo: Array
    rows: Strings
    scores: Floats


def new_buffers(reference: Strings, literals: int) -> ProbeBuffers:
    slots = min(1 << (128 * literals).bit_length(), 2**20)
    return ProbeBuffers(
        reference,
        np.zeros(reference.size + 1, CUT),
        np.zeros(MOST_BISECTIONS, BISECTION),
        np.zeros((MOST_BISECTIONS + 1, MAX_ORDER), np.int64),
        np.zeros(2**MAX_ORDER, np.int64),
        np.zeros(slots, MEMO),
        np.zeros((MOST_BISECTIONS, reference.size), np.int8),
        np.zeros(MOST_BISECTIONS),
    )


@fast_kernel
def predict_path(model: TermModel, path: Array, length: int) -> None:
    """Predict each cut of the path up to `length`."""
    for cut in range(length + 1):
        path[cut].expected, path[cut].terms = 0.0, 0
    path[0].expected = model.state.base
    for number in range(1, model.state.count + 1):
        term = model.terms[number]
        cut = highest_rank(model, term) + 1
        if cut <= length:
            path[cut].expected += term.weight
            path[cut].terms += 1
    for cut in range(length):
        path[cut + 1].expected += path[cut].expected
        path[cut + 1].terms += path[cut].terms


@inline_kernel
def _miss(model: TermModel, start: Record, cut: int, kept: Array, size: int, score: float) -> float:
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
def _queue(model: TermModel, buffers: ProbeBuffers, number: int, rows: int) -> int:
    """Recall the score of a probe, or write it as the next row. Gives the count of rows."""
    bisection = buffers.bisections[number]
    bisection.key = buffers.path[bisection.cut].key
    for i in range(bisection.size):
        bisection.key ^= model.literals[buffers.kept[number, i]].key
    slot = buffers.memo[bisection.key & (buffers.memo.size - 1)]
    bisection.row, bisection.score = -1, slot.score
    if slot.key == bisection.key:
        return rows
    bisection.row, row = rows, buffers.rows[rows]
    copy_bytes(address_of(row), address_of(buffers.reference), row.size)
    for i in range(-bisection.size, bisection.cut):
        literal = model.literals[buffers.kept[number, ~i] if i < 0 else buffers.path[i].literal]
        row[literal.position] = literal.symbol
    return rows + 1


@inline_kernel
def _advance(bisection: Record, missed: bool, path: Array, kept: Array) -> None:
    if missed:
        bisection.outcome, bisection.high = BISECTING, bisection.cut
    else:
        bisection.low = bisection.cut
    if bisection.outcome == TESTING:
        bisection.outcome = NO_MISS
    elif bisection.high == 0:
        bisection.outcome = FOUND
    elif bisection.high - bisection.low > 1:
        bisection.cut = 0 if bisection.low < 0 else (bisection.low + bisection.high) // 2
    elif bisection.size == MAX_ORDER:
        bisection.outcome = ORDER_TOO_HIGH
    else:
        kept[bisection.size] = path[bisection.high - 1].literal
        bisection.size, bisection.high, bisection.low, bisection.cut = (
            bisection.size + 1,
            bisection.high - 1,
            -1,
            0,
        )


@fast_kernel
def bisect(door: Record, model: TermModel, buffers: ProbeBuffers, count: int) -> int:
    """Probe until each of the first `count` bisections has its outcome. Gives the worst of them."""
    worst = TESTING if count else NO_MISS
    busy = count
    while busy:
        rows = busy = 0
        for number in range(count):
            if buffers.bisections[number].outcome < NO_MISS:
                rows = _queue(model, buffers, number, rows)
        evaluate_rows(door, buffers.rows[:rows], buffers.scores)
        for number in range(count):
            bisection, kept = buffers.bisections[number], buffers.kept[number]
            if bisection.outcome >= NO_MISS:
                continue
            if bisection.row >= 0:
                slot = buffers.memo[bisection.key & (buffers.memo.size - 1)]
                slot.key = bisection.key
                slot.score = bisection.score = buffers.scores[bisection.row]
            if door.noisy or not abs(bisection.score) < LARGEST_SCORE:
                return UNUSABLE_SCORE
            miss = _miss(
                model,
                buffers.path[bisection.cut],
                bisection.cut,
                kept,
                bisection.size,
                bisection.score,
            )
            _advance(bisection, miss != 0, buffers.path, kept)
            busy += bisection.outcome < NO_MISS
            worst = max(worst, bisection.outcome)
    return worst


@inline_kernel
def _supersets(model: TermModel, kept: Array, size: int, found: Array) -> int:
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
def fit_terms(model: TermModel, buffers: ProbeBuffers, count: int) -> int:
    """Fit the terms that `count` bisections found. Gives how many, or -1 if the model is full."""
    fitted, literals = 0, buffers.kept[MOST_BISECTIONS]
    for number in range(count):
        bisection, kept = buffers.bisections[number], buffers.kept[number]
        if bisection.outcome != FOUND or bisection.size == 0:
            continue
        index = find_term(model, bisection.key) or add_term(
            model, bisection.key, kept, bisection.size
        )
        if index == 0:
            return -1
        model.terms[index].score = bisection.score
        # Terms can cancel and so mislead a bisection. What it then finds is too large, and gets
        # the weight 0 here once the true terms within it are known.
        stale = _supersets(model, kept, bisection.size, buffers.stale)
        for size in range(bisection.size, MAX_ORDER + 1):
            for i in range(stale):
                term = model.terms[buffers.stale[i]]
                if term.end - term.start == size:
                    for j in range(size):
                        literals[j] = model.members[term.start + j].literal
                    before, term.weight = term.weight, 0.0
                    term.weight = _miss(
                        model, buffers.path[0], bisection.cut, literals, size, term.score
                    )
                    model.orders[size] += int(term.weight != 0) - int(before != 0)
                    fitted += size == bisection.size and term.weight != before
    return fitted
