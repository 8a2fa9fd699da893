"""The best strings, between the evaluator's form of them and the session's."""

from collections.abc import Iterable

import numpy as np

from edatui.core.door import VALUELESS
from edatui.engine.estimate import Estimate
from edatui.evaluator.evaluator import scored
from edatui.evaluator.top_strings import SLOTS, Scored
from edatui.session.records import Standing


def best_in(standing: Standing, sign: float) -> list[Scored]:
    columns = zip(
        standing.strings, standing.values, standing.found_at, standing.feasible, strict=True
    )
    return [scored(string, value, at, sign, feasible) for string, value, at, feasible in columns]


def merged(*lists: Iterable[Scored]) -> list[Scored]:
    """The best distinct strings of several lists. For one string, the first list is believed."""
    distinct: dict[bytes, Scored] = {}
    for some in lists:
        for one in some:
            if one.score > VALUELESS:
                distinct.setdefault(one.string.tobytes(), one)
    return sorted(distinct.values(), key=lambda one: (-one.score, one.found_at))[:SLOTS]


def standing_of(best: list[Scored], n: int, draws: Estimate | None) -> Standing:
    """`draws` are those of the first string, if its value is a mean."""
    return Standing(
        strings=np.array([one.string for one in best], np.int8).reshape(-1, n),
        values=[one.value for one in best],
        feasible=[one.feasible for one in best],
        found_at=[one.found_at for one in best],
        samples=draws.count if draws else 1,
        value_error=draws.error if draws and np.isfinite(draws.error) else None,
    )
