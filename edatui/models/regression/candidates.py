"""Terms that may explain what a fit has left over."""

import numpy as np

from edatui.core.arrays import Array, Floats, Ints
from edatui.models.regression.literals import MAX_ORDER, first_of_each
from edatui.models.regression.sample import Sample

#: The beam holds this many pairs for each literal, since a large term shows but faintly in them.
_BEAM_WIDTH = 6
#: Each further literal makes a true term stand out more, so the beam narrows by this factor.
_NARROWING = 0.6
#: The most multiplications for one step of the beam: about 50 ms.
_MOST_WORK = 2**31
#: The beam stops where its terms hold in fewer strings than this.
_FEWEST_STRINGS = 6


class CandidateSearch:
    """Scores all terms with one literal more than some given ones, by a product of matrices."""

    def __init__(self, sample: Sample, residuals: Floats) -> None:
        self._sample, self._literals = sample, sample.literals
        self._held = self._literals.held_by(sample.strings).astype(np.float32)
        self._residuals = (residuals / (residuals.std() or 1)).astype(np.float32)

    def grown(self, terms: Ints, count: int) -> Ints:
        """The terms with a literal more, judged by what none of their faces could explain."""
        literals = self._literals
        terms = terms[literals.orders(terms) < MAX_ORDER]
        deviations = self._held - self._held.mean(axis=1, keepdims=True)
        deviations[-1] = 1
        contrasts = deviations[terms[:, 0]]
        for column in terms.T[1 : literals.orders(terms).max(initial=0)]:
            contrasts *= deviations[column]
        added = literals.singles()[:, 0]
        others = deviations[added]
        sums = (contrasts * self._residuals) @ others.T
        squares = np.outer((contrasts**2).sum(axis=1), (others**2).mean(axis=1))
        return self._best(terms, added, sums**2 / (squares + 1e-9), count)

    def by_beam(self, count: int) -> Ints:
        """The best terms of each order, by a beam search that needs no known term to start from."""
        literals, size = self._literals, self._sample.size
        added = np.arange(literals.count)
        both = np.vstack([self._held[:-1] * self._residuals, self._held[:-1]]).T
        width = min(_BEAM_WIDTH * literals.count, _MOST_WORK // both.size + 1)
        beam, found = literals.terms(added[:, None]), []
        for order in range(2, MAX_ORDER + 1):
            sums, counts = np.hsplit(self._sample.holds(beam).astype(np.float32) @ both, 2)
            beam = self._best(beam, added, sums**2 / (counts * (1 - counts / size) + 1), width)
            found.append(beam[:count])
            if not len(beam) or counts.mean() < 2 * _FEWEST_STRINGS:
                break
            width = max(int(width * _NARROWING), 1) if order > 2 else width
        return np.concatenate(found)

    def _best(self, terms: Ints, added: Ints, scores: Array, count: int) -> Ints:
        """Up to `count` terms, best first, from the scores of each term with each added literal."""
        literals = self._literals
        taken = np.zeros((len(terms), literals.alphabet.size + 1), np.bool_)
        np.put_along_axis(taken, literals.positions[terms], True, axis=1)
        scores[taken[:, literals.positions[added]]] = 0
        flat = scores.ravel()
        # A term may be reached from several of its faces.
        spare = max(flat.size - 2 * count, 0)
        best = np.argpartition(flat, spare)[spare:] if spare else np.arange(flat.size)
        best = best[flat[best] > 0]
        rows, columns = np.divmod(best[np.argsort(-flat[best], kind="stable")], added.size)
        grown = literals.terms(np.column_stack([terms[rows, :-1], added[columns]]))
        return grown[first_of_each(grown)[:count]]
