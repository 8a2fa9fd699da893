"""The model: a sparse Moebius transform of the objective around a reference string.

A literal is one change to the reference: a position with another symbol. A term is a set of
literals, and adds its weight to each string that holds them all. Literal `p * symbols + d` moves
the symbol at position p on by d, so that those with d = 0 are no change, and are in no term.
"""

from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Array, Bools, Ints, Record, Strings
from edatui.core.door import new_record
from edatui.jit.kernel import inline_kernel

#: The most literals in a term.
MAX_ORDER = 12
MOST_TERMS = 2**21
#: A literal's rank is its place on the path (see `probes`), or this.
ABSENT = 2**30

# A set's key is the exclusive or of its literals' keys. Terms and members count from 1, so that 0
# ends a chain: of the terms in a hash bucket, or of the members that are one literal. A
# literal's load is the sum, over its terms, of the square of their other literals.
LITERAL = np.dtype(
    [("key", np.int64)] + [(f, np.int32) for f in ("position", "symbol", "rank", "chain", "load")],
    align=True,
)
#: Under noise a weight is `sure` if it stands out, and an `implied` term keeps even a slight one.
TERM = np.dtype(
    [("key", np.int64), ("weight", np.float64), ("score", np.float64)]
    + [(f, np.int32) for f in ("start", "end", "chain")]
    + [(f, np.bool_) for f in ("sure", "implied")],
    align=True,
)
MEMBER = np.dtype([(f, np.int32) for f in ("literal", "term", "chain")])
#: `base` is the reference's score, the mean of `repeats` measurements. Any one score may be out by
#: `rounding`, and by noise of the standard deviation `noise`.
_STATE = np.dtype(
    [(f, np.int64) for f in ("count", "members", "symbols")]
    + [(f, np.float64) for f in ("base", "repeats", "rounding", "noise")]
)


class TermModel(NamedTuple):
    state: Record
    literals: Array
    terms: Array
    members: Array
    buckets: Array
    #: How many terms of each size have a sure weight.
    orders: Ints


def new_model(
    reference: Strings, score: float, alphabet: Ints, rng: np.random.Generator
) -> TermModel:
    symbols = int(alphabet.max())
    literals = np.zeros(alphabet.size * symbols, LITERAL)
    literals["key"] = rng.integers(1, 2**63, literals.size)
    literals["position"], steps = np.divmod(np.arange(literals.size), symbols)
    literals["symbol"] = (reference[literals["position"]] + steps) % alphabet.repeat(symbols)
    literals["rank"] = ABSENT
    room = min(max(128 * literals.size, 2**15), MOST_TERMS)
    state, _ = new_record(_STATE)
    state["symbols"], state["base"], state["members"], state["repeats"] = symbols, score, 1, 1
    buckets = np.zeros(1 << (room // 4).bit_length(), np.int32)
    terms, members = np.zeros(room, TERM), np.zeros(4 * room, MEMBER)
    return TermModel(state, literals, terms, members, buckets, np.zeros(MAX_ORDER + 1, np.int64))


@inline_kernel
def find_term(model: TermModel, key: int) -> int:
    """The number of the term with this key, or 0."""
    number = int(model.buckets[key & (model.buckets.size - 1)])
    while number and model.terms[number].key != key:
        number = model.terms[number].chain
    return number


@inline_kernel
def add_term(model: TermModel, key: int, literals: Array, size: int) -> int:
    """Add the first `size` literals as a term of weight 0. Gives its number, or 0 if it is full."""
    state = model.state
    if state.count + 1 == model.terms.size or state.members + size > model.members.size:
        return 0
    state.count += 1
    term, bucket = model.terms[state.count], key & (model.buckets.size - 1)
    term.key, term.start, term.end = key, state.members, state.members + size
    term.chain, model.buckets[bucket] = model.buckets[bucket], state.count
    for i in range(size):
        member, literal = model.members[state.members], model.literals[literals[i]]
        member.literal, member.term, member.chain = literals[i], state.count, literal.chain
        literal.chain = state.members
        state.members += 1
    return int(state.count)


@inline_kernel
def highest_rank(model: TermModel, term: Record) -> int:
    rank = -1
    for at in range(term.start, term.end):
        rank = max(rank, model.literals[model.members[at].literal].rank)
    return rank


def live_terms(model: TermModel, wanted: Bools | bool = True) -> tuple[Array, Ints, Ints]:
    """The weights that are not zero, their terms' literals end to end, and each term's size."""
    terms = model.terms[1 : model.state["count"] + 1]
    sizes, live = (terms["end"] - terms["start"]).astype(np.int64), (terms["weight"] != 0) & wanted
    literals = model.members["literal"][1 : model.state["members"]][live.repeat(sizes)]
    return terms["weight"][live], literals.astype(np.int64), sizes[live]
