"""The kinds of variable, as Python and TOML declare them.

They are checked when a space is made of them, since only then is a variable's name known.
"""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from typing import Annotated, Any, cast

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from edatui.core.errors import InputError, unknown_name
from edatui.core.limits import MAX_POSITIONS
from edatui.core.space.values import brief, is_number


def _number(value: object) -> object:
    if not is_number(value):
        raise ValueError("should be a number")
    return value.item() if isinstance(value, np.generic) else value


Whole = Annotated[int, BeforeValidator(_number)]
Number = Annotated[float, BeforeValidator(_number)]


@dataclass(frozen=True)
class Variable:
    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    _: KW_ONLY
    #: The variable exists only where each variable named here has this value, or one in this list.
    when: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Choice(Variable):
    """One of `values`. They are `ordered` if neighbours are alike, as numbers are by default."""

    values: Any
    ordered: bool | None = None


@dataclass(frozen=True)
class Int(Variable):
    """A whole number from `low` to `high`, both included."""

    low: Whole
    high: Whole
    step: Annotated[Whole, Field(ge=1)] = 1
    log: bool = False


@dataclass(frozen=True)
class Real(Variable):
    """One of `steps` numbers from `low` to `high`, with equal differences or, if `log`, ratios."""

    low: Number
    high: Number
    log: bool = False
    steps: Annotated[Whole, Field(ge=2)] = 101


@dataclass(frozen=True)
class Letters(Variable):
    """A text of `length` characters, each one of `letters`."""

    letters: Any
    length: Annotated[Whole, Field(ge=1, le=MAX_POSITIONS)]


@dataclass(frozen=True)
class Subset(Variable):
    """A list of some of `names`: `size` of them, or (least, most), or by default any number."""

    names: Any
    size: Any = None


#: The key of a table that stands for a field with another name.
_KEYS = {"values": "choices", "names": "subset"}
_KINDS: dict[str, type[Variable]] = {"choices": Choice, "subset": Subset, "letters": Letters}


def checked(given: object) -> Variable:
    """The variable that a list, a range, a table or one of the classes above declares."""
    if isinstance(given, Variable):
        return _validate(type(given), {_KEYS.get(k, k): v for k, v in vars(given).items()})
    if isinstance(given, Mapping):
        return _validate(_kind_of(given), given)
    if isinstance(given, range) and given:
        return Int(min(given[0], given[-1]), max(given[0], given[-1]), abs(given.step))
    if isinstance(given, tuple) and len(given) == 2 and all(map(is_number, given)):
        whole = "" if any(isinstance(end, float) for end in given) else f", edatui.Int{given}"
        raise InputError(
            f"{given} could be two choices or a range; "
            f"write {list(given)}{whole} or edatui.Real{given}"
        )
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(
            f"{brief(given)} is not a list of choices or a range; "
            f"for a constant, write [{brief(given)}]"
        )
    return Choice(given)


def _kind_of(table: Mapping[str, Any]) -> type[Variable]:
    for key, kind in _KINDS.items():
        if key in table:
            return kind
    if "low" in table or "high" in table:
        has_point = any(isinstance(table.get(key), float) for key in ("low", "high", "step"))
        return Real if has_point or "steps" in table else Int
    nested = any(isinstance(value, Mapping | list) for key, value in table.items() if key != "when")
    raise InputError(
        f"it needs choices, low and high, letters or subset, and has {brief(list(table))}"
        + ("; variables are not nested, so put a name with a dot in quotes" if nested else "")
    )


@functools.cache
def _adapter(kind: type) -> TypeAdapter[Variable]:
    return TypeAdapter(kind)


def _validate(kind: type[Variable], table: Mapping[str, Any]) -> Variable:
    field_of = {_KEYS.get(field.name, field.name): field.name for field in fields(kind)}
    for key in table:
        if key not in field_of:
            raise InputError(unknown_name("key", str(key), field_of))
    try:
        return _adapter(cast(type, kind)).validate_python(
            {field_of[key]: table[key] for key in table}
        )
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0])
        if fault["type"] == "missing":
            raise InputError(f"{key} is missing") from None
        reason = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise InputError(f"{key} {reason}, not {brief(fault['input'])}") from None
