"""Several constraints and `allowed` rules as the one constraint that the evaluator takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from edatui.core.errors import InputError
from edatui.engine.calls import as_violation

Rule = Callable[[Any], Any]


@dataclass(frozen=True)
class Constraints:
    """Gives a violation for each. A rule that does not hold counts as 1."""

    numbers: Sequence[Rule]
    truths: Sequence[Rule]

    @property
    def functions(self) -> list[Rule]:
        return [*self.numbers, *self.truths]

    def __call__(self, argument: Any) -> list[float]:
        # Each gets its own copy, as it would alone.
        violations = [as_violation(rule(argument.copy())) for rule in self.numbers]
        return violations + [0.0 if rule(argument.copy()) else 1.0 for rule in self.truths]


def one_constraint(constraint: Any, allowed: Any) -> Rule | None:
    """Each of the two is None, a function or a list of functions."""
    numbers, truths = _functions("constraint", constraint), _functions("allowed", allowed)
    if truths or len(numbers) > 1:
        return Constraints(numbers, truths)
    return numbers[0] if numbers else None


def _functions(option: str, given: Any) -> list[Rule]:
    several = [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
    for one in several:
        if not callable(one):
            raise InputError(f"{option} must be a function or a list of functions, not {one!r}")
    return several
