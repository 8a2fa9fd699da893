"""The sampler: Optuna's interface to a search."""

import copy
import threading
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

import edatui
from edatui_optuna.search import StudySearch


class EdatuiSampler(BaseSampler):
    """Proposes all of a trial's parameters together, by edatui's default algorithm.

    `session` is a file to record into, for `edatui replay`. `algorithm` is any that can be asked,
    and `noisy` says that the same parameters can give different values.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        session: str | PathLike[str] | None = None,
        algorithm: Any = None,
        noisy: bool = False,
    ) -> None:
        self._options = {"algorithm": algorithm, "noisy": noisy}
        # A bad option should not wait until a trial has been paid for.
        edatui.Optimizer(1, sense="max", seed=seed, **self._options).close()
        self._seed = seed
        self._session = None if session is None else Path(session).expanduser().absolute()
        self._random = RandomSampler(seed)
        self._lock = threading.Lock()
        self._search: StudySearch | None = None

    def __getstate__(self) -> dict[str, Any]:
        """All else follows from the study."""
        return vars(self) | {"_lock": None, "_search": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def reseed_rng(self) -> None:
        self._random.reseed_rng()

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """None, since a proposal's values are handed out as the objective asks for them."""
        return {}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        _require_one_objective(study)
        return {
            name: self.sample_independent(study, trial, name, distribution)
            for name, distribution in search_space.items()
        }

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        with self._lock:
            search = self._search_of(study, trial)
            if search.proposes(study, trial.number, param_name):
                return search.value(trial.number, param_name, param_distribution)
            return self._random.sample_independent(study, trial, param_name, param_distribution)

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        with self._lock:
            self._search_of(study, trial)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        # The storage does not have its ending yet, and a session should not wait for the next one.
        ended = copy.copy(trial)
        ended.state, ended.values = state, values
        with self._lock:
            self._search_of(study, trial).catch_up(study, trial.number, ended)

    def _search_of(self, study: Study, trial: FrozenTrial) -> StudySearch:
        _require_one_objective(study)
        search = self._search
        if not search or search.study_name != study.study_name or trial.number in search.finished:
            search = self._search = StudySearch(study, self._seed, self._session, self._options)
        return search


def _require_one_objective(study: Study) -> None:
    if len(study.directions) > 1:
        raise edatui.InputError(
            f"EdatuiSampler optimises one objective, and this study has {len(study.directions)}; "
            "return one number that weighs them, or use a sampler such as NSGAIISampler"
        )
