"""Bayesian optimisation: the trial with the most expected improvement under a Gaussian process."""

from collections.abc import Iterator

import numpy as np

from edatui.algorithms.proposer import Proposer
from edatui.core.algorithm import Step
from edatui.core.arrays import Floats, Ints, Strings
from edatui.core.search import Search
from edatui.core.space.layout import Layout
from edatui.core.trials import Trials
from edatui.core.view import View
from edatui.models.surrogate.beliefs import interactions, symbol_chances
from edatui.models.surrogate.model import SurrogateModel
from edatui.numerics.blas import one_blas_thread
from edatui.numerics.frequencies import uniform_frequencies

#: About how many rows of eight bytes a position the model and its search hold at once.
_ROWS_HELD = 4000


class Surrogate(Proposer):
    """Learns from every trial with a Gaussian process; for objectives that are costly to call."""

    name = "surrogate"
    reports_last_groups = True

    def memory_needed(self, alphabet: Ints) -> float:
        return 8.0 * _ROWS_HELD * alphabet.size

    def propose(self, trials: Trials, count: int, rng: np.random.Generator) -> Strings:
        layout = trials.layout

        def violations(levels: Ints) -> Floats:
            return trials.violations(layout.strings(levels))

        pending, constraint = layout.levels(trials.pending), trials.constrained
        with one_blas_thread():
            rows = model_of(trials).propose(count, pending, rng, violations if constraint else None)
        return layout.strings(rows)

    def steps(self, search: Search) -> Iterator[Step]:
        for step in super().steps(search):
            name_favourite(search)
            yield step

    def view(self, trials: Trials) -> View:
        model, layout = model_of(trials), trials.layout
        if not model.informed:
            return View(uniform_frequencies(layout.alphabet), phase="spreading the first trials")
        with one_blas_thread():
            view = View(symbol_chances(model), phase="following the surrogate")
            pairs, evidence = interactions(model, trials.scores)
        view.facts = {"fit": round(model.fit(), 3)}
        _show_pairs(view, layout, pairs, evidence)
        return view


def model_of(trials: Trials) -> SurrogateModel:
    """The model of the finished trials."""
    model: SurrogateModel | None = trials.cache.get(SurrogateModel)
    if model is None or model.noisy != trials.noisy:
        model = trials.cache[SurrogateModel] = SurrogateModel(trials.layout, trials.noisy)
    model.update(trials.strings, trials.scores)
    return model


def name_favourite(search: Search) -> None:
    """Under noise, tell the search which trial the model takes to be the best."""
    if search.noisy and search.trials and (model := model_of(search.trials)).informed:
        search.favourite = search.layout.strings(model.valued_levels(model.ranked()[:1]))[0]


def _show_pairs(view: View, layout: Layout, pairs: Ints, evidence: Floats) -> None:
    """Pairs of factors, as groups of their positions and links between their first ones."""
    links: dict[tuple[int, int], float] = {}
    groups = []
    for pair, strength in zip(pairs.tolist(), evidence, strict=True):
        left, right = map(layout.positions_of, pair)
        # The names of a subset may share their positions.
        if left != right:
            links[left[0], right[0]] = strength
            groups.append([*left, *right])

    def dependency(positions: Ints) -> Floats:
        matrix = np.zeros((positions.size, positions.size))
        for (left, right), strength in links.items():
            matrix[np.ix_(positions == left, positions == right)] = strength
        return matrix + matrix.T

    view.groups, view.dependency = groups, dependency
    view.edges = np.array(list(links), np.int64).reshape(-1, 2)
