"""Each variable's share of the variation, its effects, and the interactions.

These are the terms of the model's functional ANOVA, over the region of `Factors`.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from edatui.core.arrays import Floats, Ints, Strings
from edatui.core.space.space import Space
from edatui.core.text import shortened
from edatui.report.factors import Factor, Factors, Naming
from edatui.report.fitting import Doubt, Fitted, fit_trials
from edatui.report.regression import Model
from edatui.report.selection import supported

#: Draws from the posterior, over all models; and the quantiles that make a 90% interval.
_DRAWS, _QUANTILES = 240, (0.05, 0.95)
#: A scale's effect is given at no more than this many of its values.
_MOST_POINTS = 16
#: A term counts towards one of more factors, unless it is this many times as large.
_APART = 4.0
#: The trials are said to crowd from this `Factor.crowding` on, in the mean.
_CROWDED = 0.1
#: Shares are given to this many decimals, which hides rounding errors.
_DECIMALS = 9

#: The numbers of some factors, in rising order.
Term = tuple[int, ...]


@dataclass(frozen=True)
class Effect:
    """The mean value where a factor has this label, less the mean over all its labels."""

    label: str
    change: float
    error: float
    trials: int


@dataclass(frozen=True)
class FactorShare:
    """`share` holds an equal part of each of its interactions, and `alone` holds none."""

    name: str
    variable: str
    share: float
    low: float
    high: float
    alone: float
    ordered: bool
    effects: list[Effect]


class Interaction(dict[str, Any]):
    """A dict, as in the JSON, whose keys are also attributes."""

    @property
    def variables(self) -> list[str]:
        return list(self["variables"])

    @property
    def share(self) -> float:
        return float(self["share"])


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis:
    #: Why nothing is claimed. Then each importance is 0, and the lists are empty.
    doubt: str | None = None
    fit: float | None
    #: How many different configurations the model was given.
    configurations: int
    importance: dict[str, float]
    #: Where the shares and effects hold, in words.
    region: str = ""
    #: Largest first. A factor that the trials did not vary is left out.
    factors: list[FactorShare] = field(default_factory=list)
    interactions: list[Interaction] = field(default_factory=list)


def analyse(strings: Strings, values: Floats, space: Space | Ints) -> Analysis:
    """Of some trials, in a space or on an alphabet. Those with no finite value are left out."""
    naming = Naming(space)
    return analysis_of(fit_trials(strings, values, naming.layout), naming)


def analysis_of(fitted: Fitted | Doubt, naming: Naming) -> Analysis:
    importance = dict.fromkeys(naming.variables, 0.0)
    if isinstance(fitted, Doubt):
        counted = fitted.configurations
        return Analysis(
            doubt=fitted.reason, fit=fitted.fit, configurations=counted, importance=importance
        )
    factors, rng = fitted.sample.factors, np.random.default_rng(0)
    count = _DRAWS // len(fitted.models)
    parts = [_Decomposition(factors, model, model.draws(count, rng)) for model in fitted.models]
    shares = [_factor_share(factor, parts, fitted, naming) for factor in factors.varied.values()]
    for one in shares:
        importance[one.variable] += one.share
    return Analysis(
        fit=fitted.fit,
        configurations=len(fitted.sample),
        importance=dict(sorted(importance.items(), key=lambda entry: -entry[1])),
        region=_region(fitted, naming),
        factors=sorted(shares, key=lambda one: -one.share),
        interactions=_interactions(fitted, parts[0], naming),
    )


def _region(fitted: Fitted, naming: Naming) -> str:
    levels, varied = fitted.levels, fitted.sample.factors.varied
    narrowed = (f.index for f in varied.values() if f.span < naming.layout.sizes[f.index])
    text = "Shares and effects hold over the whole space, with each value equally likely"
    if names := list(map(naming.name, narrowed)):
        text += f", but for the values that were never tried of {shortened(', '.join(names), 80)}"
    crowding = np.mean([factor.crowding(levels[:, index]) for index, factor in varied.items()])
    if crowding > _CROWDED and not fitted.models[0].is_exact:
        text += ". The trials crowd in one part of it, so elsewhere the model has little to go on"
    if fitted.cut:
        low, high = fitted.cut
        text += (
            f". Extreme values hid the rest, so all were cut to between {low:.4g} and {high:.4g}"
        )
    return f"{text}."


class _Decomposition:
    """One model's shares: an array for each term or factor, with a number for each draw."""

    def __init__(self, factors: Factors, model: Model, draws: Floats) -> None:
        self._factors, self._model, self._draws = factors, model, draws
        self._places: dict[Term, list[int]] = defaultdict(list)
        for place, product in enumerate(model.products[1:], 1):
            self._places[factors.of(product)].append(place)
        variances = {}
        for term, places in self._places.items():
            covariance = factors.covariance([model.products[place] for place in places])
            variances[term] = np.vecdot(draws[:, places] @ covariance, draws[:, places])
        total = np.maximum(sum(variances.values()), np.finfo(float).tiny)
        self.of_term: dict[Term, Floats] = defaultdict(lambda: np.zeros(len(draws)))
        self.of_factor: dict[int, Floats] = defaultdict(lambda: np.zeros(len(draws)))
        for term, variance in variances.items():
            self.of_term[term] = variance / total
            for factor in term:
                self.of_factor[factor] += self.of_term[term] / len(term)

    def effects(self, factor: Factor) -> Floats:
        """A row for each draw, and a column for each bin."""
        places = self._places.get((factor.index,), [])
        shapes = [self._factors.shapes[self._model.products[place][0]] for place in places]
        return self._draws[:, places] @ np.reshape(shapes, (len(places), len(factor.levels)))


def _factor_share(
    factor: Factor, parts: list[_Decomposition], fitted: Fitted, naming: Naming
) -> FactorShare:
    index, size = factor.index, len(factor.levels)
    shares = np.concatenate([part.of_factor[index] for part in parts])
    alone = np.concatenate([part.of_term[index,] for part in parts])
    changes = np.concatenate([part.effects(factor) for part in parts])
    bins = factor.bins(fitted.levels[:, index])
    points = np.arange(size)
    if factor.is_scale and size > _MOST_POINTS:
        points = np.linspace(0, size - 1, _MOST_POINTS).round().astype(np.int64)
    nearest = np.searchsorted((points[1:] + points[:-1]) / 2, bins[bins >= 0])
    labels = [
        "(others)" if factor.has_others and at == size - 1 else naming.label(index, level)
        for at, level in zip(points.tolist(), factor.levels[points].tolist(), strict=True)
    ]
    means, errors = changes.mean(axis=0)[points], changes.std(axis=0)[points]
    trials = np.bincount(nearest, minlength=len(points)).tolist()
    effects = map(
        Effect, labels, (fitted.unit * means).tolist(), (fitted.unit * errors).tolist(), trials
    )
    figures = np.round([shares.mean(), *np.quantile(shares, _QUANTILES), alone.mean()], _DECIMALS)
    share, low, high, own = figures.tolist()
    return FactorShare(
        naming.name(index),
        naming.variable(index),
        share,
        min(low, share),
        max(high, share),
        own,
        factor.is_scale,
        list(effects),
    )


def _interactions(fitted: Fitted, part: _Decomposition, naming: Naming) -> list[Interaction]:
    """A part of three variables has terms of each two as well, which count towards it."""
    factors = fitted.sample.factors
    terms = {factors.of(product) for product in supported(fitted.sample, fitted.models[0])}
    own = {term: float(shares.mean()) for term, shares in part.of_term.items() if len(term) > 1}
    named: dict[Term, float] = {}
    for term in sorted(own, key=lambda term: (-len(term), -own[term])):
        wholes = [w for w in named if set(term) < set(w) and own[term] <= _APART * own[w]]
        for whole in wholes:
            named[whole] += own[term] / len(wholes)
        if term in terms and not wholes:
            named[term] = own[term]
    return [
        Interaction(variables=list(map(naming.name, term)), share=round(share, _DECIMALS))
        for term, share in sorted(named.items(), key=lambda entry: -entry[1])
    ]
