"""Learning the model: which probes to make, and in what order."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from edatui.algorithms.auto import probes
from edatui.algorithms.auto.evidence import supported_terms
from edatui.algorithms.auto.probes import (
    FOUND,
    MOST_BISECTIONS,
    NO_MISS,
    ORDER_TOO_HIGH,
    TESTING,
    UNUSABLE_SCORE,
)
from edatui.algorithms.auto.term_candidates import guess, new_candidates
from edatui.core.arrays import Array, Bools, Floats, Ints, Strings
from edatui.core.search import Search
from edatui.models.terms.model import ABSENT, new_model

#: Scores are trusted to this share of their size, unless they show that they are coarser.
_PRECISION = 5e-14
#: With more new terms than this for each literal of the path, literals get a bisection each.
_HIGH_TERM_RATE = 0.15
_SAMPLED_PAIRS = 24


class Unsuited(Exception):
    """The objective is no sum of small parts, as far as probes can tell."""


class Learner:
    """Makes the model right on one path after another. Its generators pause between batches."""

    def __init__(self, search: Search, reference: Strings, score: float) -> None:
        self._search, self.reference = search, reference
        self.model = new_model(reference, score, search.alphabet, search.rng)
        self._buffers = probes.new_buffers(reference, self.model.literals.size)
        self._candidates = new_candidates()
        self._path = np.zeros(0, np.int64)
        self._remember(np.zeros(1, np.int64), np.array([score]))
        self._most_large_terms = 2048 + 96 * int((search.alphabet - 1).sum())
        self._predicted = False
        self._term_rate = 1.0
        self._tested: set[int] = set()
        #: How many fits it has made, and how much of the path is known to be right.
        self.fits = self.cleared = 0
        #: The share of some random pairs of literals that interact.
        self.density = 0.0

    def begin(self, singles: Floats) -> Iterator[None]:
        """Fit the single literals, whose scores are given where known, and measure the rounding."""
        search, state = self._search, self.model.state
        steps = np.arange(search.symbols)
        literals = np.flatnonzero((steps > 0) & (steps < search.alphabet[:, None]))
        scores = singles.ravel()[literals]
        known = ~np.isnan(scores)
        self._remember(self.model.literals["key"][literals[known]], scores[known])
        state["rounding"] = _PRECISION * abs(state["base"])
        self._buffers.path["expected"][0] = state["base"]
        for start in range(0, literals.size, MOST_BISECTIONS):
            batch = literals[start : start + MOST_BISECTIONS]
            self._probe(batch[:, None], 0)
            scores[start : start + MOST_BISECTIONS] = self._buffers.bisections["score"][
                : batch.size
            ]
            self._fit_terms(batch.size)
            yield
        effects = np.abs(scores - state["base"])
        # The scores of random strings are about this far from the reference's.
        state["rounding"] = _PRECISION * max(abs(state["base"]), effects.sum() / search.symbols)
        self._sample_pairs(literals, scores - state["base"])

    def _sample_pairs(self, literals: Ints, effects: Floats) -> None:
        """Most pairs do not interact, so slight misses on many of them are rounding."""
        state = self.model.state
        pairs = self._search.rng.integers(0, literals.size, (_SAMPLED_PAIRS, 2))
        pairs = pairs[np.ptp(literals[pairs] // self._search.symbols, axis=1) > 0]
        if not len(pairs):
            return
        self._probe(literals[pairs], 0)
        scores = self._buffers.bisections["score"][: len(pairs)]
        misses = np.abs(scores - state["base"] - effects[pairs].sum(axis=1))
        slight = misses[(misses > state["rounding"]) & (misses < 3e-3 * np.abs(effects).mean())]
        if slight.size >= 3:
            state["rounding"] = np.median(slight)
        seen = np.append(effects + state["base"], scores)
        if (
            (seen % 1).any()
            and np.abs(seen).max() < 1e38
            and (seen.astype(np.float32) == seen).all()
        ):
            state["rounding"] = max(state["rounding"], np.abs(seen).max() * 2.0**-23)
        self.density = float(np.mean(misses > 4 * state["rounding"]))
        self._fit_terms(len(pairs))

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
                    batch = subsets[start : start + MOST_BISECTIONS]
                    self._probe(batch, 0)
                    # Even a set with no weight becomes a term, which keeps its score for good.
                    self._buffers.bisections["outcome"][: len(batch)] = FOUND
                    self._fit_terms(len(batch))
                    yield

    def steps_to(self, string: Strings) -> Ints:
        return (string.astype(np.int64) - self.reference) % self._search.alphabet

    def string_at(self, steps: Ints) -> Strings:
        return ((self.reference + steps) % self._search.alphabet).astype(np.int8)

    def set_path(self, steps: Array, score: float | None = None) -> None:
        """Make a path, in random order, of the string that is these steps from the reference."""
        literals, path = self.model.literals, self._buffers.path
        positions = self._search.rng.permutation(np.flatnonzero(steps))
        literals["rank"][self._path] = ABSENT
        self._path = positions * self._search.symbols + steps[positions]
        literals["rank"][self._path] = np.arange(positions.size)
        path["literal"][: positions.size] = self._path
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
        length, found = self._path.size, 0
        self._term_rate = max(self._term_rate, 1 / max(length, 1))
        while self.cleared < length and self._misses(length):
            width = math.ceil(1 / self._term_rate)
            if many_terms := self._term_rate > _HIGH_TERM_RATE:
                width = min(self.cleared // 4 + 1, MOST_BISECTIONS // 2)
            end, fresh = min(self.cleared + width, length), 0
            waiting = self._path[self.cleared : end if many_terms else 0]
            while waiting.size:
                self._probe(waiting[:, None], self.cleared)
                waiting = waiting[self._buffers.bisections["outcome"][: waiting.size] == FOUND]
                fresh += waiting.size
                yield from self._fit_and_guess(end - self.cleared)
            while self._probe(np.zeros((1, 0), np.int64), end, self.cleared) == FOUND:
                fresh += 1
                if fresh > 3 and not many_terms:
                    # The stretch was too long: end it with this term.
                    end = int(self.model.literals["rank"][self._buffers.kept[0, 0]]) + 1
                yield from self._fit_and_guess(1)
            self._term_rate = (self._term_rate + fresh / (end - self.cleared)) / 2
            self._term_rate = max(self._term_rate, 1 / length)
            self.cleared, found = end, found + fresh
        self.cleared, self._term_rate = length, found / max(length, 1) / 2

    def _misses(self, cut: int) -> bool:
        self._predict()
        path, state = self._buffers.path[cut], self.model.state
        slot = self._buffers.memo[path["key"] & (self._buffers.memo.size - 1)]
        if slot["key"] != path["key"]:
            string = self.reference.copy()
            changes = self.model.literals[self._path[:cut]]
            string[changes["position"]] = changes["symbol"]
            slot["key"], slot["score"] = path["key"], self._search.evaluate(string)
        allowed = state["rounding"] * (path["terms"] + cut + 1)
        return bool(abs(slot["score"] - path["expected"]) > allowed)

    def _fit_and_guess(self, count: int) -> Iterator[None]:
        """Fit what the bisections found, and then all that it suggests."""
        if (
            not self._fit_terms(count)
            and (self._buffers.bisections["outcome"][:count] == FOUND).any()
        ):
            raise Unsuited
        work, count = (self.model, self._buffers), 0
        while count := guess(*work, self._candidates, self._search.alphabet, count):
            self._bisect(count)
            self._fit_terms(count)
            if count == MOST_BISECTIONS:
                yield
        yield

    def _probe(self, kept: Ints, cut: int, low: int = -1) -> int:
        """Run a bisection for each row of kept literals, from this cut. Gives the worst outcome."""
        if cut:
            self._predict()
        count, size = kept.shape
        self._buffers.bisections[:] = (NO_MISS, size, cut, low, cut, 0, 0, 0, 0.0)
        self._buffers.bisections["outcome"][:count] = TESTING
        self._buffers.kept[:count, :size] = kept
        return self._bisect(count)

    def _bisect(self, count: int) -> int:
        worst = probes.bisect(self._search.door, self.model, self._buffers, count)
        if worst in (ORDER_TOO_HIGH, UNUSABLE_SCORE):
            raise Unsuited
        return worst

    def _fit_terms(self, count: int) -> int:
        fitted = probes.fit_terms(self.model, self._buffers, count)
        if fitted < 0 or self.model.orders[3:].sum() > self._most_large_terms:
            raise Unsuited
        self.fits += fitted
        self._predicted &= not fitted
        return fitted

    def _predict(self) -> None:
        if not self._predicted:
            probes.predict_path(self.model, self._buffers.path, self._path.size)
            self._predicted = True

    def _remember(self, keys: Ints, scores: Floats) -> None:
        memo = self._buffers.memo
        memo["key"][keys & (memo.size - 1)], memo["score"][keys & (memo.size - 1)] = keys, scores
