"""Reading `when`: which levels of which other variables make a variable active."""

import graphlib
from collections.abc import Mapping
from typing import Any

from edatui.core.errors import InputError, unknown_name
from edatui.core.space.domains import MAX_CHOICES, Choices, Domain, Scalar
from edatui.core.space.values import as_list

#: The variables in a chain, each conditional on the one before.
MAX_CHAIN = 100

#: For each parent's name, the levels that it must be at.
When = dict[str, tuple[int, ...]]


def resolve(when: Mapping[str, Any], domains: Mapping[str, Domain]) -> When:
    resolved = {}
    for parent, given in sorted(when.items()):
        if parent not in domains:
            raise InputError(f"when: {unknown_name('variable', parent, domains)}")
        domain = domains[parent]
        if not isinstance(domain, Scalar):
            raise InputError(f"when: {parent!r} is not a choice or a number")
        is_choice = isinstance(domain, Choices) and domain.choices.find(given) is not None
        if is_choice or not isinstance(given, list | tuple | range | set | frozenset):
            given = [given]
        try:
            values = as_list(iter(given), "values", MAX_CHOICES)
            resolved[parent] = tuple(sorted({domain.levels_of(value)[0] for value in values}))
        except InputError as error:
            raise InputError(f"when {parent!r}: {error}") from None
    return resolved


def parents_first(whens: Mapping[str, When]) -> list[str]:
    """The names, each after those that it depends on."""
    try:
        order = list(graphlib.TopologicalSorter(whens).static_order())
    except graphlib.CycleError as error:
        cycle = error.args[1]
        path = " -> ".join(cycle)
        raise InputError(
            f"variable {cycle[0]!r}: its condition depends on itself ({path})"
        ) from None
    depth: dict[str, int] = {}
    for name in order:
        depth[name] = 1 + max(map(depth.__getitem__, whens[name]), default=0)
        if depth[name] > MAX_CHAIN:
            raise InputError(f"variable {name!r}: a chain has at most {MAX_CHAIN} conditions")
    return order
