"""Which method gets the next evaluations."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from edatui.algorithms.auto.annealer import Annealer
from edatui.algorithms.auto.first_climb import FirstClimb
from edatui.algorithms.auto.incumbent import Incumbent
from edatui.algorithms.auto.knapsack_constraint import solve_as_knapsack
from edatui.algorithms.auto.linked_optima import LinkedOptima
from edatui.algorithms.auto.modeller import DENSE, Modeller
from edatui.algorithms.auto.probes import LARGEST_SCORE
from edatui.algorithms.auto.surrogate_method import SurrogateMethod
from edatui.algorithms.initial import take_initial
from edatui.algorithms.pyramid import Pyramid
from edatui.core.arrays import Floats, Strings
from edatui.core.search import Search
from edatui.core.view import View
from edatui.models.terms.model import MOST_TERMS
from edatui.numerics.frequencies import weighted_frequencies

#: Beyond this, P3's tables of pairs are too slow and too large to be a fallback.
MOST_PYRAMID_POSITIONS = 10_000
MODEL, ANNEALING, PYRAMID, SURROGATE = range(4)
#: The surrogate's evaluations for each of the other methods', while it wants any.
_SURROGATE_SHARE = 1.0
#: Annealing's evaluations for each of P3's: as a rule; while it has set the latest record; and
#: while P3 has never set one.
_ANNEALING_SHARE, _LEADING_SHARE, _ONLY_WINNER_SHARE = 0.08, 0.4, 2.0
#: P3 is given another method's record only once the evaluations have grown by this factor, since
#: a run of near copies would crowd its levels.
_SHARING_GROWTH = 1.2
#: One in this many of P3's starts is random, so that it does not rest on the model alone.
_RANDOM_START_EVERY = 4
#: A string of the model is judged against the mean of this many of P3's latest climbs.
_RECENT_CLIMBS = 8


class Portfolio:
    """The surrogate, a first climb, and then turns with the term model, annealing and P3."""

    #: Set by `_start`: the strings that the methods start from, best first, and the best so far.
    _starts: Strings
    _scores: Floats
    _incumbent: Incumbent

    def __init__(self, search: Search) -> None:
        self._search = search
        self._surrogate = SurrogateMethod.of(search)
        self._optima = LinkedOptima(search.alphabet)
        self._modeller: Modeller | None = None
        self._annealer: Annealer | None = None
        self._pyramid: Pyramid | None = None
        self._phase = "climbing"
        self._annealer_won_at = self._pyramid_won_at = self._shared_at = 0
        self._offered = -np.inf
        self._offers = 0
        self._climbing_at_random = False
        self._climbs: deque[float] = deque(maxlen=_RECENT_CLIMBS)
        #: The evaluation count at which the next view is due.
        self.until = 0

    def turns(self) -> Iterator[None]:
        search = self._search
        yield from self._follow_surrogate()
        self._start()
        yield
        if not search.noisy:
            for _ in self._exact_turns():
                yield
                if search.noisy:
                    break
            yield from self._follow_surrogate()
            self._distrust_scores()
        while True:
            if search.n > MOST_PYRAMID_POSITIONS:
                self._anneal()
            else:
                self._run_pyramid()
            yield

    def _follow_surrogate(self) -> Iterator[None]:
        while self._surrogate and self._surrogate.leads:
            self._phase = "surrogate"
            self._surrogate.advance()
            yield

    def _start(self) -> None:
        search = self._search
        if self._surrogate:
            # The initial strings are among the trials.
            search.initial = self._surrogate.best_strings()
        self._begin_phase("climbing", "climb")
        self._starts, self._scores = take_initial(search)
        if not len(self._starts):
            self._starts = search.random_strings(1)
            self._scores = search.evaluate(self._starts)
        self._incumbent = Incumbent(self._starts[0], float(self._scores[0]))

    def _begin_phase(self, phase: str, method: str) -> None:
        self._phase = phase
        if self._search.trials is not None:
            self._search.trials.set_method(method)

    def _distrust_scores(self) -> None:
        """Noise has been noticed: the terms may be false, and the best score may be luck."""
        best = self._surrogate.best_strings()[0] if self._surrogate else self._incumbent.best
        self._incumbent = Incumbent(best, self._search.evaluate(best))
        self._modeller = self._annealer = None
        if self._pyramid:
            self._pyramid.offer(best, self._incumbent.score)
        else:
            self._starts = np.concatenate((best[None], self._starts[1:]))
            self._scores[0] = self._incumbent.score

    def _exact_turns(self) -> Iterator[None]:
        """The turns of a run in which a string always has the same score."""
        search = self._search
        yield from self._climb()
        self._annealer_won_at = search.evaluations
        moves = (self._model, self._anneal, self._run_pyramid, self._run_surrogate)
        dues = np.zeros(len(moves))
        while True:
            if self._modeller and self._modeller.promising:
                self._model()
            else:
                # Each is due the evaluations that the others have had, times its share.
                shares, before = self._shares(), search.evaluations
                chosen = int(np.where(shares > 0, dues, -np.inf).argmax())
                moves[chosen]()
                used = max(search.evaluations - before, 1)
                dues += used * shares / shares.sum()
                dues[chosen] -= used
            yield

    def _climb(self) -> Iterator[None]:
        """Climb, and take the first look at how positions interact."""
        search, incumbent = self._search, self._incumbent
        chances = self._surrogate.chances_of_keeping(incumbent.best) if self._surrogate else None
        first_climb = FirstClimb(search, incumbent.best, incumbent.score, chances)
        while True:
            self._begin_phase("climbing", "climb")
            for _ in first_climb.climb():
                incumbent.offer(first_climb.string, first_climb.score)
                yield
            incumbent.strings[-1] = first_climb.string
            if first_climb.infeasible is not None:
                self._begin_phase("learning the constraint", "knapsack")
                yield from solve_as_knapsack(search, incumbent, first_climb.infeasible)
                return
            too_long = 4 * search.n * search.symbols > MOST_TERMS
            if too_long or abs(incumbent.score) > LARGEST_SCORE:
                return
            modeller = self._modeller = Modeller(search, incumbent, first_climb.singles())
            while modeller.promising and not modeller.begun:
                self._model()
                yield
            if modeller.learner.density < DENSE or not first_climb.change_many():
                return
            incumbent.offer(first_climb.string, first_climb.score)

    def _shares(self) -> Floats:
        """Annealing gets more than a little only while it is the one that sets records."""
        search, modeller = self._search, self._modeller
        shares = np.array([0.0, _ANNEALING_SHARE, 1.0, 0.0])
        if self._pyramid_won_at < self._annealer_won_at > search.evaluations / 2:
            shares[ANNEALING] = _LEADING_SHARE if self._pyramid_won_at else _ONLY_WINNER_SHARE
        if modeller:
            # The surrogate's trials must not shorten the time that P3 gets for an easy problem.
            evaluations = search.evaluations - (self._surrogate.spent if self._surrogate else 0)
            shares[MODEL] = modeller.share(evaluations) * shares.sum()
        if search.n > MOST_PYRAMID_POSITIONS:
            shares[PYRAMID] = 0
        # A term model that explains all values leaves the surrogate nothing to learn.
        if (surrogate := self._surrogate) and not (modeller and modeller.settled):
            surrogate.wake()
            shares[SURROGATE] = _SURROGATE_SHARE * shares.sum() * surrogate.wants_turns
        return shares

    def _run_surrogate(self) -> None:
        if surrogate := self._surrogate:
            self._phase = "surrogate"
            surrogate.advance()
            for string in surrogate.best_strings(1):
                self._incumbent.offer(string, self._search.evaluate(string))

    def _model(self) -> None:
        if modeller := self._modeller:
            self._begin_phase(modeller.phase, "terms")
            modeller.advance()
            self._phase = modeller.phase

    def _anneal(self) -> None:
        self._begin_phase("annealing", "annealing")
        incumbent = self._incumbent
        self._annealer = self._annealer or Annealer(self._search, incumbent.best, incumbent.score)
        self._annealer.offer(incumbent.best, incumbent.score)
        self._annealer.run(self.until)
        if incumbent.offer(*self._annealer.best):
            self._annealer_won_at = self._search.evaluations

    def _run_pyramid(self) -> None:
        self._begin_phase("p3", "p3")
        search, incumbent = self._search, self._incumbent
        if not self._pyramid:
            self._pyramid = Pyramid(search.door, search.alphabet, search.rng)
            self._pyramid.on_climbed = self._note_climb
            # The first climb has dealt with the best start, unless noise cut it short.
            self._pyramid.start_from(self._starts, self._scores, skip_best=not search.noisy)
        pyramid = self._pyramid
        news = incumbent.score > max(pyramid.best_score, self._offered) and not search.noisy
        if news and search.evaluations > _SHARING_GROWTH * self._shared_at:
            pyramid.offer(incumbent.best, incumbent.score, climb=False)
            self._offered, self._shared_at = incumbent.score, search.evaluations
        if pyramid.run(self.until, offered_only=True):
            self._offer_next(pyramid)
        if incumbent.offer(pyramid.best, pyramid.best_score):
            self._pyramid_won_at = search.evaluations

    def _note_climb(self, string: Strings, score: float) -> None:
        self._climbs.append(score)
        if self._climbing_at_random:
            self._optima.add(string)
        self._climbing_at_random = False

    def _offer_next(self, pyramid: Pyramid) -> None:
        """Give P3 its next string: one of the model's, if that is as good as a climb would be."""
        search = self._search
        self._offers += 1
        if (
            self._modeller
            and self._climbs
            and self._offers % _RANDOM_START_EVERY
            and (string := self._modeller.sample()) is not None
        ):
            score = search.evaluate(string)
            if score >= np.mean(self._climbs):
                pyramid.offer(string, score, climb=False)
                return
        pyramid.offer(search.random_strings(1)[0])
        self._climbing_at_random = True

    def view(self) -> View:
        if self._surrogate and self._phase == "surrogate":
            view = self._surrogate.view()
            if self._modeller:
                view.groups, view.edges = self._modeller.structure()
            return view
        if self._pyramid:
            view = self._pyramid.view()
        else:
            strings = np.array(self._incumbent.strings)
            shares = weighted_frequencies(strings, np.ones(len(strings)), self._search.symbols)
            view = View(shares, source="kept strings", population=strings)
        view.phase = f"p3: {view.phase}" if self._phase == "p3" else self._phase
        if modeller := self._modeller:
            view.groups, view.edges = modeller.structure()
            view.facts = {**(view.facts or {}), "terms": modeller.learner.term_count}
        else:
            view.groups = self._optima.groups()
        # With no groups given, they would be read off the tree, however few its strings.
        if not view.groups or (modeller and (modeller.settled or self._phase != "p3")):
            view.tree = None
        return view
