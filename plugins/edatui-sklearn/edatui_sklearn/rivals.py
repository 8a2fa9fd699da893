"""Other choices that score as well as the best, as far as the folds can tell."""

import math
import statistics
from collections.abc import Iterable
from typing import Any

#: Equal scores may differ by this much, having been added up in another order.
_ROUNDING = 1e-12


def rivals(
    best: list[str], fold_scores: list[float], tried: Iterable[tuple[list[str], float]]
) -> dict[str, Any]:
    """By the one-standard-error rule: they lie within the error of the best's mean."""
    error = statistics.stdev(fold_scores) / math.sqrt(len(fold_scores))
    lowest = statistics.fmean(fold_scores) - error - _ROUNDING
    close = {tuple(names): score for names, score in tried if score >= lowest and names != best}
    facts: dict[str, Any] = {"standard_error": error, "others_as_good": len(close)}
    if close:
        smallest = min(close, key=lambda names: (len(names), -close[names]))
        others = (
            "1 other choice scores" if len(close) == 1 else f"{len(close):,} other choices score"
        )
        if len(smallest) < len(best):
            facts["smallest_as_good"] = list(smallest)
        facts["note"] = f"{others} as well, within the folds' standard error of {error:.2g}"
    return facts
