"""Where a bisection cuts the path: so that either answer is as likely, by the terms found so far.

Where parts do not overlap, a literal that has its term is not in the next. So each literal has a
mass, which is how much more often than by chance literals of its load were in new terms.
"""

from edatui.algorithms.auto import tuning
from edatui.core.arrays import Array, Record
from edatui.jit.kernel import inline_kernel
from edatui.models.terms.model import MAX_ORDER, TermModel


@inline_kernel
def mass_of(literal: Record, tally: Array) -> float:
    counts = tally[min(literal.load, tuning.MOST_LOAD)]
    return float(
        (counts.picks + tuning.CUT_PRIOR_COUNT) / (counts.chances + tuning.CUT_PRIOR_COUNT)
    )


@inline_kernel
def note_pick(model: TermModel, path: Array, tally: Array, rank: int, top: int) -> None:
    """A bisection has picked this literal of the path from those before `top`."""
    tally[min(model.literals[path[rank].literal].load, tuning.MOST_LOAD)].picks += 1
    for cut in range(top):
        tally[min(model.literals[path[cut].literal].load, tuning.MOST_LOAD)].chances += 1 / top


@inline_kernel
def next_cut(bisection: Record, low: int, high: int, path: Array, tally: Array) -> int:
    """A cut between these two. `low` is -1 until a probe is right, and the cut 0 may be next."""
    larger, inverses = tuning.CUT_PRIOR_COUNT, tuning.CUT_PRIOR_COUNT
    for size in range(bisection.size + 1, MAX_ORDER + 1):
        larger += tally[size].terms
        inverses += tally[size].terms / (size - bisection.size)
    ending = tally[bisection.size].terms + tuning.CUT_PRIOR_COUNT
    may_end = (
        ending > tuning.UNLIKELY_TERM_END * (ending + larger)
        or bisection.size == 1
        or bisection.blocked
    )
    if low < 0 and (may_end or high <= max(tuning.FALLEN_CUT * bisection.top, 1)):
        return 0
    # It looks for the last of about this many literals, which is likely to lie near the top.
    missing, low = larger / inverses, max(low, 0)
    bottom, span = path[low].mass ** missing, path[high].mass ** missing - path[low].mass ** missing
    # Round cuts come first, since a literal's next bisection can then use the same probes.
    step = 1
    while 2 * step < high:
        step *= 2
    best, least, below = low + 1, 1.0, 0
    while step and least > tuning.EVEN_CUT:
        cut, step = below + step, step // 2
        if low < cut < high:
            lean = (path[cut].mass ** missing - bottom) / span - 0.5
            best, least = (cut, abs(lean)) if abs(lean) < least else (best, least)
            below = cut if lean < 0 else below
        elif cut <= low:
            below = cut
    return best
