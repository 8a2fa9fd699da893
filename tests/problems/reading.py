"""What the tests of file formats share."""

import itertools

import numpy as np

from edatui.engine.plan import calls_of
from edatui.registry.catalog import Registry
from edatui.registry.discovery import built_in

BUILT_IN = Registry(sources=built_in())
SAMPLES = {name: kind.example for name, kind in BUILT_IN.formats().items()}
STRINGS = list(itertools.product((0, 1), repeat=3))


def table(objective):
    """Each string's value, or None where it is infeasible."""
    call, constraint = calls_of(objective)
    strings = map(np.array, itertools.product((0, 1), repeat=objective.n))
    return [None if constraint and constraint.one(x) > 0 else call.one(x) for x in strings]


def lines(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)
