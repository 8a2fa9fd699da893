"""What is measured before any term: the noise, each literal alone, the link and the rounding."""

import math
from collections.abc import Iterator

import numpy as np

from edatui.algorithms.auto import tuning
from edatui.core.arrays import Bools, Floats, Ints, Strings
from edatui.core.search import Search
from edatui.models.terms.link import LARGEST_SCORE, NO_LINK, linked_all
from edatui.models.terms.link_fit import fit_link, unexplained_share

#: Scores are trusted to this share of their size, unless they show that they are coarser.
_SCORE_PRECISION = 5e-14


class Unsuited(Exception):
    """Probes can teach no more: as a rule, since the objective is no sum of small parts."""


class TooNoisy(Unsuited):
    """The noise would hide most terms from a test of one probe."""


class Calibration:
    """Its fields hold once `measure` has ended. Scores are kept as they came, without the link."""

    def __init__(self, search: Search, reference: Strings, score: float, singles: Floats) -> None:
        """`singles` has the score of each step at each position, or NaN where that is unknown."""
        self._search, self.reference, self.base = search, reference, score
        steps = np.arange(search.symbols)
        self.literals = np.flatnonzero((steps > 0) & (steps < search.alphabet[:, None]))
        #: By literal; and for some random pairs of literals that work alone.
        self.singles = singles.ravel().copy()
        self.pairs, self.pair_scores = np.zeros((0, 2), np.int64), np.zeros(0)
        self.link, self.repeats, self.noise, self.rounding = NO_LINK, 1, 0.0, 0.0
        #: The mean size of a literal's effect.
        self.effect = 0.0
        #: The share of those pairs that interact: with the link, and as the scores come.
        self.density = self.raw_density = 0.0

    @property
    def working(self) -> Ints:
        """The literals that do not fail alone."""
        return self.literals[np.abs(self.singles[self.literals]) < LARGEST_SCORE]

    @property
    def has_ties(self) -> bool:
        """Whether many literals score the same. Terms are then likely to cancel, and mislead."""
        return np.unique(self.singles[self.working]).size < tuning.UNTIED_SHARE * self.working.size

    def measure(self) -> Iterator[None]:
        if self._search.noisy:
            yield from self._measure_noise()
        yield from self._measure_singles(self.literals)
        if not (abs(self.base) < LARGEST_SCORE and self.working.size):
            raise Unsuited
        quadruples = self._sample_pairs(tuning.SAMPLED_PAIRS)
        yield
        doubts_rounding = self._measure_rounding(quadruples)
        if doubts_rounding or self._doubts_density(quadruples):
            quadruples = self._sample_pairs(2 * tuning.SAMPLED_PAIRS)
            self._measure_rounding(quadruples)
        self._refuse_loud_noise(self.effect)
        self.raw_density = self.density
        if not self.noise and _is_curved(quadruples):
            yield from self._find_link(quadruples)

    def _doubts_density(self, quadruples: Floats) -> bool:
        """Whether so few pairs may seem dense by chance, or are too few to show a link."""
        telling = _are_telling(quadruples).sum()
        if self.density * len(quadruples) > tuning.CURVED_PAIR_SHARE * telling:
            return bool(telling < tuning.FEWEST_TELLING_PAIRS)
        return tuning.DENSE <= self.density < 2 * tuning.DENSE and not self.has_ties

    def _sample_pairs(self, count: int) -> Floats:
        """Measure more pairs. Gives, for all so far, the scores with neither, either and both."""
        pairs = self._search.rng.choice(self.working, (count, 2))
        pairs = pairs[np.ptp(pairs // self._search.symbols, axis=1) > 0]
        self.pairs = np.concatenate((self.pairs, pairs))
        self.pair_scores = np.append(self.pair_scores, self._scores(pairs))
        bases = np.full(len(self.pairs), self.base)
        return _whole(np.column_stack((bases, self.singles[self.pairs], self.pair_scores)))

    def _changed(self, string: Strings, literals: Ints) -> Strings:
        """The string as it is changed by each row of literals."""
        positions, steps = np.divmod(literals, self._search.symbols)
        rows = string[None].repeat(len(literals), axis=0)
        symbols = (string[positions] + steps) % self._search.alphabet[positions]
        np.put_along_axis(rows, positions, symbols, axis=1)
        return rows

    def _scores(self, literals: Ints) -> Floats:
        return np.asarray(self._search.evaluate(self._changed(self.reference, literals)))

    def _measure_singles(self, literals: Ints) -> Iterator[None]:
        unknown = literals[np.isnan(self.singles[literals])]
        for start in range(0, unknown.size, tuning.MOST_BISECTIONS):
            batch = unknown[start : start + tuning.MOST_BISECTIONS]
            self.singles[batch] = self._scores(batch[:, None])
            yield

    def _measure_noise(self) -> Iterator[None]:
        """A few repeats show whether the noise is too loud. Only if it is not do more follow."""
        wanted = np.clip(
            self.literals.size // tuning.LITERALS_A_REPEAT,
            tuning.FEWEST_REFERENCE_REPEATS,
            tuning.MOST_REFERENCE_REPEATS,
        )
        yield from self._measure_singles(
            self._search.rng.permutation(self.literals)[: tuning.FIRST_NOISE_SINGLES]
        )
        draws = np.zeros(0)
        for count in (tuning.FIRST_NOISE_REPEATS, wanted - tuning.FIRST_NOISE_REPEATS):
            fresh = self._scores(np.zeros((count, 0), np.int64))
            draws = np.append(draws, fresh[np.abs(fresh) < LARGEST_SCORE])
            yield
            if draws.size < 2 or not self.working.size:
                raise Unsuited
            self.base, self.repeats = float(draws.mean()), draws.size
            self.noise = math.hypot(*(draws - self.base)) / math.sqrt(draws.size - 1)
            # So few singles may all be among those that matter least.
            self._refuse_loud_noise(2 * np.abs(self.singles[self.working] - self.base).mean())

    def _refuse_loud_noise(self, effect: float) -> None:
        if self.noise > tuning.LOUDEST_NOISE * effect:
            raise TooNoisy

    def _measure_rounding(self, quadruples: Floats) -> bool:
        """Most pairs do not interact, so slight misses on many are rounding. True if in doubt."""
        base = float(linked_all(self.link, np.array(self.base)))
        singles = linked_all(self.link, self.singles[self.working])
        self.effect = float(np.abs(singles - base).mean())
        # The scores of random strings are about this far from the reference's.
        reach = self.effect * singles.size / self._search.symbols
        self.rounding = _SCORE_PRECISION * max(abs(base), reach)
        misses = np.abs(_misses(linked_all(self.link, quadruples)))
        slight = misses[(misses > self.rounding) & (misses < tuning.SLIGHT_MISS * self.effect)]
        is_rounded = slight.size > max(
            tuning.ROUNDED_PAIR_SHARE * _are_telling(quadruples).sum(), tuning.CHANCE_SLIGHT_MISSES
        )
        if is_rounded and not self.noise:
            self.rounding = float(np.median(slight))
        seen, single = np.append(singles, quadruples), np.finfo(np.float32)
        if (
            (seen % 1).any()
            and np.abs(seen).max() < float(single.max)
            and (np.float32(seen) == seen).all()
        ):
            self.rounding = max(self.rounding, np.abs(seen).max() * float(single.eps))
        # A miss holds four scores, and so twice the noise of one.
        interacting = misses > 4 * self.rounding + 2 * tuning.SURE_MISS * self.noise
        self.density = float(interacting.sum() / max(misses.size, 1))
        return bool(slight.size and not is_rounded and not self.noise)

    def _find_link(self, near: Floats) -> Iterator[None]:
        """Measure a few literals' effects at each rung of a ladder that changes all others."""
        search, literals = self._search, self._search.rng.permutation(self.working)
        literals = literals[np.sort(np.unique(literals // search.symbols, return_index=True)[1])]
        # A literal of little effect says little.
        effects = np.abs(self.singles[literals] - self.base)
        chosen = np.flatnonzero(effects >= np.median(effects))[: tuning.LADDER_LITERALS]
        # The literal 0 changes nothing.
        probed, others = np.append(0, literals[chosen]), np.delete(literals, chosen)
        # With the worst changes first it falls further than any path, and fastest at its start.
        others = others[np.argsort(self.singles[others], kind="stable")]
        cuts = np.ceil(others.size * np.linspace(0, 1, tuning.MOST_RUNGS + 1)[1:] ** 1.5).astype(
            int
        )
        rungs = [np.append(self.base, self.singles[probed[1:]])]
        for batch in np.array_split(
            cuts := np.unique(cuts), cuts.size // tuning.RUNGS_IN_A_BATCH + 1
        ):
            strings = [self._changed(self.reference, others[None, :cut])[0] for cut in batch]
            rows = np.concatenate([self._changed(string, probed[:, None]) for string in strings])
            rungs += list(search.evaluate(rows).reshape(-1, probed.size))
            yield
        ladder = np.array(rungs)
        steps = [
            np.hstack((ladder[:-1, [0, i]], ladder[1:, [0, i]])) for i in range(1, probed.size)
        ]
        quadruples = _whole(np.concatenate((near, *steps)))
        fit = fit_link(quadruples[_are_telling(quadruples)])
        if fit.error < tuning.USELESS_LINK:
            self.link = fit.link
            self._measure_rounding(near)
            self.noise = max(tuning.LINK_MARGIN * fit.error, tuning.LEAST_LINK_NOISE) * self.effect
            self._measure_rounding(near)


def _whole(quadruples: Floats) -> Floats:
    """Those of which no probe failed."""
    return quadruples[(np.abs(quadruples) < LARGEST_SCORE).all(axis=1)]


def _misses(quadruples: Floats) -> Floats:
    return np.asarray(quadruples[:, 3] - quadruples[:, 2] - (quadruples[:, 1] - quadruples[:, 0]))


def _are_telling(quadruples: Floats) -> Bools:
    """A change with no effect fits any link."""
    effects = np.abs(quadruples[:, 1:3] - quadruples[:, :1]).min(axis=1)
    return np.asarray(effects > tuning.LEAST_EFFECT * np.abs(quadruples).max(axis=1))


def _is_curved(quadruples: Floats) -> bool:
    """Whether most pairs miss, and by about what a function of their sum would give."""
    quadruples = quadruples[_are_telling(quadruples)]
    effects, misses = quadruples[:, 1:3] - quadruples[:, :1], _misses(quadruples)
    shares = misses / effects[:, 0]
    if (np.abs(shares) > tuning.LEAST_CURVATURE).sum() <= tuning.CURVED_PAIR_SHARE * shares.size:
        return False
    # A gentle curve gives a multiple of both effects. Only a fit can tell a sharp one.
    curvatures = shares * (np.abs(effects).mean() / effects[:, 1])
    typical = np.median(curvatures)
    is_gentle = np.median(np.abs(curvatures - typical)) < tuning.CURVE_UNEXPLAINED * abs(typical)
    return bool(is_gentle) or unexplained_share(quadruples) < tuning.CURVE_UNEXPLAINED
