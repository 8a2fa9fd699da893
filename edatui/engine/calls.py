"""Calling a user's function. Workers import this, so it stays clear of numba."""

import decimal
import math
import numbers
import reprlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from edatui.core.arrays import Array
from edatui.core.errors import ObjectiveError, explain

#: Every whole number up to this one is a float.
EXACT_INTEGERS = 2**53
#: These can hold whole numbers past that too.
_WIDE = (decimal.Decimal, numbers.Rational, np.longdouble)


def as_number(returned: Any) -> float:
    """What a function returned, if it is one real number. An int that no float equals stays one."""
    if isinstance(returned, float):
        return float(returned)
    scalar = getattr(returned, "shape", None) == () and hasattr(returned, "item")
    number = returned.item() if scalar else returned
    is_wide = isinstance(number, _WIDE) and not isinstance(number, int)
    if is_wide and math.isfinite(number) and number == int(number):
        number = int(number)
    if isinstance(number, int):
        is_exact = abs(number) <= EXACT_INTEGERS or (
            abs(number) < 2**1023 and float(number) == number
        )
        return float(number) if is_exact else number
    if not isinstance(number, numbers.Number) or isinstance(number, complex):
        raise ObjectiveError(f"it returned {reprlib.repr(returned)}, not a number")
    return float(returned)


def inexact_integer(whole: int) -> str:
    """Why an int that no float equals is refused."""
    return (
        f"it returned a whole number of {whole.bit_length()} bits, and values are floats, "
        "which are exact only up to 2**53; subtract the constant part, or return a float"
    )


def as_measurement(returned: Any) -> tuple[float, dict[str, float] | None]:
    """An objective's value, and the other numbers if it returned a dict."""
    if not isinstance(returned, Mapping):
        return as_number(returned), None
    if "value" not in returned:
        raise ObjectiveError(f"it returned {reprlib.repr(returned)}, which has no key 'value'")
    measured = {}
    for name, item in returned.items():
        if item is not None or name == "value":
            try:
                measured[str(name)] = item if type(item) is int else as_number(item)
            except ObjectiveError:
                raise ObjectiveError(
                    f"its {name!r} is {reprlib.repr(item)}, not a number"
                ) from None
    return as_number(measured.pop("value")), measured


def as_violation(returned: Any) -> float:
    """A constraint's number. Of several, the sum of those above 0, or else the largest."""
    if isinstance(returned, bool | np.bool_):
        raise ObjectiveError(
            f"it returned {returned}, which could mean either; return by how much it is violated, "
            "0 or less being feasible, as x.sum() - 3 does, or give it as `allowed`"
        )
    if isinstance(returned, list | tuple) or getattr(returned, "ndim", 0) == 1:
        each = list(map(as_violation, returned))
        return sum(one for one in each if not one <= 0) or max(each, default=0.0)
    return float(as_number(returned))


class Outcome(NamedTuple):
    """How one call went."""

    value: float = math.nan
    #: In seconds since 1970.
    started: float = math.nan
    seconds: float = math.nan
    error: str | None = None
    measured: dict[str, float] | None = None


@dataclass(frozen=True)
class Call:
    """A function with its data, as one thing that can be sent to a worker."""

    function: Callable[..., Any]
    #: Passed after the string: the data, or nothing.
    data: tuple[Any, ...] = ()
    vectorized: bool = False
    is_constraint: bool = False
    #: From a string to the configuration that the function takes instead.
    decode: Callable[[Array], Any] | None = None

    def argument(self, strings: Array) -> Any:
        """What the function is given for one string; for several, if it is vectorised."""
        if self.decode is None:
            return strings.astype(np.int64)
        return self.decode(strings) if strings.ndim == 1 else list(map(self.decode, strings))

    def one(self, string: Array) -> float:
        """The value or the violation of one string."""
        if self.vectorized:
            return self._many(self.argument(string[None]))[0][0]
        returned = self.function(self.argument(string), *self.data)
        return as_violation(returned) if self.is_constraint else as_measurement(returned)[0]

    def _many(self, argument: Any) -> list[tuple[float, dict[str, float] | None]]:
        count, returned = len(argument), self.function(argument, *self.data)
        # A list may hold ints that an array of floats would round.
        values = np.array(returned, object if isinstance(returned, list) else None)
        if values.shape not in ((count,), (count, 1)):
            raise ObjectiveError(
                f"it returned {reprlib.repr(returned)}, not {count} numbers, one a row"
            )
        return list(map(as_measurement, values.ravel().tolist()))

    def __call__(self, argument: Any) -> list[Outcome]:
        """An outcome for each string that went into the argument. Raises no failure."""
        count = len(argument) if self.vectorized else 1
        started, began, error = time.time(), time.perf_counter(), None
        try:
            if self.vectorized:
                found = self._many(argument)
            else:
                found = [as_measurement(self.function(argument, *self.data))]
        except (Exception, SystemExit) as failure:
            found, error = [(math.nan, None)] * count, explain(failure)
        seconds = (time.perf_counter() - began) / count
        return [Outcome(value, started, seconds, error, measured) for value, measured in found]
