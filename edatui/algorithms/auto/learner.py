"""Learning the model: which probes to make, and in what order."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from edatui.algorithms.auto import probes
from edatui.algorithms.auto.calibration import Calibration, Unsuited
from edatui.algorithms.auto.evidence import supported_terms
from edatui.algorithms.auto.failure_rules import FailureRules
from edatui.algorithms.auto.probes import (
    FOUND,
    MOST_BISECTIONS,
    ORDER_TOO_HIGH,
    SURE_MISS,
    TESTING,
)
from edatui.algorithms.auto.term_candidates import guess, new_candidates
from edatui.core.arrays import Array, Bools, Floats, Ints, Strings
from edatui.core.search import Search
from edatui.models.terms.link import LARGEST_SCORE, linked, linked_all
from edatui.models.terms.model import ABSENT, new_model

#: With more new terms than this for each literal of the path, literals get a bisection each.
_HIGH_TERM_RATE = 0.15
#: Those bisections see only terms with the cleared part, so they add at most this share to it.
_STEP_SHARE = 1 / 4
#: A stretch with more new terms than this is cut short, since each costs a bisection over it.
_MOST_IN_A_STRETCH = 3
#: Under noise a stretch is so short that a term of this share of a literal's effect shows in it.
_SMALLEST_SEEN = 0.3
#: The share of a path that is kept each time that it fails for no known cause.
_KEPT_ON_FAILURE = 0.75
#: Terms of three literals or more that a sparse model may have: in all, and for each literal.
_MOST_LARGE_TERMS, _LARGE_TERMS_EACH = 2048, 96
#: Bisections that may end at no term of a usable size. Terms that cancel can mislead a few.
_MOST_OVERLONG = 2
_NONE_KEPT = np.zeros((1, 0), np.int64)


class Learner:
    """Makes the model right on one path after another. Its generators pause between batches."""

    def __init__(self, search: Search, calibration: Calibration) -> None:
        self._search, self.calibration = search, calibration
        self.reference, link = calibration.reference, calibration.link
        base = linked(link, calibration.base)
        self.model = model = new_model(self.reference, base, search.alphabet, search.rng)
        for field in ("repeats", "rounding", "noise"):
            model.state[field] = getattr(calibration, field)
        spares = search.rng.permutation(calibration.working)
        self._buffers = probes.new_buffers(self.reference, model.literals.size, link, spares)
        self._buffers.path["expected"][0] = base
        self.rules = FailureRules(search, self._works)
        self._candidates = new_candidates()
        self._path = np.zeros(0, np.int64)
        self._most_large_terms = _MOST_LARGE_TERMS + _LARGE_TERMS_EACH * calibration.literals.size
        self._predicted = False
        self._term_rate = 1.0
        self._tested: set[int] = set()
        #: How many fits it has made, and how much of the path is known to be right.
        self.fits = self.cleared = 0
        #: The evaluations that went to finding the causes of failures.
        self.spent_on_rules = 0
        self._overlong = self._missed_cut = 0

    def begin(self) -> Iterator[None]:
        """Fit what the calibration has measured, and look into the literals that failed."""
        calibration, keys = self.calibration, self.model.literals["key"]
        self._remember(keys[calibration.literals], calibration.singles[calibration.literals])
        # Those that work come first, since they are the spares of the others.
        for literals in (
            working := calibration.working,
            np.setdiff1d(calibration.literals, working),
        ):
            for start in range(0, literals.size, MOST_BISECTIONS):
                batch = literals[start : start + MOST_BISECTIONS]
                for failed in batch[np.isnan(self._fit_sets(batch[:, None]))]:
                    self.rules.explain(self._steps_of(failed))
                yield
        self._remember(np.bitwise_xor(*keys[calibration.pairs.T]), calibration.pair_scores)
        for start in range(0, len(calibration.pairs), MOST_BISECTIONS):
            self._fit_terms(self._probe(calibration.pairs[start : start + MOST_BISECTIONS], 0).size)

    def _fit_sets(self, sets: Ints) -> Floats:
        """Make a term of each row, which keeps its score even if it has no weight. Gives those."""
        found = self._probe(sets, 0)
        found["outcome"] = FOUND
        self._fit_terms(found.size)
        return found["score"]

    @property
    def term_count(self) -> int:
        return int(self.model.orders.sum())

    def supported_terms(self) -> Bools:
        return supported_terms(self.model, self._buffers.memo)

    def test_unsupported(self) -> Iterator[None]:
        """Probe each term that lacks proof without one and two of its literals, once."""
        for number in (np.flatnonzero(~self.supported_terms()) + 1).tolist():
            term = self.model.terms[number]
            if number in self._tested or not term["weight"]:
                continue
            self._tested.add(number)
            literals = self.model.members["literal"][term["start"] : term["end"]]
            for size in (literals.size - 2, literals.size - 1):
                subsets = np.array(list(itertools.combinations(literals, size)))
                for start in range(0, len(subsets), MOST_BISECTIONS):
                    self._fit_sets(subsets[start : start + MOST_BISECTIONS])
                    yield

    def steps_to(self, string: Strings) -> Ints:
        return (string.astype(np.int64) - self.reference) % self._search.alphabet

    def string_at(self, steps: Ints) -> Strings:
        return ((self.reference + steps) % self._search.alphabet).astype(np.int8)

    def _steps_of(self, literals: Ints) -> Ints:
        steps = np.zeros(self._search.n, np.int64)
        steps[literals // self._search.symbols] = literals % self._search.symbols
        return steps

    def _works(self, steps: Ints) -> bool:
        self.spent_on_rules += 1
        return bool(abs(self._search.evaluate(self.string_at(steps))) < LARGEST_SCORE)

    def set_path(self, steps: Array, score: float | None = None) -> None:
        """Make a path, in random order, of the string that is these steps from the reference."""
        literals, path = self.model.literals, self._buffers.path
        positions = self.rules.lifting_first(self._search.rng.permutation(np.flatnonzero(steps)))
        literals["rank"][self._path] = ABSENT
        self._path = positions * self._search.symbols + steps[positions]
        literals["rank"][self._path] = np.arange(positions.size)
        path["literal"][: positions.size], path["score"], path["excused"] = self._path, np.nan, 0
        keys = np.bitwise_xor.accumulate(literals["key"][self._path])
        path["key"][1 : positions.size + 1] = keys
        if score is not None:
            self._remember(keys[-1:], np.array([score]))
        self.cleared, self._predicted = 0, False

    @property
    def cleared_positions(self) -> Ints:
        return self._path[: self.cleared] // self._search.symbols

    def learn_path(self) -> Iterator[None]:
        """Learn terms until the model is right about the whole path."""
        length, found, longest = self._working_length(), 0, self._longest_stretch()
        self._term_rate = max(self._term_rate, 1 / max(length, 1))
        while self.cleared < length and (length - self.cleared > longest or self._misses(length)):
            start, fresh = self.cleared, 0
            width = math.ceil(1 / self._term_rate)
            if many_terms := self._term_rate > _HIGH_TERM_RATE:
                width = min(int(start * _STEP_SHARE) + 1, MOST_BISECTIONS // 2)
            end = min(start + min(width, longest), length)
            waiting = self._path[start : end if many_terms else 0]
            while waiting.size:
                waiting = waiting[self._probe(waiting[:, None], start)["outcome"] == FOUND]
                fresh += waiting.size
                if not self._fit_terms(end - start):
                    break
                yield from self._follow_up()
            while True:
                self._probe(_NONE_KEPT, end, start)
                if self._fit_terms(1):
                    fresh += 1
                    if fresh > _MOST_IN_A_STRETCH and not many_terms:
                        end = int(self.model.literals["rank"][self._buffers.kept[0, 0]]) + 1
                    yield from self._follow_up()
                elif math.isnan(score := self._score_at(end)) and end < length:
                    end += 1
                else:
                    break
            self._buffers.path["score"][end], self._predicted = score, False
            self._term_rate = max((self._term_rate + fresh / (end - start)) / 2, 1 / length)
            self.cleared, found = end, found + fresh
        self.cleared, self._term_rate = length, found / max(length, 1) / 2

    def _working_length(self) -> int:
        """Change the path until it has a score: mend it by a rule, or else shorten it."""
        length, rules = self._path.size, self.rules
        while length and math.isnan(self._score_at(length)):
            steps, changes = self._steps_of(self._path[:length]), rules.changes
            if length == self._path.size:
                length -= 1
            elif rules.explain(steps) and rules.changes > changes:
                self.set_path(rules.repaired(steps))
                length = self._path.size
            else:
                length = int(length * _KEPT_ON_FAILURE)
        return length

    def _longest_stretch(self) -> float:
        """Its variance, in units of the noise's, is about 3 n + n^2 / repeats for n literals."""
        calibration = self.calibration
        if not calibration.noise:
            return math.inf
        allowed = (_SMALLEST_SEEN * calibration.effect / (SURE_MISS * calibration.noise)) ** 2
        half = 1.5 * calibration.repeats
        return math.ceil(math.sqrt(half**2 + allowed * calibration.repeats) - half) + 1

    def _score_at(self, cut: int) -> float:
        """The linked score of a cut of the path."""
        keys, memo = self._buffers.path["key"][cut : cut + 1], self._buffers.memo
        slot = memo[keys[0] & (memo.size - 1)]
        if slot["key"] != keys[0]:
            string = self.string_at(self._steps_of(self._path[:cut]))
            self._remember(keys, self._search.evaluate(string[None]))
        return float(slot["score"])

    def _misses(self, cut: int) -> bool:
        self._predict()
        start = self._buffers.path[cut]
        expected, rounding, error = probes.predict(self.model, start, cut, _NONE_KEPT[0], 0)
        return abs(self._score_at(cut) - expected) > rounding + SURE_MISS * error

    def _follow_up(self) -> Iterator[None]:
        """Guess from new terms. One in a cleared stretch shows that another had cancelled it."""
        path = self._buffers.path
        yield from self._guess()
        while end := self._predict():
            score, path["score"][end], self._predicted = path["score"][end], np.nan, False
            self._predict()
            self._probe(_NONE_KEPT, end, end - path["literals"][end])
            path["excused"][end] = not self._fit_terms(1)
            path["score"][end], self._predicted = score, False
            yield from self._guess()

    def _guess(self) -> Iterator[None]:
        """Test and fit all that the new terms suggest."""
        work, count = (self.model, self._buffers), 0
        while count := guess(*work, self._candidates, self._search.alphabet, count):
            self._bisect(count, 1)
            self._fit_terms(count)
            if count == MOST_BISECTIONS:
                yield
        yield

    def _probe(self, kept: Ints, cut: int, low: int = -1) -> Array:
        """Run a bisection for each row of kept literals, from this cut, and give them."""
        if cut:
            self._predict()
        (count, size), bisections = kept.shape, self._buffers.bisections
        bisections["outcome"] = probes.NO_MISS
        bisections[:count] = (TESTING, size, cut, low, cut, *[0] * (len(bisections.dtype) - 5))
        self._buffers.kept[:count, :size] = kept
        self._bisect(count, self._search.width)
        return bisections[:count]

    def _bisect(self, count: int, width: int) -> None:
        worst = probes.bisect(self._search.door, self.model, self._buffers, count, width)
        self._overlong += worst == ORDER_TOO_HIGH
        if self._overlong > _MOST_OVERLONG or self._search.stopped:
            raise Unsuited

    def _fit_terms(self, count: int) -> int:
        fitted = probes.fit_terms(self.model, self._buffers, count)
        if fitted < 0 or self.model.orders[3:].sum() > self._most_large_terms:
            raise Unsuited
        self.fits += fitted
        self._predicted &= not fitted
        return fitted

    def _predict(self) -> int:
        """Gives the end of the first cleared stretch that the model now misses, or 0."""
        if not self._predicted:
            self._missed_cut = probes.predict_path(self.model, self._buffers.path, self._path.size)
            self._predicted = True
        return self._missed_cut

    def _remember(self, keys: Ints, scores: Floats) -> None:
        memo = self._buffers.memo
        slots = keys & (memo.size - 1)
        memo["key"][slots], memo["score"][slots] = keys, linked_all(self._buffers.link, scores)
