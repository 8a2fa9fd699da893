"""Dividing rows so that those of one group, such as one patient's, stay together."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, StratifiedGroupKFold

from edatui import EdatuiWarning
from edatui_sklearn.problem import Features

Array = NDArray[Any]
Folds = list[tuple[Array, Array]]

#: Groups differ in size and in their classes, so the test is the most even of this many draws.
_DRAWS = 50


def divide_groups(
    groups: Array, strata: Array, needs_every_class: bool, problem: Features
) -> tuple[Array, Array, Folds]:
    """The training rows, the test rows, and the folds as places among the training rows."""
    totals, share, count = np.bincount(strata), problem.test_fraction, len(np.unique(groups))

    def is_usable(rest: Array, held: Array) -> bool:
        learnt, scored = len(np.unique(strata[rest])), len(np.unique(strata[held]))
        if needs_every_class:
            return learnt == scored == len(totals)
        return learnt >= min(len(totals), 2) and len(held) >= 2

    def unevenness(split: tuple[Array, Array]) -> float:
        tested = np.bincount(strata[split[1]], minlength=len(totals))
        return float(np.abs(tested / totals - share).max())

    size = min(max(round(share * count), 1), count - 2)
    draws = GroupShuffleSplit(_DRAWS, test_size=size, random_state=problem.split)
    usable = [d for d in draws.split(strata, groups=groups) if is_usable(*d)] if size > 0 else []
    if usable:
        train, test = min(usable, key=unevenness)
        for number in range(min(problem.folds, count - size), 1, -1):
            folds = _folds(groups[train], strata[train], number, problem.split)
            if all(is_usable(train[rest], train[held]) for rest, held in folds):
                if number < problem.folds:
                    message = f"there are {number} folds, as its {count} groups allow no more"
                    warnings.warn(f"{problem.file}: {message}", EdatuiWarning, stacklevel=2)
                return train, test, folds
    what = ", each with every class" if len(totals) > 1 else ""
    raise ValueError(f"its {count} groups are too few for two folds and a test{what}")


def _folds(groups: Array, strata: Array, count: int, seed: int) -> Folds:
    if strata.any() and np.bincount(strata).max() >= count:
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    else:
        splitter = GroupKFold(count)
    with warnings.catch_warnings():
        # Of a class that is rarer than the folds are many. The caller judges the folds.
        warnings.simplefilter("ignore", UserWarning)
        return list(splitter.split(strata, strata, groups))
