"""A move that keeps a constraint: one change, and then a chain of others that repair it.

This is an ejection chain (Glover, 1996) that sees only the violation. For each position it
learns the partners whose changes interact with its own in the constraint, and then tries those.
Where symbols have a known worth, a chain must never fall behind (Lin and Kernighan, 1973).
"""

from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Record, Strings
from edatui.core.door import new_record, violation
from edatui.jit.kernel import inline_kernel
from edatui.numerics.dice import below, uniform
from edatui.numerics.memo import mark_shift, new_memo, slot_of

#: The partners that are kept for a position. With more, trying all positions is about as quick.
_MOST_PARTNERS = 48
#: Each search of all positions that finds no new partner makes the next this much less likely.
_DISCOURAGEMENT = 12.0
#: Violations that differ by less than this share are equal but for rounding.
_ROUNDING = 1e-9
#: The chance that a chain goes on, each time that it can only raise the violation. Most such
#: chains fail, and cost more the longer they get.
_PERSISTENCE = 0.6
#: A chain may be twice as long as any that has worked: at first this long, and never longer than
#: this. Where the violation is no guide, chains then stay short.
_FIRST_CHANGES, _MOST_CHANGES = 8, 128
#: Stands for the old symbol of a position that the chain has not changed.
_UNCHANGED = -1

#: `level` is the violation before the chain, and `next_` its best next change so far.
#: It counts its `looks` at the violation, and the `calls` of the constraint that those took.
#: `credit` is the worth that the chain may still lose.
#: With `has_budget`, the violation is by how much `cost` lies outside `least` to `most`.
_STATE = np.dtype(
    [(f, np.int64) for f in ("looks", "calls", "length", "longest", "next_position", "next_symbol")]
    + [(f, np.int64) for f in ("repairs", "has_budget")]
    + [(f, np.float64) for f in ("violation", "level", "next_violation", "credit")]
    + [(f, np.float64) for f in ("cost", "least", "most")]
)


class Chain(NamedTuple):
    state: Record
    alphabet: Ints
    string: Strings
    #: The positions that the chain has changed, in order; and each position's old symbol.
    changed: Ints
    old: Strings
    #: The positions that have a choice, and each one's partners with their number.
    variable: Array
    partners: Array
    partner_counts: Ints
    #: For each position, the latest searches of all positions that found no new partner.
    misses: Ints
    #: For each position and symbol.
    costs: Floats
    #: The latest violations: a cool walk looks at the same few neighbours again and again.
    memo: Record


def new_chain(alphabet: Ints) -> Chain:
    n = alphabet.size
    return Chain(
        new_record(_STATE)[0],
        alphabet,
        np.zeros(n, np.int8),
        np.zeros(n, np.int64),
        np.full(n, _UNCHANGED, np.int8),
        np.flatnonzero(alphabet > 1).astype(np.int32),
        np.zeros((n, _MOST_PARTNERS), np.int32),
        np.zeros(n, np.int64),
        np.zeros(n, np.int64),
        np.zeros((n, alphabet.max())),
        new_memo(),
    )


@inline_kernel
def _put(chain: Chain, position: int, symbol: int) -> None:
    if chain.state.has_budget:
        costs = chain.costs
        chain.state.cost += costs[position, symbol] - costs[position, chain.string[position]]
    else:
        chain.memo.mark += mark_shift(position, symbol - chain.string[position])
    chain.string[position] = symbol


@inline_kernel
def _measure(door: Record, chain: Chain) -> float:
    state = chain.state
    state.looks += 1
    if state.has_budget:
        return float(max(state.least - state.cost, state.cost - state.most, 0.0))
    slot = slot_of(chain.memo, chain.memo.mark)
    if slot.mark != chain.memo.mark:
        slot.mark, slot.score = chain.memo.mark, violation(door, chain.string)
        state.calls += 1
    return float(slot.score)


@inline_kernel
def _measure_with(door: Record, chain: Chain, position: int, symbol: int) -> float:
    held = chain.string[position]
    _put(chain, position, symbol)
    found = _measure(door, chain)
    _put(chain, position, held)
    return found


@inline_kernel
def change(chain: Chain, position: int, symbol: int) -> None:
    """Add a change to the chain, which `end` must close."""
    state = chain.state
    if not state.length:
        state.level = state.violation
    chain.changed[state.length], chain.old[position] = position, chain.string[position]
    state.length += 1
    state.next_violation = np.inf
    _put(chain, position, symbol)


@inline_kernel
def _link(chain: Chain, position: int, partner: int) -> bool:
    """True if the partner is a new one."""
    count = chain.partner_counts[position]
    for slot in range(count):
        if chain.partners[position, slot] == partner:
            return False
    if count < _MOST_PARTNERS:
        chain.partners[position, count] = partner
        chain.partner_counts[position] += 1
    return True


@inline_kernel
def _follow(door: Record, chain: Chain, worth: Floats, dice: Record, cause: int) -> bool:
    """Seek a change that lessens the violation, or else one that `cause` has eased."""
    state, string, symbols = chain.state, chain.string, chain.costs.shape[1]
    # Under a budget all positions interact, and any that costs less will do.
    everywhere = state.has_budget or chain.partner_counts[cause] == _MOST_PARTNERS
    learning = not everywhere and uniform(dice) * _DISCOURAGEMENT ** chain.misses[cause] < 1
    partners = chain.partners[cause, : chain.partner_counts[cause]]
    pool = chain.variable if everywhere or learning else partners
    now, held, without_cause, mended = state.violation, string[cause], np.nan, False
    chain.misses[cause] += learning
    for done in range(pool.size):
        drawn = done + below(dice, pool.size - done)
        pool[done], pool[drawn] = pool[drawn], pool[done]
        position = pool[done]
        least_worth = worth[position * symbols + string[position]] - state.credit
        for symbol in range(chain.alphabet[position] if chain.old[position] == _UNCHANGED else 0):
            wanted = not mended and worth[position * symbols + symbol] >= least_worth
            if symbol == string[position] or not (wanted or learning):
                continue
            tried = _measure_with(door, chain, position, symbol)
            eased = mends = tried < now * (1 - _ROUNDING)
            if learning or not (everywhere or mends or tried >= state.next_violation):
                _put(chain, cause, chain.old[cause])
                if np.isnan(without_cause):
                    without_cause = _measure(door, chain)
                easing = _measure_with(door, chain, position, symbol) - without_cause - tried + now
                _put(chain, cause, held)
                rounding = _ROUNDING * (tried + now + without_cause)
                eased |= easing > rounding
                if learning and abs(easing) > rounding and _link(chain, cause, position):
                    _link(chain, position, cause)
                    chain.misses[cause] = 0
                    learning = chain.partner_counts[cause] < _MOST_PARTNERS
            if wanted and eased and tried < state.next_violation:
                state.next_violation, mended = tried, mends
                state.next_position, state.next_symbol = position, symbol
        if mended and not learning:
            break
    return bool(state.next_violation <= now * (1 + _ROUNDING))


@inline_kernel
def repair(door: Record, chain: Chain, worth: Floats, dice: Record) -> bool:
    """After a first `change` or a few: true if more make the violation no worse than before."""
    state = chain.state
    state.violation = _measure(door, chain)
    at = fruitless = 0
    most = max(min(2 * state.longest, _MOST_CHANGES), _FIRST_CHANGES) if state.repairs else 1
    while state.level < state.violation < np.inf and state.length < most:
        if not _follow(door, chain, worth, dice, chain.changed[at]):
            fruitless += 1
            if fruitless < state.length and not state.has_budget:
                at = (at + 1) % state.length
                continue
            if state.next_violation == np.inf or uniform(dice) > _PERSISTENCE:
                break
            at = state.length
        state.violation, fruitless = state.next_violation, 0
        position, symbol = state.next_position, state.next_symbol
        first = position * chain.costs.shape[1]
        state.credit += worth[first + symbol] - worth[first + chain.string[position]]
        change(chain, position, symbol)
    repaired = bool(state.violation <= state.level)
    if repaired:
        state.longest = max(state.longest, state.length)
    return repaired


@inline_kernel
def end(chain: Chain, keep: bool) -> None:
    """Keep the chain's changes, or take them back."""
    state = chain.state
    for position in chain.changed[: state.length]:
        if not keep:
            _put(chain, position, chain.old[position])
        chain.old[position] = _UNCHANGED
    state.length, state.violation = 0, state.violation if keep else state.level
