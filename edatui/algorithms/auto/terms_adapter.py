"""The modeller behind the interface of a method."""

from edatui.algorithms.auto.method import Method, Shared, Structure
from edatui.algorithms.auto.modeller import DENSE, Modeller
from edatui.algorithms.auto.probes import LARGEST_SCORE
from edatui.core.search import Search
from edatui.models.terms.model import MOST_TERMS


class TermsAdapter(Method):
    name = "terms"

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._modeller: Modeller | None = None
        #: The climbs that had ended when it last began. A later one gives a better reference.
        self._climbs = -1

    @classmethod
    def applies(cls, search: Search) -> bool:
        return 4 * search.n * search.symbols <= MOST_TERMS

    def leads(self) -> bool:
        if self.search.noisy or self.shared.infeasible is not None:
            return False
        modeller = self._modeller
        return self._climbs != self.shared.climbs or bool(modeller and modeller.promising)

    def share(self) -> float:
        # The surrogate's trials must not shorten the time that P3 gets for an easy problem.
        evaluations = self.search.evaluations - self.shared.surrogate_spent
        return self._modeller.share(evaluations) if self._modeller else 0.0

    def advance(self) -> None:
        shared, incumbent = self.shared, self.incumbent
        if self._climbs != shared.climbs:
            self._climbs, self.phase = shared.climbs, "learning terms"
            if abs(incumbent.score) <= LARGEST_SCORE:
                self._modeller = Modeller(self.search, incumbent, incumbent.singles())
                shared.sample = self._modeller.sample
        elif modeller := self._modeller:
            begun = modeller.begun
            modeller.advance()
            self.phase, shared.explained = modeller.phase, modeller.settled
            if modeller.begun and not begun:
                shared.dense = modeller.learner.density >= DENSE

    def notice_noise(self) -> None:
        self._modeller, self.shared.sample, self.shared.explained = None, lambda: None, False

    def structure(self) -> Structure | None:
        if modeller := self._modeller:
            return Structure(*modeller.structure(), {"terms": modeller.learner.term_count})
        return None
