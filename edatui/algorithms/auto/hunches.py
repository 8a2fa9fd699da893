"""Guessing new terms from known ones: a right guess costs one evaluation, a bisection many.

Each kind of guess is made only as long as enough of its kind turn out right.
"""

from typing import NamedTuple

import numpy as np

from edatui.algorithms.auto.probes import FOUND, LANES, TESTING, Bench
from edatui.algorithms.auto.terms import MAX_ORDER, Model, find_term
from edatui.core.arrays import Floats, Ints, Record
from edatui.jit.kernel import fast_kernel, inline_kernel

# A term less one literal; with another symbol; moved one position along; a pair's literal with the
# other's partner; and, one kind for each size, a term with a literal more, all its subsets known.
FACE, SIBLING, SHIFTED, TRIANGLE, GROWN = range(5)
#: A guess costs 1. These are the credit of a kind at first, for a right guess, and for any term.
_FIRST_CREDIT, _REWARD, _ALLOWANCE = 6.0, 6.0, 1 / 32
_MOST_CREDIT = 400.0


class Hunches(NamedTuple):
    credit: Floats
    #: The term that is being guessed from, and the next of its guesses.
    place: Ints
    #: Rows of a kind, the member that is left out (or 0), and the literal that is added (or -1).
    ideas: Ints


def new_hunches() -> Hunches:
    credit = np.full(GROWN + MAX_ORDER + 1, _FIRST_CREDIT)
    return Hunches(credit, np.zeros(3, np.int64), np.zeros((2048, 3), np.int64))


@inline_kernel
def _note(hunches: Hunches, kind: int, dropped: int, added: int) -> None:
    row = hunches.place[1]
    if row < len(hunches.ideas):
        hunches.ideas[row, 0], hunches.ideas[row, 1], hunches.ideas[row, 2] = kind, dropped, added
        hunches.place[1] += 1


@inline_kernel
def _think(model: Model, hunches: Hunches, term: Record, alphabet: Ints) -> None:
    """List the sets that this term suggests."""
    size, symbols, credit = term.end - term.start, model.state.symbols, hunches.credit
    for at in range(term.start, term.end):
        own = model.members[at].literal
        position = model.literals[own].position
        if size > 2:
            _note(hunches, FACE, at, -1)
        for step in range(1, alphabet[position] if symbols > 2 else 0):
            _note(hunches, SIBLING, at, position * symbols + step)
        closes = size == 2 and credit[TRIANGLE] >= 1
        grows = at == term.start and size < MAX_ORDER and credit[GROWN + size] >= 1
        link = model.literals[own].chain if closes or grows else 0
        while link:
            pair = model.terms[model.members[link].term]
            if pair.end - pair.start == 2 and pair.weight != 0:
                partner = model.members[pair.start + pair.end - 1 - link].literal
                if closes:
                    _note(hunches, TRIANGLE, at, partner)
                if grows:
                    _note(hunches, GROWN + size, 0, partner)
            link = model.members[link].chain
    for direction in range(-1, 2, 2):
        _note(hunches, SHIFTED, 0, direction * symbols)


@inline_kernel
def _spell(model: Model, term: Record, idea: Ints, alphabet: Ints, kept: Ints) -> tuple[int, int]:
    """Write an idea's literals to `kept`. Gives their number, or 0 if it is void, and their key."""
    kind, dropped, added = idea[0], idea[1], idea[2]
    shift, size, key = added if kind == SHIFTED else 0, 0, 0
    for at in range(term.start, term.end + (kind != SHIFTED and kind != FACE)):
        if at == dropped:
            continue
        literal = model.members[at].literal + shift if at < term.end else added
        if not 0 <= literal < model.literals.size:
            return 0, 0
        position = model.literals[literal].position
        void = literal - position * model.state.symbols >= alphabet[position]
        for i in range(size):
            void |= model.literals[kept[i]].position == position
        if void:
            return 0, 0
        kept[size], size, key = literal, size + 1, key ^ model.literals[literal].key
    for i in range(size - 1 if kind >= GROWN else 0):
        if model.terms[find_term(model, key ^ model.literals[kept[i]].key)].weight == 0:
            return 0, 0
    return size, key


@fast_kernel
def guess(model: Model, bench: Bench, hunches: Hunches, alphabet: Ints, judged: int) -> int:
    """Reward the last `judged` guesses, and set lanes to new ones. Gives how many there are."""
    credit, place, count = hunches.credit, hunches.place, 0
    for number in range(judged):
        lane = bench.lanes[number]
        credit[lane.hunch] = min(
            credit[lane.hunch] + _REWARD * (lane.outcome == FOUND), _MOST_CREDIT
        )
    while count < LANES and (place[1] or place[0] < model.state.count):
        if place[1] == 0:
            place[0] += 1
            term = model.terms[place[0]]
            if term.end - term.start > 1 and term.weight != 0:
                for kind in range(credit.size):
                    credit[kind] += _ALLOWANCE * (credit[kind] < 1)
                _think(model, hunches, term, alphabet)
            continue
        place[1] -= 1
        idea, lane = hunches.ideas[place[1]], bench.lanes[count]
        if credit[idea[0]] < 1:
            continue
        size, key = _spell(model, model.terms[place[0]], idea, alphabet, bench.kept[count])
        known = size == 0 or bench.memo[key & (bench.memo.size - 1)].key == key
        for number in range(count):
            known |= bench.lanes[number].key == key
        if not (known or find_term(model, key)):
            lane.outcome, lane.size, lane.cut, lane.low = TESTING, size, 0, -1
            lane.key, lane.hunch = key, idea[0]
            credit[idea[0]] -= 1
            count += 1
    return count
