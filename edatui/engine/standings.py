"""The best strings, between the evaluator's form of them and the session's."""

from collections.abc import Iterable

import numpy as np

from edatui.core.arrays import Array
from edatui.core.door import VALUELESS
from edatui.evaluator.evaluator import score_of, score_of_violation
from edatui.evaluator.top_strings import SEATS, Leader
from edatui.session.records import Standing


def leader_of(
    string: Array, value: float, found_at: int, sign: float, feasible: bool = True
) -> Leader:
    value = float(value)
    score = score_of(value, sign) if feasible else score_of_violation(value)
    return Leader(score, value, found_at, string.astype(np.int64))


def leaders_in(standing: Standing, sign: float) -> list[Leader]:
    columns = zip(
        standing.strings, standing.values, standing.found_at, standing.feasible, strict=True
    )
    return [leader_of(string, value, at, sign, feasible) for string, value, at, feasible in columns]


def merged(*lists: Iterable[Leader]) -> list[Leader]:
    """The best distinct strings of several lists. For one string, the first list is believed."""
    distinct: dict[bytes, Leader] = {}
    for leaders in lists:
        for leader in leaders:
            if leader.score > VALUELESS:
                distinct.setdefault(leader.string.tobytes(), leader)
    return sorted(distinct.values(), key=lambda leader: (-leader.score, leader.found_at))[:SEATS]


def standing_of(leaders: list[Leader], n: int, samples: int) -> Standing:
    return Standing(
        strings=np.array([leader.string for leader in leaders], np.int8).reshape(-1, n),
        values=[leader.value for leader in leaders],
        feasible=[leader.feasible for leader in leaders],
        found_at=[leader.found_at for leader in leaders],
        samples=samples,
    )
