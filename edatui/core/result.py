"""What a run found."""

import dataclasses
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from edatui.core.arrays import Floats, Ints
from edatui.core.objective import Sense
from edatui.core.picture import plain
from edatui.core.space.space import Config, Space
from edatui.core.trial_rows import TrialRows

Stop = Literal[
    "target",
    "budget",
    "time",
    "patience",
    "callback",
    "converged",
    "exhausted",
    "interrupted",
    "error",
    "open",
]


@dataclass(frozen=True, eq=False)
class Ranked:
    """One of the best strings. As in the JSON, `ranked["value"]` reads it too."""

    value: float
    string: Ints
    config: Config | None = None

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    problem: str
    algorithm: str
    selection: str | None = None
    seed: int
    sense: Sense
    #: The best feasible value, in the problem's own sense; None if there is none.
    value: float | None
    #: The standard error of a noisy value.
    value_error: float | None = None
    #: Its configuration, where there is a space, and its string. If none was feasible, these are
    #: of the one that came nearest, by `violation`.
    config: Config | None = None
    best: Ints | None
    feasible: bool
    violation: float | None = None
    evaluations: int
    best_at: int | None
    #: Calls outside the search: the check on resuming, retries, workers' calls past the target.
    extra_calls: int = 0
    #: Evaluations that failed, timed out or gave NaN.
    failed_evaluations: int = 0
    #: Under noise, `value` is the mean of this many fresh evaluations.
    noisy: bool = False
    samples: int = 1
    top: list[Ranked] = field(repr=False)
    #: A dict for each call of a costly objective, and for each earlier measurement.
    trials: TrialRows = field(repr=False)
    seconds: float
    stop: Stop
    error: str | None = None
    #: The number of symbols at each position.
    alphabet: Ints = field(repr=False)
    space: Space | None = field(default=None, repr=False)
    #: Of the model that produced `best`. Symbols that a position lacks have probability 0.
    probabilities: Floats | None = field(default=None, repr=False)
    groups: list[list[int]] | None = field(default=None, repr=False)
    #: What the problem has to say about `best`.
    details: Mapping[str, Any] = field(default_factory=dict)
    session: str | None = None

    def to_json(self) -> str:
        """One object of strict JSON, without the trials; an infinite value is written as text."""
        fields = {f.name: getattr(self, f.name) for f in dataclasses.fields(self)}
        del fields["trials"], fields["space"]
        fields["value"] = _strict(self.value)
        fields["top"] = [{"value": _strict(r.value), "string": r.string} for r in self.top]
        if self.space and self.config is not None:
            fields["config"] = self.space.stored(self.config)
            for entry, ranked in zip(fields["top"], self.top, strict=True):
                entry["config"] = self.space.stored(ranked.config or {})
        sizes = fields.pop("alphabet").tolist()
        if self.probabilities is not None:
            rows = zip(self.probabilities.tolist(), sizes, strict=True)
            fields["probabilities"] = [row[:size] for row, size in rows]
        return json.dumps(fields, default=plain, allow_nan=False)


def _strict(value: float | None) -> float | str | None:
    return value if value is None or math.isfinite(value) else json.dumps(value)
