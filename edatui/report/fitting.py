"""From trials to a model of them, and whether cross-validation bears that model out."""

import math
from dataclasses import dataclass, replace

import numpy as np

from edatui.core.arrays import Floats, Ints, Strings
from edatui.core.space.layout import Layout
from edatui.numerics.blas import one_blas_thread
from edatui.report.factors import Factors, contrast_count
from edatui.report.regression import Model, Sample, columns
from edatui.report.selection import Stepwise

FEWEST_CONFIGURATIONS = 16
#: A poorer fit supports no claim. Nor does one below _LUCK / configurations, which chance reaches.
_LEAST_FIT, _LUCK = 0.15, 8.0
_FOLDS = 5
#: Limits on the time and memory: rows and levels that are read, and rows and numbers in a model.
_READ_ROWS, _READ_CELLS = 200_000, 10_000_000
_MODEL_ROWS, _MODEL_CELLS, _MOST_CONTRASTS = 3_000, 10_000_000, 20_000
#: Repeats average out the noise but not the model's own error, so together they weigh at most this.
_MOST_WEIGHT = 4.0
#: This share of the values at either end may be cut back. That is tried if it takes away this much
#: of the variance, and kept if it leaves at most this much of the error.
_CUTS = ((0.03, 0.95), (0.1, 0.25), (0.25, 0.25))
_CUT_VARIANCE, _CUT_ERROR = 0.8, 0.9


@dataclass(frozen=True, eq=False)
class Fitted:
    #: The levels of the distinct configurations that have a value, or of a random part of them.
    levels: Ints
    sample: Sample
    #: The model of all of those, and then the models of the folds.
    models: list[Model]
    fit: float
    #: A target of 1 stands for so much of the objective's value.
    unit: float = 1.0
    #: The values were cut back to this range, if they were.
    cut: tuple[float, float] | None = None

    @property
    def misfit(self) -> float:
        """The standard deviation of one trial about the model."""
        return 0.0 if self.models[0].is_exact else self.unit * math.sqrt(self.models[0].noise)

    def differences(self, levels: Ints, other: Ints) -> tuple[Floats, Floats]:
        """Each row's value less that of `other`, and the standard error of that."""
        model, contrasts = (
            self.models[0],
            self.sample.factors.contrasts_at(np.vstack((other, levels))),
        )
        design = columns(contrasts, model.products)
        design = design[:, 1:] - design[:, :1]
        errors = self.misfit * np.linalg.norm(model.root @ design, axis=0)
        return self.unit * (model.mean @ design), errors


@dataclass(frozen=True)
class Doubt:
    """Why the trials support no model."""

    reason: str
    configurations: int
    fit: float | None = None


def some_rows(count: int, most: int) -> Ints:
    """All of `count` rows, or a random `most` of them in their order: always the same ones."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def rows_to_read(count: int, layout: Layout) -> Ints:
    return some_rows(count, min(_READ_ROWS, _READ_CELLS // layout.sizes.size))


def distinct(rows: Ints) -> tuple[Ints, Ints]:
    """The first of each set of equal rows, and for each row the number of its set."""
    keys = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def mean_of(values: Floats, sets: Ints) -> Floats:
    """Of each set. They are divided first, since a sum of huge values would overflow."""
    return np.asarray(np.bincount(sets, values / np.bincount(sets)[sets]), np.float64)


def fit_trials(strings: Strings, values: Floats, layout: Layout) -> Fitted | Doubt:
    if (contrasts := contrast_count(layout)) > _MOST_CONTRASTS:
        return Doubt(f"the variables have over {_MOST_CONTRASTS:,} effects, too many to model", 0)
    rows = np.flatnonzero(np.isfinite(values))
    rows = rows[rows_to_read(len(rows), layout)]
    levels, size = layout.levels(strings[rows]), float(np.abs(values[rows]).max(initial=0)) or 1.0
    # Repeats become one row, so none can predict its twin in another fold.
    firsts, sets = distinct(levels)
    kept = some_rows(len(firsts), min(_MODEL_ROWS, _MODEL_CELLS // (contrasts + 1)))
    if (count := len(kept)) < FEWEST_CONFIGURATIONS:
        needed = f"it takes {FEWEST_CONFIGURATIONS} different configurations with a value"
        return Doubt(f"there are too few trials: {needed}, and there are {count}", count)
    repeats = np.bincount(sets)[kept]
    means = mean_of(values[rows] / size, sets)[kept]
    if np.ptp(means) < 1e-14:
        return Doubt("every configuration gave the same value", count)
    levels = levels[firsts[kept]]
    factors = Factors(layout, levels)
    weights = repeats * _MOST_WEIGHT / (repeats + _MOST_WEIGHT - 1)
    sample = Sample(factors, factors.contrasts_at(levels), means, weights)
    with one_blas_thread():
        found = _validated(levels, sample, size)
        variance = means.var()
        for tail, wanted in _CUTS:
            low, high = np.quantile(means, [tail, 1 - tail], method="nearest").tolist()
            cut = means.clip(low, high)
            if found.fit < wanted and low < high and cut.var() < _CUT_VARIANCE * variance:
                other, variance = _validated(levels, replace(sample, targets=cut), size), cut.var()
                if 1 - other.fit < _CUT_ERROR * (1 - found.fit):
                    found = replace(other, cut=(low * size, high * size))
    if found.fit < max(_LEAST_FIT, _LUCK / count):
        reason = f"the fit is poor: the model's cross-validated R² is {found.fit:.2f}"
        return Doubt(reason, count, found.fit)
    return found


def _validated(levels: Ints, given: Sample, size: float) -> Fitted:
    """Each fold chooses its own terms and variances, so the fit owes nothing to hindsight."""
    spread = float(given.targets.std())
    sample = replace(given, targets=(given.targets - given.targets.mean()) / spread)
    search = Stepwise(sample)
    strict = search.strict()
    models = [search.lenient(strict)]
    if models[0].is_exact:
        # Chance makes no exact fit, and a fold could lack the trials that it takes to find it.
        errors = sample.held_out_errors(models[0])
    else:
        folds = np.random.default_rng(0).permutation(len(sample)) % _FOLDS
        errors = sample.targets.copy()
        for held in (folds == fold for fold in range(_FOLDS)):
            search = Stepwise(sample.only(~held))
            model = search.strict()
            models.append(model if models[0] is strict else search.lenient(model))
            errors[held] -= models[-1].predict(sample.contrasts[:, held])
    return Fitted(levels, sample, models, 1 - float(np.square(errors).mean()), spread * size)
