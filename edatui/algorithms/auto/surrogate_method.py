"""The surrogate as one of `auto`'s methods: when it leads, and when it comes back."""

import sys
from typing import Self

import numpy as np

from edatui.algorithms.surrogate import Surrogate, model_of
from edatui.core.arrays import Floats, Strings
from edatui.core.search import Search
from edatui.core.trials import Trials
from edatui.core.view import View
from edatui.models.surrogate.beliefs import symbol_chances
from edatui.numerics.blas import one_blas_thread

#: A sweep of single changes gains more for each call once the surrogate has had this share of one,
#: and a linear objective, which one sweep solves, then costs only so much more.
OPENING_SHARE = 0.28
#: Its opening has at most this many trials, and fewer where factors make each proposal slow.
MOST_OPENING, OPENING_CELLS = 200, 100_000
#: The opening also ends after this many trials with no record.
OPENING_PATIENCE = 20
#: With fewer than this it would not get past its first, evenly spread trials.
FEWEST_OPENING = 15
#: In a space of up to this many configurations, no other method gains more while it sets records.
SMALL_SPACE = 2**22
#: An ordered variable with more levels than this is on a scale, which only the surrogate uses.
FEW_LEVELS = 4
#: Where it suits the space, it leads until so many of its trials have set no record.
LEADING_PATIENCE = 150
#: It then shares the evaluations, until so many have set none: in such a space, and elsewhere.
LONG_PATIENCE, SHORT_PATIENCE = 400, 60
#: In standard errors. A pair that it merely suspects shows in the view's matrix, but is no group.
GROUP_EVIDENCE = 8.0
#: A proposal costs a thousand cheap calls, so it makes no more than this many in a run.
MOST_PROPOSALS = 2000
#: Elsewhere, this is about the most by which it can delay the other methods.
MOST_UNSUITED_PROPOSALS = 220
#: A noisy record is mostly luck. Under noise it leads for at most this many trials: throughout
#: where it suits the space, and elsewhere while each stretch of them beats the one before.
NOISY_PROPOSALS, NOISY_STRETCH = 1000, 100
#: The share of pairs that the later stretch must win: a standard error above a half.
RISING_WINS = 0.54
#: How many of the best trials the other methods are given.
HANDED_OVER = 64


class SurrogateMethod:
    """Everything that it decides follows from the trials, and nothing from the clock."""

    def __init__(self, search: Search, trials: Trials, opening: int) -> None:
        self._search, self._trials, self._opening = search, trials, opening
        self._surrogate = Surrogate()
        layout = search.layout
        changes = layout.sizes - 1
        on_scales = changes[layout.ordered & (layout.sizes > FEW_LEVELS)].sum()
        is_small = layout.count is not None and layout.count <= SMALL_SPACE
        # The other methods see only positions, and not what these mean.
        is_coded = 2 * on_scales > changes.sum() or (bool(layout.subsets) and not layout.one_to_one)
        self._suits = is_small or is_coded
        self.spent = self._record_at = self._seen = 0
        self._best, self._noisy_from = -np.inf, sys.maxsize
        self._exhausted = False

    @classmethod
    def of(cls, search: Search) -> Self | None:
        """None where calls are too cheap, or the factors too many, for it to pay."""
        sizes = search.layout.sizes
        most = min(MOST_OPENING, OPENING_CELLS // sizes.size)
        if search.trials is None or most < FEWEST_OPENING:
            return None
        # Earlier measurements are its alone to learn from, so they lengthen its lead.
        wanted = OPENING_SHARE * float((sizes - 1).sum(dtype=np.float64)) + len(search.trials)
        return cls(search, search.trials, int(min(max(wanted, FEWEST_OPENING), most)))

    @property
    def _patient(self) -> bool:
        """With workers, the methods that ask for one string at a time would leave them idle."""
        return self._suits or self._search.width > 1

    @property
    def leads(self) -> bool:
        """Whether it deserves all evaluations for now."""
        if self._exhausted:
            return False
        if self._search.noisy:
            return self.spent < NOISY_PROPOSALS and (self._patient or self._is_rising())
        if self._patient:
            patience = LONG_PATIENCE if self._search.width > 1 else LEADING_PATIENCE
            return self.wants_turns and self.spent - self._record_at < patience
        return self.spent < self._opening and self.spent - self._record_at < OPENING_PATIENCE

    def _is_rising(self) -> bool:
        """Judged at the end of each stretch of its own noisy trials."""
        scores = self._trials.scores
        self._noisy_from = min(self._noisy_from, len(scores))
        end = len(scores) - (len(scores) - self._noisy_from) % NOISY_STRETCH
        if end - self._noisy_from < 2 * NOISY_STRETCH:
            return True
        # By ranks, which failures and huge values cannot upset.
        both = np.nan_to_num(scores[end - 2 * NOISY_STRETCH : end], nan=-np.inf)
        earlier, later = both.reshape(2, -1)
        return bool((later[:, None] > earlier).mean() > RISING_WINS)

    @property
    def wants_turns(self) -> bool:
        patience = LONG_PATIENCE if self._patient else SHORT_PATIENCE
        most = MOST_PROPOSALS if self._patient else MOST_UNSUITED_PROPOSALS
        return not self._exhausted and self.spent < most and self.spent - self._record_at < patience

    def advance(self) -> None:
        """Evaluate its next proposals. Others may be left pending."""
        self._note_records()
        self._trials.set_method("surrogate")
        self._exhausted = not self._search.evaluate_proposals(self._propose)
        self._note_records()

    def _propose(self, count: int) -> Strings:
        self.spent += count
        return self._surrogate.propose(self._trials, count, self._search.rng)

    def _note_records(self) -> None:
        """A record of another method's gives it a new place to search, as one of its own does."""
        news, self._seen = self._trials.scores[self._seen :], len(self._trials)
        if (best := np.nanmax(news, initial=-np.inf)) > self._best:
            self._best, self._record_at = best, self.spent

    def wake(self) -> None:
        if self.spent < MOST_PROPOSALS:
            self._note_records()

    def best_strings(self, count: int = HANDED_OVER) -> Strings:
        """The best trials, best first, once none is pending. Under noise, the model's favourite."""
        self._search.finish_pending()
        trials = self._trials
        if trials.noisy and (model := model_of(trials)).informed:
            return trials.layout.strings(model.valued_levels(model.ranked()[:1]))
        order = np.argsort(-np.nan_to_num(trials.scores, nan=-np.inf), kind="stable")
        return trials.strings[order[: 1 if trials.noisy else count]]

    def chances_of_keeping(self, string: Strings) -> Floats | None:
        """For each position, how likely the model thinks it that this string's symbol is best."""
        if not (model := model_of(self._trials)).informed:
            return None
        with one_blas_thread():
            return symbol_chances(model)[np.arange(string.size), string].round(6)

    def view(self) -> View:
        view = self._surrogate.view(self._trials)
        if callable(view.dependency) and view.edges is not None and view.groups is not None:
            sure = [view.dependency(edge)[0, 1] >= GROUP_EVIDENCE for edge in view.edges]
            view.edges = view.edges[np.array(sure, np.bool_)]
            firsts = set(map(tuple, view.edges.tolist()))
            view.groups = [g for g in view.groups if any(set(pair) <= set(g) for pair in firsts)]
        return view
