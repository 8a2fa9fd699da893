"""The models' functional ANOVA, over the region of `Factors`, as draws from their posteriors."""

from collections import defaultdict

import numpy as np

from edatui.core.arrays import Floats, Ints
from edatui.report.model.ensemble import Ensemble, Posterior
from edatui.report.model.factors import Factors

#: Draws over all models. A model that would get fewer than the second number is left out.
_DRAWS, _FEWEST_DRAWS = 300, 5
#: What no listed product explains is known only to within this standard deviation, in logs.
_UNLISTED_SPREAD = 0.7
#: Trials that crowd say less of the whole region than a model takes them to. So each factor's
#: effects are in further doubt: in logs, by this times the sample's crowding, up to so much.
_CROWDING_SPREAD, _MOST_SPREAD = 0.8, 0.4

#: The numbers of some factors, in rising order.
Term = tuple[int, ...]


class _Part:
    """One model's draws."""

    def __init__(
        self,
        factors: Factors,
        model: Posterior,
        count: int,
        spread: float,
        rng: np.random.Generator,
    ) -> None:
        self.products, self.draws = model.products, model.draws(count, rng)
        logs = dict(
            zip(factors.varied, rng.normal(0, spread, (len(factors.varied), count)), strict=True)
        )
        self.places: dict[Term, list[int]] = defaultdict(list)
        for place, product in enumerate(self.products):
            self.places[factors.of(product)].append(place)
        variances = {}
        for term, places in self.places.items():
            own = self.draws[:, places]
            covariance = factors.covariance([self.products[place] for place in places])
            variances[term] = np.vecdot(own @ covariance, own)
            variances[term] *= np.exp(2 * sum(map(logs.__getitem__, term)) / len(term) ** 0.5)
        unlisted = model.unlisted()[:, None] * rng.lognormal(2 * spread**2, _UNLISTED_SPREAD, count)
        total = np.maximum(sum(variances.values()) + unlisted.sum(axis=0), np.finfo(float).tiny)
        self.of_term = {term: variance / total for term, variance in variances.items()}
        self.of_factor = dict(zip(factors.varied, unlisted / total, strict=True))
        for term, shares in self.of_term.items():
            for factor in term:
                self.of_factor[factor] += shares / len(term)


class Decomposition:
    """Each method gives a row for each draw."""

    def __init__(self, ensemble: Ensemble) -> None:
        self._factors, rng = ensemble.sample.factors, np.random.default_rng(0)
        counts = ((model, round(_DRAWS * weight)) for model, weight in ensemble.members)
        spread = min(_CROWDING_SPREAD * ensemble.sample.crowding, _MOST_SPREAD)
        #: The further doubt of each effect, as a share of it. The shares hold it; `effects` do not.
        self.spread = spread = 0.0 if ensemble.is_exact else spread
        self._parts = [
            _Part(self._factors, m, n, spread, rng) for m, n in counts if n >= _FEWEST_DRAWS
        ]

    def of_factor(self, factor: int) -> Floats:
        """Its share alone, and an equal part of that of each of its interactions."""
        return np.concatenate([part.of_factor[factor] for part in self._parts])

    def of_term(self, term: Term) -> Floats:
        return np.concatenate([p.of_term.get(term, np.zeros(len(p.draws))) for p in self._parts])

    def effects(self, terms: list[Term], bins: dict[int, Ints]) -> Floats:
        """The sum of these terms, with a column for each place in the arrays of factors' bins."""
        found, shapes, size = [], self._factors.shapes, len(next(iter(bins.values())))
        for part in self._parts:
            places = [place for term in terms for place in part.places.get(term, ())]
            design = np.ones((len(places), size))
            for row, place in zip(design, places, strict=True):
                for contrast in part.products[place]:
                    row *= shapes[contrast][bins[self._factors.owner[contrast]]]
            found.append(part.draws[:, places] @ design)
        return np.concatenate(found)
