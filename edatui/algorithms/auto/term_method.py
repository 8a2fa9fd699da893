"""The term model as one of `auto`'s methods: when it leads, and what its share is."""

from collections.abc import Iterator

from edatui.algorithms.auto.calibration import DENSE, Calibration, TooNoisy, Unsuited
from edatui.algorithms.auto.method import Method, Shared, Structure
from edatui.algorithms.auto.modeller import Modeller
from edatui.core.arrays import Strings
from edatui.core.search import Search
from edatui.models.terms.model import MOST_TERMS
from edatui.models.terms.structure import structure_of

#: It does not lead where this share of the sampled pairs interact.
_DENSEST_LED = 0.3
#: P3 solves an easy problem in about two evaluations for each pair of literals. So the model may
#: lead for this many, beyond one for each term, and for this many in all.
_OVERHEAD_PER_PAIR, _SPENT_PER_PAIR = 0.5, 1.0
#: Its overhead for each literal before its progress is judged: a trap's terms all come late.
_FIRST_OVERHEAD = 6
#: Where scores do not tie, as under noise, it may spend this many times as much: terms then do not
#: cancel, so that one path shows them all, and P3 has no plateaus to drift over.
_UNTIED_ALLOWANCE = 2.5
#: Beyond this many literals it may lead for more than that, as P3's cost grows faster than pairs.
_SMALL_PROBLEM = 100
#: Its progress counts as at least this, and as whole at this many terms for each literal.
_LEAST_PROGRESS, _WHOLE_AT_TERMS = 0.3, 8
#: Terms of this many literals or more are large. A trap has a few: so many, and one for so many
#: literals. With more, it leads for only this many evaluations for each literal.
_LARGE_ORDER, _FEW_LARGE, _LITERALS_PER_LARGE, _LARGE_TERM_LEAD = 6, 4, 32, 12
#: With this many large terms for each literal, either P3 is slow too or they will never end.
_MANY_LARGE = 2
#: Where this share of the pairs interact, and larger terms are as common, nearly all sets do.
_HOPELESS_DENSITY = 0.5
#: Its evaluations for each one of P3's: where nearly all sets of positions interact; with many
#: large terms, early and late in a run; and with small terms, early and late.
_HOPELESS_SHARE, _LARGE_TERM_SHARES, _SMALL_TERM_SHARES = 0.03, (0.1, 0.5), (0.12, 3.0)
#: It is early while the others may yet solve an easy problem: for this many evaluations for each
#: pair or for each literal, and for this many for each literal where terms are large.
_EARLY_PER_PAIR, _EARLY_PER_LITERAL, _EARLY_FOR_LARGE = 1.8, 64, 400
#: Terms of up to this many literals are short. A model of only those will be finished, at a few
#: evaluations for each, so it waits for only this part of the time, and then has this share.
_SHORT_ORDER, _SHORT_TERM_WAIT, _SHORT_TERM_SHARE = 4, 0.4, 6.0
#: A settled model is checked with one evaluation in this many, and one more for each check passed.
_CHECKED_EVERY = 8


class TermMethod(Method):
    """Starts afresh from the end of each climb, and when noise is noticed."""

    name = "terms"
    phase = "learning terms"

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._literals = int((self.search.alphabet - 1).sum())
        self._pairs = self._literals**2 / 2
        self._climbs = -1
        self._turns: Iterator[None] | None = None
        self._modeller: Modeller | None = None
        self._unsuited = False
        shared.sample = self._sample

    @classmethod
    def applies(cls, search: Search) -> bool:
        return 4 * search.n * search.symbols <= MOST_TERMS

    def notice_noise(self) -> None:
        self._climbs, self._modeller, self.shared.explained = -1, None, False

    def leads(self) -> bool:
        modeller = self._modeller
        if self.shared.tight:
            return False
        if self._climbs != self.shared.climbs:
            return True
        if self._unsuited or not modeller:
            return not self._unsuited
        if modeller.settled:
            return modeller.may_search or modeller.proposer.has_runners_up
        return self._is_cheap(modeller)

    def _is_cheap(self, modeller: Modeller) -> bool:
        learner, literals = modeller.learner, self._literals
        orders, spent = learner.model.orders, float(modeller.spent - learner.surcharge)
        if learner.calibration.density >= _DENSEST_LED:
            return False
        if not learner.calibration.has_ties:
            spent /= _UNTIED_ALLOWANCE
        allowed = _OVERHEAD_PER_PAIR * self._pairs
        if orders[_LARGE_ORDER:].sum() > _FEW_LARGE + literals / _LITERALS_PER_LARGE:
            return spent <= min(allowed, _LARGE_TERM_LEAD * literals)
        if spent > self._pairs * max(literals / _SMALL_PROBLEM, _SPENT_PER_PAIR):
            return False
        # A term for an evaluation is as cheap as can be, so only the rest counts. Most terms are
        # pairs or larger, so that the cost grows at least with the square of the first path,
        # unless guesses have run far ahead of that.
        terms = orders[2:].sum()
        done = max(
            learner.cleared / self.search.n, _LEAST_PROGRESS + terms / (_WHOLE_AT_TERMS * literals)
        )
        done = 1 if modeller.has_seen_all else min(done, 1)
        return bool(
            spent - terms <= max(allowed * done**2, min(_FIRST_OVERHEAD * literals, allowed))
        )

    def share(self) -> float:
        modeller, literals = self._modeller, self._literals
        # The surrogate's trials must not shorten the time that P3 gets for an easy problem.
        evaluations = self.search.evaluations - self.shared.surrogate_spent
        early = max(_EARLY_PER_PAIR * self._pairs, _EARLY_PER_LITERAL * literals)
        if self._unsuited:
            return 0.0
        if modeller:
            orders = modeller.learner.model.orders
            if modeller.settled:
                return 1 / (_CHECKED_EVERY + modeller.quiet)
            if (
                modeller.learner.calibration.density > _HOPELESS_DENSITY
                and orders[3:].sum() > orders[2] / 2
            ):
                return _HOPELESS_SHARE
            if orders[_LARGE_ORDER:].sum() > _MANY_LARGE * literals:
                return _LARGE_TERM_SHARES[evaluations >= _EARLY_FOR_LARGE * literals]
            if evaluations >= _SHORT_TERM_WAIT * early and not orders[_SHORT_ORDER + 1 :].any():
                return _SHORT_TERM_SHARE
        return _SMALL_TERM_SHARES[evaluations >= early]

    def advance(self) -> None:
        if self._climbs != self.shared.climbs or not self._turns:
            self._climbs, self._turns = self.shared.climbs, self._learn()
            self._modeller, self._unsuited = None, False
        modeller, before = self._modeller, self.search.evaluations
        try:
            next(self._turns)
        except Unsuited as reason:
            self._unsuited = True
            self.phase = "too noisy for terms" if isinstance(reason, TooNoisy) else self.phase
        if modeller:
            modeller.spent += self.search.evaluations - before
            self.phase, self.shared.explained = modeller.phase, modeller.explains

    def _learn(self) -> Iterator[None]:
        search, incumbent = self.search, self.incumbent
        calibration = Calibration(search, incumbent.best, incumbent.score, incumbent.singles())
        yield
        yield from calibration.measure()
        self.shared.dense = calibration.raw_density >= DENSE
        self._modeller = Modeller(search, incumbent, calibration)
        yield from self._modeller.turns()

    def _sample(self) -> Strings | None:
        modeller = self._modeller
        if modeller and modeller.has_seen_all and modeller.learner.model.orders[2:].any():
            return modeller.proposer.sample()
        return None

    def structure(self) -> Structure | None:
        if not self._modeller:
            return None
        learner = self._modeller.learner
        groups, edges = structure_of(learner.model, learner.supported_terms())
        return Structure(groups, edges, {"terms": learner.term_count})
