"""From scores to the targets that the process models."""

import numpy as np

from edatui.core.arrays import Floats

#: More finds good trials sooner, and less finds the very best sooner.
_SIZE_SHARE = 0.35


def _standardised(values: Floats) -> Floats:
    centred = values - values.sum() / len(values)
    return np.asarray(centred / (np.sqrt(centred @ centred / len(values)) or 1.0))


def plain_scores(scores: Floats) -> Floats:
    """The scores, only shifted and scaled, so that a sum stays a sum."""
    finite = scores[np.isfinite(scores)]
    if not finite.size:
        return np.zeros(len(scores))
    return _standardised(np.minimum(scores, finite.max()) / (np.abs(finite).max() or 1.0))


def log_scores(scores: Floats) -> Floats:
    """Their logs, if they have one sign, so that a product becomes a sum, as times often are."""
    one_sign = scores.min() > 0 or scores.max() < 0
    return plain_scores(np.sign(scores) * np.log(np.abs(scores)) if one_sign else scores)


def usual_scores(scores: Floats) -> Floats:
    """Mostly the ranks' normal scores. The rest is size, since ranks magnify a crowded top.

    Scores below 0 are mostly costs, whose ratios matter more than their differences.
    """
    sizes = log_scores(scores) if scores.max() < 0 else plain_scores(scores)
    return _standardised((1 - _SIZE_SHARE) * normal_scores(scores) + _SIZE_SHARE * sizes)


def normal_scores(scores: Floats) -> Floats:
    """The normal quantile of each score's rank, so that no outlier or unit sets the scale."""
    from scipy.special import ndtri

    ordered = np.sort(scores)
    twice_ranks = ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")
    return _standardised(ndtri(twice_ranks / (2 * len(scores))))
