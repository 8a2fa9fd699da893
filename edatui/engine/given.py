"""What the user gives a run to start from: initial strings, and earlier measurements."""

import json
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from edatui.core.arrays import Array, Floats, Strings
from edatui.core.errors import InputError
from edatui.core.measurements import read_measurements
from edatui.core.objective import Objective
from edatui.core.text import parse_string, shortened
from edatui.engine.estimate import differ
from edatui.engine.options import Options


def string_of(given: Any, objective: Objective) -> Array:
    """A string as text or numbers; or, in a space, a configuration as a dict or as JSON."""
    space = objective.space
    if space and isinstance(given, str) and given.lstrip().startswith("{"):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError) as error:
            raise InputError(f"cannot read {shortened(given)} as JSON: {error}") from None
    if isinstance(given, Mapping):
        if space is None:
            raise InputError("a dict of values needs a space in place of n")
        return space.encode(given)
    try:
        string = parse_string(given, objective.sizes)
    except InputError:
        if space is None or objective.compiled:
            raise
        example = json.dumps(space.decode(np.zeros(objective.n, np.int8)), default=str)
        raise InputError(
            f"a configuration has a value for each variable, as in {shortened(example)}: "
            f"not {shortened(repr(given))}"
        ) from None
    return objective.layout.canonical(string.astype(np.int8))


def initial_strings(given: Any, objective: Objective) -> Strings:
    if hasattr(given, "to_dict"):
        given = _from_pandas(given, named=objective.space is not None)
    if given is None:
        given = []
    elif isinstance(given, str | Mapping):
        given = [given]
    elif not isinstance(given, Sequence) and not np.ndim(given):
        raise InputError(f"initial must be a string or a list of strings, not {given!r}")
    elif len(given) and not hasattr(given[0], "__len__"):
        given = [given]
    if _is_measurement(given) or any(map(_is_measurement, given)):
        raise InputError(
            "initial takes strings or configurations without values; give measurements that you "
            "have already as known, a table with a column for each variable and one named value"
        )
    strings = [string_of(one, objective) for one in given]
    return np.array(strings, np.int8).reshape(-1, objective.n)


def _from_pandas(rows: Any, named: bool) -> Any:
    """A DataFrame or one of its rows. Indexing either would go by its labels."""
    if not named:
        return np.asarray(rows)
    return rows.to_dict("records") if np.ndim(rows) == 2 else rows.to_dict()


def _is_measurement(given: Any) -> bool:
    if isinstance(given, Mapping):
        return "value" in given
    is_pair = isinstance(given, list | tuple) and len(given) == 2
    return is_pair and hasattr(given[0], "__len__") and isinstance(given[1], numbers.Real)


def known_measurements(
    options: Options, objective: Objective
) -> tuple[Strings, Floats, list[dict[str, float]]] | None:
    if options.known is None:
        if options.value is not None:
            raise InputError("value names a column of the earlier measurements, so it needs known")
        return None
    space = objective.space or objective.sizes
    labels = None if objective.space else objective.labels
    return read_measurements(options.known, space, options.value or "value", labels)


def disagree(strings: Strings, values: Floats) -> bool:
    """Whether a string was measured twice with different values, which shows noise."""
    valued = np.isfinite(values)
    spread = float(np.ptp(values[valued])) if valued.any() else 0.0
    first: dict[bytes, float] = {}
    return any(
        differ(first.setdefault(string.tobytes(), value), value, spread)
        for string, value in zip(strings[valued], values[valued].tolist(), strict=True)
    )
