"""Numbers in a form whose sums do not depend on the order of the terms, and so cannot drift."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from edatui.core.arrays import Array, Floats
from edatui.core.errors import InputError

#: From here on, floats skip whole numbers.
WHOLE_LIMIT = 2.0**53
#: A float gives back any decimal of this many digits.
SAFE_DIGITS = 15
#: Numbers with no more decimals than this count something, such as money: each unit matters.
_COUNTED_DECIMALS = 4
#: A tiny number with more digits than this is the residue of a calculation, such as 0.3 - 0.1 * 3.
_MEANT_DIGITS = 9


class Addends(NamedTuple):
    """A sum `s` of `values` stands for `(s.real + s.imag) / scale`."""

    values: Array
    scale: float


def is_rounded(word: str) -> bool:
    """Whether the float that `word` spells has lost any of its digits."""
    value = float(word)
    if abs(value) >= WHOLE_LIMIT:
        return Decimal(word) != Decimal(value)
    digits = word.lower().partition("e")[0].replace(".", "").lstrip("+-").strip("0")
    # Programs print floats to 17 digits or more: 0.1 is also 0.10000000000000001.
    if not digits or f"{abs(value):.{len(digits) - 1}e}".replace(".", "").startswith(digits):
        return False
    return value == 0 or Decimal(word) != Decimal(repr(value))


def as_floats(given: ArrayLike) -> Floats:
    """`given` as floats, unless that would change a whole number."""
    floats = np.asarray(given, np.float64)
    large = np.isfinite(floats) & (np.abs(floats) >= WHOLE_LIMIT)
    if large.any():
        for number in map(int, np.asarray(given, object)[large]):
            if number != float(number):
                raise InputError(f"{number} has more digits than a float holds")
    return floats


def require_exact_totals(numbers: Floats, reach: float) -> None:
    """Refuse `numbers` if rounding a total of up to `reach` to a float would hide one of them."""
    spacing = math.ulp(reach)
    sizes = np.abs(numbers[numbers != 0])
    if spacing > 1:
        hidden = sizes[sizes % spacing != 0]
    elif spacing * 10**_COUNTED_DECIMALS > 1 and _are_whole(sizes, 10.0**_COUNTED_DECIMALS):
        hidden = sizes[np.round(sizes, -math.ceil(math.log10(spacing))) != sizes]
    else:
        tiny = np.unique(sizes[sizes < spacing])
        hidden = tiny[[float(f"{size:.{_MEANT_DIGITS}g}") == size for size in tiny]]
    if hidden.size:
        raise InputError(
            f"the values may add up to {reach:.4g}, where floats are {spacing:.3g} apart, so "
            f"{hidden.min():.16g} would be rounded; use numbers with fewer digits between them"
        )


def addends(numbers: Floats, terms: int) -> Addends:
    """`numbers`, for sums of up to `terms` of them.

    Decimals become whole numbers, so that 0.1 + 0.2 is 0.3. Others are split into a coarse and a
    fine part, held as one complex number, each on a grid where floating point adds exactly.
    """
    terms = terms + 2  # room for the difference of two numbers
    largest = float(np.abs(numbers).max(initial=0))
    for decimals in range(SAFE_DIGITS + 1):
        scale = 10.0**decimals
        if largest * scale * terms >= 2.0**63 or (decimals and largest * scale > 10**SAFE_DIGITS):
            break
        if _are_whole(numbers[:100], scale) and _are_whole(numbers, scale):
            return Addends(np.rint(numbers * scale).astype(np.int64), scale)
    coarse = _on_grid(numbers, terms)
    return Addends(coarse + 1j * _on_grid(numbers - coarse, terms), 1.0)


def constraint_addends(numbers: Floats, terms: int) -> Addends:
    """The same for a constraint, where the last digit of any number may decide a sum's sign."""
    plain = addends(numbers, terms)
    if plain.values.dtype == np.int64:
        return plain
    levels, level = np.unique(numbers, return_inverse=True)
    written = [Decimal(repr(x) if abs(x) < WHOLE_LIMIT else x) for x in levels.tolist()]
    decimals = max(-int(number.normalize().as_tuple().exponent) for number in written)
    unit = Fraction(10) ** max(decimals, 0)
    wholes = [int(Fraction(number) * unit) for number in written]
    # Whole numbers in two halves, each short enough for floating point to add exactly.
    half = 2 ** (52 - (terms + 2).bit_length())
    if max(*map(abs, wholes), unit) < half**2:
        halves = np.array([complex(whole - whole % half, whole % half) for whole in wholes])
        return Addends(halves[level], float(unit))
    error = np.abs(numbers - plain.values.real - plain.values.imag)
    hidden = numbers[error > 10.0**-_MEANT_DIGITS * np.minimum(np.abs(numbers), 1)]
    if hidden.size:
        raise InputError(
            f"in the constraint, {hidden[0]:.16g} would be rounded beside "
            f"{np.abs(numbers).max():.4g}; use numbers with fewer digits between them"
        )
    return plain


def _are_whole(numbers: Floats, scale: float) -> bool:
    return np.array_equal(np.rint(numbers * scale) / scale, numbers)


def _on_grid(numbers: Floats, terms: int) -> Floats:
    """Rounded so that any sum of `terms` of them fits the 53 bits of a float."""
    shift = 52 - math.frexp(np.abs(numbers).max())[1] - terms.bit_length()
    return np.asarray(np.ldexp(np.rint(np.ldexp(numbers, shift)), -shift))
