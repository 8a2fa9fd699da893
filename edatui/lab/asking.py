"""The algorithm's side of ask and tell: its proposals, and pictures of its model."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import cast

import numpy as np

from edatui.algorithms.proposals import new_strings, search_over, tried
from edatui.algorithms.proposer import Proposer
from edatui.core.algorithm import Algorithm
from edatui.core.arrays import Array, Strings
from edatui.core.component import Selection
from edatui.core.door import DOOR, new_record
from edatui.core.errors import EdatuiError, PluginError
from edatui.core.picture import Picture, take_picture
from edatui.core.space.layout import Layout
from edatui.core.trial_table import REPEAT
from edatui.core.trials import Trials
from edatui.engine.estimate import Estimate
from edatui.engine.failures import describe
from edatui.engine.noise_resampler import SHARE
from edatui.lab.shared import SharedSession

#: A new picture is due when the trials have grown by this factor, or when so much time has passed
#: that it costs only this share of it.
_PICTURE_GROWTH, _PICTURE_SHARE = 1.1, 0.02


class Asker:
    """Lasts as long as the table does, so that the algorithm keeps its cache."""

    def __init__(
        self,
        shared: SharedSession,
        algorithm: Algorithm,
        selection: Selection | None,
        layout: Layout,
        violation: Callable[[Array], float] | None,
    ) -> None:
        self._shared, self.table = shared, shared.table
        self._algorithm = cast(Proposer, algorithm)
        self._method = self._name = algorithm.spec().partition(":")[0]
        door, _ = new_record(DOOR)
        door["n"], door["costly"] = layout.alphabet.size, True
        door["sign"] = shared.header.sign
        self._trials = Trials(self.table, layout, door, violation, self._set_method, selection)
        self._pictured_rows, self._picture_due = 0, 0.0

    def _set_method(self, name: str) -> None:
        self._method = name

    def propose(
        self, count: int, seed: int, means: Callable[[], dict[bytes, Estimate]]
    ) -> list[tuple[Strings, str]]:
        """Up to `count` feasible strings in groups, each with the method that proposed it."""
        shared, trials = self._shared, self._trials
        trials.told.extend(range(len(trials), len(self.table)))
        trials.door["noisy"], trials.pending = shared.progress.noisy, shared.pending.strings
        rng, waiting = np.random.default_rng([seed, shared.next_id]), len(trials.pending)
        groups: list[tuple[Strings, str]] = []

        def add(strings: Strings, method: str) -> int:
            groups.append((strings, method))
            trials.pending = np.concatenate([trials.pending, strings])
            return count + waiting - len(trials.pending)

        left = count
        if trials.noisy:
            first = shared.next_id - 1
            repeats = int((first + count) * SHARE) - int(first * SHARE)
            left = add(self._best_by_mean(repeats, means()), REPEAT) if repeats else left
        if left:
            with self._naming_the_algorithm():
                strings = self._usable(self._algorithm.propose(trials, left, rng), rng)
            left = add(strings[:left], self._method)
        if left:
            left = add(new_strings(trials, left, rng), "random")
        if left and trials.noisy:
            add(self._best_by_mean(left, means()), REPEAT)
        return groups

    def _best_by_mean(self, count: int, means: dict[bytes, Estimate]) -> Strings:
        """The strings with the best means, to be measured again: those may have been luck."""
        pending = set(map(bytes, self._trials.pending))
        ranked = sorted((key for key in means if key not in pending), key=lambda k: -means[k].mean)
        return np.frombuffer(b"".join(ranked[:count]), np.int8).reshape(-1, self.table.n)

    def _usable(self, proposed: Array, rng: np.random.Generator) -> Strings:
        """No algorithm can have an infeasible string measured, or an exact value twice."""
        trials = self._trials
        strings = np.atleast_2d(search_over(trials, rng, None).as_strings(proposed))
        if ((strings < 0) | (strings >= trials.layout.alphabet)).any():
            raise PluginError("it proposed a symbol outside its alphabet")
        strings = trials.layout.canonical(strings)
        seen, done = set(map(bytes, trials.pending)), () if trials.noisy else tried(trials)
        usable = trials.violations(strings) == 0
        for at, key in enumerate(map(bytes, strings)):
            usable[at] &= key not in seen and key not in done
            seen.add(key)
        return np.asarray(strings[usable])

    def picture(self) -> Picture | None:
        """Of the model behind the last proposal, if one is due."""
        rows, started = len(self.table), time.perf_counter()
        if rows <= self._pictured_rows * _PICTURE_GROWTH and started < self._picture_due:
            return None
        worked = time.thread_time()
        with self._naming_the_algorithm():
            view = self._algorithm.view(self._trials)
            picture = take_picture(view, self._trials.layout.alphabet, whole=True)
        self._pictured_rows = rows
        self._picture_due = started + (time.thread_time() - worked) / _PICTURE_SHARE
        return picture

    @contextlib.contextmanager
    def _naming_the_algorithm(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # It may have left its cache half made.
            self._trials.cache.clear()
            if isinstance(error, EdatuiError) and not isinstance(error, PluginError):
                raise
            raise PluginError(f"the algorithm {self._name} failed: {describe(error)}") from error
