"""The best symbols for a set of free positions, by bucket elimination (Dechter, 1999).

Positions are eliminated in reverse breadth-first order. One that would make a table too large is
held at its symbol, so the result is exact on a thin graph, and else on a large thin part of it.
"""

from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Record
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.models.terms.factor_graph import FactorGraph
from edatui.numerics.dice import below

#: The largest table, and the most cells of all messages together.
_MOST_CELLS, _STORE = 2**13, 2**22
_WIDEST = 14
# A position's `rank` is one of these, or its place in the breadth-first order.
HELD, FREE, GONE = -1, -2, -3

#: `inbox` is the first message that waits at a position, `chain` the next one after its own, and
#: `start` where its own lies in the store. `stride` is 0 outside the table being built.
NODE = np.dtype([(f, np.int64) for f in ("rank", "stride", "inbox", "chain", "start", "width")])


class Buckets(NamedTuple):
    nodes: Array
    order: Ints
    #: The positions of each message.
    scopes: Array
    table: Floats
    #: For each cell of the table, the cell of a message that adds to it.
    sources: Ints
    messages: Floats
    choices: Array


def new_buckets(n: int, symbols: int) -> Buckets:
    # The table of a pair always fits, so that a tree is solved exactly on any alphabet.
    cells = max(_MOST_CELLS, symbols**2)
    store = min(_STORE, n * cells) + n
    return Buckets(
        np.zeros(n, NODE),
        np.zeros(n, np.int64),
        np.zeros((n, _WIDEST), np.int32),
        np.zeros(cells),
        np.zeros(cells, np.int64),
        np.empty(store),
        np.empty(store, np.int8),
    )


@inline_kernel
def _links(graph: FactorGraph, position: int) -> tuple[int, int]:
    first = position * graph.symbols
    return graph.literal_starts[first], graph.literal_starts[first + graph.symbols]


@fast_kernel
def order_free(graph: FactorGraph, nodes: Array, roots: Ints, order: Ints) -> int:
    """Rank the FREE positions breadth first, from each root in turn. Gives their number."""
    count = done = 0
    for root in roots:
        if nodes[root].rank == FREE:
            nodes[root].rank, order[count], count = count, root, count + 1
        while done < count:
            first, last = _links(graph, order[done])
            done += 1
            for link in range(first, last):
                term = graph.terms[link]
                for at in range(graph.term_starts[term], graph.term_starts[term + 1]):
                    other = graph.positions[at]
                    if nodes[other].rank == FREE:
                        nodes[other].rank, order[count], count = count, other, count + 1
    return count


@inline_kernel
def _admit(work: Buckets, alphabet: Ints, position: int, other: int, cells: int, limit: int) -> int:
    """Add `other` to the table of `position`, or hold it. Gives the table's cells."""
    node, newcomer = work.nodes[position], work.nodes[other]
    if newcomer.rank < 0 or newcomer.stride:
        return cells
    if cells * alphabet[other] > limit:
        newcomer.rank = HELD
        return cells
    work.scopes[position, node.width], newcomer.stride = other, cells
    node.width += 1
    return int(cells * alphabet[other])


@inline_kernel
def _cell_of(graph: FactorGraph, nodes: Array, steps: Ints, term: int) -> int:
    """The cell where a term begins to count; -1 if a held symbol or an earlier table has it."""
    cell = 0
    for at in range(graph.term_starts[term], graph.term_starts[term + 1]):
        node = nodes[graph.positions[at]]
        if node.rank == GONE:
            return -1
        if node.rank == HELD and steps[graph.positions[at]] != graph.steps[at]:
            return -1
        cell += node.stride * graph.steps[at]
    return cell


@inline_kernel
def _choose_scope(graph: FactorGraph, work: Buckets, steps: Ints, position: int, limit: int) -> int:
    nodes, cells = work.nodes, graph.alphabet[position]
    nodes[position].stride, sender = 1, nodes[position].inbox
    while sender >= 0:
        for i in range(nodes[sender].width):
            cells = _admit(work, graph.alphabet, position, work.scopes[sender, i], cells, limit)
        sender = nodes[sender].chain
    first, last = _links(graph, position)
    for link in range(first, last):
        term = graph.terms[link]
        if _cell_of(graph, nodes, steps, term) >= 0:
            for at in range(graph.term_starts[term], graph.term_starts[term + 1]):
                cells = _admit(work, graph.alphabet, position, graph.positions[at], cells, limit)
    return int(cells)


@inline_kernel
def _tabulate(graph: FactorGraph, work: Buckets, steps: Ints, position: int, cells: int) -> None:
    """Fill the table with the sum of the position's terms, by a zeta transform."""
    table = work.table
    for cell in range(cells):
        table[cell] = 0.0
    first, last = _links(graph, position)
    for link in range(first, last):
        cell = _cell_of(graph, work.nodes, steps, graph.terms[link])
        if cell >= 0:
            table[cell] += graph.weights[graph.terms[link]]
    for i in range(work.nodes[position].width):
        other = work.scopes[position, i]
        stride, size = work.nodes[other].stride, graph.alphabet[other]
        for block in range(0, cells, stride * size):
            for step in range(1, size):
                for cell in range(block, block + stride):
                    table[cell + step * stride] += table[cell]


@inline_kernel
def _place(work: Buckets, alphabet: Ints, steps: Ints, sender: int, axis: int) -> tuple[int, int]:
    """A message's cell for the symbols outside the table, and its stride along `axis`."""
    cell, stride, along = work.nodes[sender].start, 1, 0
    for i in range(work.nodes[sender].width):
        other = work.scopes[sender, i]
        cell += 0 if work.nodes[other].stride else stride * steps[other]
        along = stride if other == axis else along
        stride *= alphabet[other]
    return cell, along


@inline_kernel
def _receive(work: Buckets, alphabet: Ints, steps: Ints, position: int, sender: int) -> None:
    sources, cells = work.sources, 1
    for i in range(-1, work.nodes[position].width):
        axis = position if i < 0 else work.scopes[position, i]
        sources[0], along = _place(work, alphabet, steps, sender, axis)
        for cell in range(cells * (alphabet[axis] - 1)):
            sources[cell + cells] = sources[cell] + along
        cells *= alphabet[axis]
    for cell in range(cells):
        work.table[cell] += work.messages[sources[cell]]


@inline_kernel
def _post(work: Buckets, sender: int) -> None:
    """Leave a message with the next of its positions to be eliminated, if it has one."""
    rank = -1
    for i in range(work.nodes[sender].width):
        rank = max(rank, work.nodes[work.scopes[sender, i]].rank)
    if rank >= 0:
        receiver = work.nodes[work.order[rank]]
        work.nodes[sender].chain, receiver.inbox = receiver.inbox, sender


@fast_kernel
def eliminate(
    graph: FactorGraph, work: Buckets, dice: Record, steps: Ints, count: int, most_cells: int
) -> int:
    """Optimise `steps` on the `count` ordered positions. Gives the cells that it went through."""
    nodes, alphabet, used = work.nodes, graph.alphabet, 0
    for rank in range(count - 1, -1, -1):
        position = work.order[rank]
        node, size, cells = nodes[position], alphabet[position], 0
        if node.rank != HELD:
            limit = min(most_cells, (work.messages.size - used) // (rank + 1) * size)
            cells = _choose_scope(graph, work, steps, position, limit)
            _tabulate(graph, work, steps, position, cells)
        sender = node.inbox
        while sender >= 0:
            following = nodes[sender].chain
            if cells:
                _receive(work, alphabet, steps, position, sender)
            else:
                _post(work, sender)
            sender = following
        if cells:
            node.start, node.rank, node.stride, favoured = used, GONE, 0, below(dice, size)
            for first in range(0, cells, size):
                best = favoured
                for step in range(size):
                    best = step if work.table[first + step] > work.table[first + best] else best
                work.messages[used], work.choices[used] = work.table[first + best], best
                used += 1
            for i in range(node.width):
                nodes[work.scopes[position, i]].stride = 0
            _post(work, position)
    for rank in range(count):
        position = work.order[rank]
        if nodes[position].rank == GONE:
            steps[position] = work.choices[_place(work, alphabet, steps, position, position)[0]]
    return used
