"""Finding the terms that the model lacks, by bisection (after Heckendorn and Wright, 2004).

A path is a list of literals. A probe changes the reference by the first `cut` of them and by a
few kept ones. If the model misses a probe's score, then the shortest cut that it misses ends in a
literal of an unknown term. That one is kept, and so on, until the kept ones alone are missed.
Several bisections do this in step, so that their probes make batches.

Where a probe fails, the next cut serves as well. Only the kept literals alone have no such
neighbour: they are probed with a spare literal added, until two spares give the same miss.
"""

import math
from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Record, Strings
from edatui.core.door import evaluate_rows, stopped
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.jit.native import address_of, copy_bytes
from edatui.models.terms.link import linked
from edatui.models.terms.model import MAX_ORDER, TermModel, add_term, find_term, highest_rank

#: Bisections that run in step: enough for most pools of workers.
MOST_BISECTIONS = 32
#: In standard errors: a miss that starts a bisection, which noise alone hardly ever makes; and one
#: that may carry it on and give a weight. The gap keeps a marginal term from being lost halfway.
SURE_MISS, LIKELY_MISS = 4.5, 3.0
# Why a set is tested: for no reason, by a guess, or because known terms all but imply it.
UNFORESEEN, GUESSED, IMPLIED = range(3)
#: A miss of which no one literal makes this share is a sum of small errors, and is no term.
_LEAST_JUMP = 1 / 3
#: So is one of fewer standard errors than this for each literal that it has taken in.
_JUMP_PER_LITERAL = 1.5
#: Spare literals that a failed probe is tried with: in all, and while each of them fails too.
_MOST_SPARES, _MOST_FAILED_SPARES = 6, 3

# How a bisection ends: the model was right; the kept literals are a new term; or no term helps.
TESTING, BISECTING, NO_MISS, FOUND, ORDER_TOO_HIGH = range(5)

#: The model is right at the cut `low`, and misses at `high`. `jump` is the miss that is being
#: traced. `tries` counts the stand-ins for a failed probe, `spare` and `swapped` are 1 while such a
#: one is in use, and `passed` is the literal that a swap ruled out.
BISECTION = np.dtype(
    [(f, np.int64) for f in ("outcome", "size", "cut", "low", "high", "key", "kind", "prior")]
    + [(f, np.int64) for f in ("tries", "spare", "swapped", "passed")]
    + [(f, np.float64) for f in ("score", "jump", "low_miss", "high_miss")]
)
#: For each cut of the path: the next literal, and the key. A prediction starts from the last cut
#: with a `score`, so that errors do not add up, and has so many `terms` and `literals` since. A
#: score is `excused` if no term was found for its miss.
CUT = np.dtype(
    [(f, np.int64) for f in ("literal", "key", "terms", "literals", "excused")]
    + [(f, np.float64) for f in ("score", "expected")]
)
MEMO = np.dtype([("key", np.int64), ("score", np.float64)])


class ProbeBuffers(NamedTuple):
    reference: Strings
    link: Floats
    #: Literals that do not fail alone, in random order. The first entry counts those used.
    spares: Ints
    path: Array
    bisections: Array
    #: Each bisection's kept literals and its spare, and a row for `fit_terms`.
    kept: Array
    #: Each bisection's misses with one spare after another.
    spare_misses: Floats
    #: The terms that a new one calls into question.
    stale: Array
    #: Recent linked scores by key, since a compiled objective charges for repeats. NaN failed.
    memo: Array
    rows: Strings
    keys: Ints
    scores: Floats


def new_buffers(reference: Strings, literals: int, link: Floats, spares: Ints) -> ProbeBuffers:
    slots = min(1 << (128 * literals).bit_length(), 2**20)
    return ProbeBuffers(
        reference,
        link,
        np.append(0, spares),
        np.zeros(reference.size + 1, CUT),
        np.zeros(MOST_BISECTIONS, BISECTION),
        np.zeros((MOST_BISECTIONS + 1, MAX_ORDER + 1), np.int64),
        np.zeros((MOST_BISECTIONS, _MOST_SPARES + 1)),
        np.zeros(2**MAX_ORDER, np.int64),
        np.zeros(slots, MEMO),
        np.zeros((MOST_BISECTIONS, reference.size), np.int8),
        np.zeros(MOST_BISECTIONS, np.int64),
        np.zeros(MOST_BISECTIONS),
    )


@inline_kernel
def _errors(model: TermModel, terms: int, literals: int) -> tuple[float, float]:
    """For a miss of a sum of so many terms: the most that rounding does, and its standard error."""
    state, parts = model.state, terms + literals + 1
    # Each literal's weight holds the reference's error, so that one adds up with their number.
    return state.rounding * parts, state.noise * math.sqrt(parts + literals**2 / state.repeats)


@fast_kernel
def predict_path(model: TermModel, path: Array, length: int) -> int:
    """Predict each cut of the path up to `length`. Gives the first score that it misses, or 0."""
    for cut in range(length + 1):
        path[cut].expected, path[cut].terms = 0.0, 0
    path[0].expected = model.state.base
    for number in range(1, model.state.count + 1):
        term = model.terms[number]
        cut = highest_rank(model, term) + 1
        if cut <= length:
            path[cut].expected += term.weight
            path[cut].terms += term.weight != 0
    missed = 0
    for cut in range(1, length + 1):
        here, before = path[cut], path[cut - 1]
        here.expected += before.expected
        here.terms, here.literals = here.terms + before.terms, before.literals + 1
        if not math.isnan(here.score):
            rounding, error = _errors(model, here.terms, here.literals)
            if not (missed or here.excused):
                missed = cut * (abs(here.score - here.expected) > rounding + SURE_MISS * error)
            here.expected, here.terms, here.literals = here.score, 1, 0
    return missed


@inline_kernel
def predict(
    model: TermModel, start: Record, cut: int, kept: Array, size: int
) -> tuple[float, float, float]:
    """A probe's expected score, the most by which rounding moves it, and its standard error."""
    expected, terms = start.expected, start.terms
    for i in range(size):
        # Each term is counted by the last of its kept literals. A rank's complement is negative.
        literal = model.literals[kept[i]]
        literal.rank, at = ~literal.rank, literal.chain
        while at:
            term = model.terms[model.members[at].term]
            if (cut or term.end - term.start <= i + 1) and highest_rank(model, term) < cut:
                expected, terms = expected + term.weight, terms + 1
            at = model.members[at].chain
    for i in range(size):
        model.literals[kept[i]].rank = ~model.literals[kept[i]].rank
    rounding, error = _errors(model, terms, start.literals + size)
    return expected, rounding, error


@inline_kernel
def _key_of(model: TermModel, buffers: ProbeBuffers, number: int, cut: int, size: int) -> int:
    key: int = buffers.path[cut].key
    for i in range(size):
        key ^= model.literals[buffers.kept[number, i]].key
    return key


@inline_kernel
def _queue(model: TermModel, buffers: ProbeBuffers, number: int, cut: int, rows: int) -> int:
    """Write a bisection's probe at a cut as the next row, if it is new. Gives the count of rows."""
    size = buffers.bisections[number].size + buffers.bisections[number].spare
    key = _key_of(model, buffers, number, cut, size)
    if buffers.memo[key & (buffers.memo.size - 1)].key == key:
        return rows
    buffers.keys[rows], row = key, buffers.rows[rows]
    copy_bytes(address_of(row), address_of(buffers.reference), row.size)
    for i in range(-size, cut):
        literal = model.literals[buffers.kept[number, ~i] if i < 0 else buffers.path[i].literal]
        row[literal.position] = literal.symbol
    return rows + 1


@inline_kernel
def _later_cut(bisection: Record, node: int) -> int:
    """The cut at a node of the tree of its next steps, in the order of a heap; 0 if none."""
    low, high, depth = max(bisection.low, 0), bisection.high, 0
    while node >> depth > 1:
        depth += 1
    for bit in range(depth - 1, -1, -1):
        middle = (low + high) // 2
        low, high = (middle, high) if node >> bit & 1 else (low, middle)
    return int((low + high) // 2) if high - low > 1 else 0


@inline_kernel
def _keep(bisection: Record, kept: Array, literal: int) -> None:
    kept[bisection.size] = literal
    bisection.size, bisection.low, bisection.cut = bisection.size + 1, -1, 0


@inline_kernel
def _advance(
    bisection: Record, miss: float, rounding: float, error: float, path: Array, kept: Array
) -> None:
    """Take a probe's miss, and choose the next probe or the outcome."""
    missed = abs(miss) > rounding + (SURE_MISS, LIKELY_MISS, 0.0)[bisection.prior] * error
    if missed:
        bisection.jump = abs(miss)
    elif bisection.outcome == BISECTING:
        missed = abs(miss) > max(rounding + LIKELY_MISS * error, bisection.jump / 2)
    if missed:
        bisection.outcome, bisection.high, bisection.high_miss = BISECTING, bisection.cut, miss
        bisection.passed = path[bisection.cut].literal if bisection.swapped else 0
    else:
        bisection.low, bisection.low_miss = bisection.cut, miss
    bisection.tries = bisection.spare = bisection.swapped = 0
    if bisection.outcome == TESTING or (missed and bisection.high == 0):
        bisection.outcome = FOUND if missed else NO_MISS
    elif bisection.high - bisection.low > 1:
        bisection.cut = 0 if bisection.low < 0 else (bisection.low + bisection.high) // 2
    elif bisection.jump < bisection.size * _JUMP_PER_LITERAL * error:
        bisection.outcome = NO_MISS
    elif bisection.size == MAX_ORDER:
        bisection.outcome = ORDER_TOO_HIGH
    elif bisection.passed and not missed:
        # No probe has missed since one of two literals was passed over, so the term has both.
        _keep(bisection, kept, bisection.passed)
        bisection.passed = 0
    elif bisection.high and (
        abs(bisection.high_miss - bisection.low_miss) >= _LEAST_JUMP * bisection.jump
    ):
        bisection.high -= 1
        _keep(bisection, kept, path[bisection.high].literal)
    else:
        bisection.outcome = NO_MISS


@inline_kernel
def _replace_cut(bisection: Record, path: Array, kept: Array) -> bool:
    """Take the cut after the one that failed, or the one before. False if there is none left."""
    low, high = bisection.low, bisection.high
    while bisection.outcome == BISECTING and bisection.tries < 2:
        bisection.tries += 1
        wanted = (low + high) // 2 + 3 - 2 * bisection.tries
        if low < wanted < high:
            bisection.cut = wanted
            return True
        if high - low == 2:
            # Only two literals are left, so the second one tells as much as the first.
            kept[bisection.size], bisection.cut = path[low + 1].literal, low
            bisection.spare = bisection.swapped = 1
            return True
    return False


@inline_kernel
def _replace_spare(model: TermModel, buffers: ProbeBuffers, number: int, miss: float) -> bool:
    """Note the miss with this spare, and take another. False if that seems hopeless."""
    bisection, kept, spares = buffers.bisections[number], buffers.kept[number], buffers.spares
    misses = buffers.spare_misses[number]
    # A spare that agrees with the model needs no second one.
    misses[bisection.tries] = miss if bisection.tries else 0.0
    failed = 0
    for i in range(bisection.tries + 1):
        failed += math.isnan(misses[i])
    if bisection.tries == _MOST_SPARES or failed == bisection.tries == _MOST_FAILED_SPARES:
        return False
    for _ in range(spares.size - 1):
        spares[0] = spares[0] % (spares.size - 1) + 1
        spare, free = spares[spares[0]], True
        for i in range(bisection.size + bisection.spare):
            free &= model.literals[kept[i]].position != model.literals[spare].position
        if free:
            kept[bisection.size], bisection.spare = spare, 1
            bisection.tries += 1
            return True
    return False


@inline_kernel
def _recall(model: TermModel, buffers: ProbeBuffers, number: int) -> bool:
    """Move a bisection on by the score of its probe. False if that has yet to be measured."""
    bisection, kept, path = buffers.bisections[number], buffers.kept[number], buffers.path
    cut, size = bisection.cut, bisection.size + bisection.spare
    key = _key_of(model, buffers, number, cut, size)
    slot = buffers.memo[key & (buffers.memo.size - 1)]
    if slot.key != key:
        return False
    expected, rounding, error = predict(model, path[cut], cut, kept, size)
    miss, bisection.key, bisection.score = slot.score - expected, key, slot.score
    if bisection.swapped:
        bisection.cut, miss = cut + 1, bisection.high_miss - miss
    elif cut:
        if math.isnan(miss) and _replace_cut(bisection, path, kept):
            return True
    elif bisection.spare or math.isnan(miss):
        agreed = False
        for i in range(bisection.tries):
            agreed |= abs(miss - buffers.spare_misses[number, i]) <= rounding + LIKELY_MISS * error
        if not agreed and _replace_spare(model, buffers, number, miss):
            return True
        miss = miss if agreed else math.nan
        bisection.key = _key_of(model, buffers, number, 0, bisection.size)
        bisection.score = predict(model, path[0], 0, kept, bisection.size)[0] + miss
    # Where no probe has a value, the model cannot be wrong.
    _advance(bisection, 0.0 if math.isnan(miss) else miss, rounding, error, path, kept)
    return True


@fast_kernel
def bisect(door: Record, model: TermModel, buffers: ProbeBuffers, count: int, width: int) -> int:
    """Probe until each of the first `count` bisections has its outcome. Gives the worst of them.

    A batch is filled up to a multiple of `width` with probes that the next steps may need.
    """
    while True:
        rows, worst = 0, NO_MISS
        for number in range(count):
            bisection = buffers.bisections[number]
            while bisection.outcome < NO_MISS and _recall(model, buffers, number):
                pass
            if bisection.outcome < NO_MISS:
                rows = _queue(model, buffers, number, bisection.cut, rows)
            worst = max(worst, bisection.outcome)
        if not rows or stopped(door):
            return worst
        for ahead in range(count, 2 * width * count if rows % width else 0):
            bisection = buffers.bisections[ahead % count]
            if bisection.outcome < NO_MISS and rows % width and rows < MOST_BISECTIONS:
                cut = _later_cut(bisection, ahead // count)
                if cut and cut != bisection.cut and not bisection.spare:
                    rows = _queue(model, buffers, ahead % count, cut, rows)
        evaluate_rows(door, buffers.rows[:rows], buffers.scores)
        # The first rows are needed at once, so they must not lose their slots to the later ones.
        for row in range(rows - 1, -1, -1):
            slot = buffers.memo[buffers.keys[row] & (buffers.memo.size - 1)]
            slot.key, slot.score = buffers.keys[row], linked(buffers.link, buffers.scores[row])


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


@inline_kernel
def _weigh(model: TermModel, buffers: ProbeBuffers, term: Record) -> bool:
    """Give a term the weight that its score calls for. True if that is another."""
    literals, size = buffers.kept[MOST_BISECTIONS], term.end - term.start
    for i in range(size):
        literals[i] = model.members[term.start + i].literal
    before, was_sure, term.weight = term.weight, term.sure, 0.0
    expected, rounding, error = predict(model, buffers.path[0], 0, literals, size)
    term.sure = abs(term.score - expected) > rounding + LIKELY_MISS * error
    # A weight that smaller terms have explained away was never its own.
    term.implied &= term.sure or not was_sure
    if term.sure or (term.implied and abs(term.score - expected) > rounding):
        term.weight = term.score - expected
    model.orders[size] += int(term.sure) - int(was_sure)
    return bool(term.weight != before)


@fast_kernel
def fit_terms(model: TermModel, buffers: ProbeBuffers, count: int) -> int:
    """Fit the terms that `count` bisections found. Gives how many, or -1 if the model is full."""
    fitted = 0
    for number in range(count):
        bisection, kept = buffers.bisections[number], buffers.kept[number]
        if bisection.outcome != FOUND or bisection.size == 0 or math.isnan(bisection.score):
            continue
        index = find_term(model, bisection.key) or add_term(
            model, bisection.key, kept, bisection.size
        )
        if index == 0:
            return -1
        model.terms[index].score = bisection.score
        model.terms[index].implied = bisection.size == 1 or bisection.prior == IMPLIED
        # Terms can cancel and so mislead a bisection. What it then finds is too large, and gets
        # the weight 0 here once the true terms within it are known.
        stale = _supersets(model, kept, bisection.size, buffers.stale)
        for size in range(bisection.size, MAX_ORDER + 1):
            for i in range(stale):
                term = model.terms[buffers.stale[i]]
                if term.end - term.start == size:
                    fitted += _weigh(model, buffers, term) and size == bisection.size
    return fitted
