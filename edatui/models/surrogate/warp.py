"""From scores to the targets that the process models."""

import numpy as np

from edatui.core.arrays import Floats


def standardised(values: Floats) -> Floats:
    centred = values - values.sum() / len(values)
    return np.asarray(centred / (np.sqrt(centred @ centred / len(values)) or 1.0))


def normal_scores(scores: Floats) -> Floats:
    """The normal quantile of each score's rank, so that no outlier or unit sets the scale."""
    from scipy.special import ndtri

    ordered = np.sort(scores)
    twice_ranks = ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")
    return standardised(ndtri(twice_ranks / (2 * len(scores))))
