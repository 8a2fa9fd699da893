"""Numbers as a report writes them."""

import math

from edatui.core.text import format_value


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def rounded(number: float, digits: int = 3, sign: str = "") -> str:
    """To so many significant digits, but with all that stand before the point."""
    whole = 10 ** (digits - 1) <= abs(number) < 1e9
    return f"{number:{sign},.0f}" if whole else f"{number:{sign}.{digits}g}"


def short_change(number: float) -> str:
    """With its sign, in the few characters that a plot has room for."""
    units = ((1e12, 1, ""), (1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e3, 1e3, "k"), (0, 1, ""))
    number = float(f"{number:.3g}")
    size, unit = next((size, unit) for least, size, unit in units if abs(number) >= least)
    return f"{number / size:+.3g}{unit}" if number else "0"


def to_scale_of(size: float, number: float) -> float:
    """To the third digit of `size`."""
    return round(number, 2 - math.floor(math.log10(size or 1))) + 0.0


def with_error(value: float | None, error: float | None) -> str:
    """To the error's second digit."""
    if value is None or not error or not math.isfinite(value + error) or error < 1e-6 * abs(value):
        return format_value(value, 6)
    digits = max(math.floor(math.log10(abs(value) or error)) - math.floor(math.log10(error)), 0) + 2
    return f"{rounded(value, digits)} ± {rounded(error, 2)}"


def duration(seconds: float) -> str:
    units = (("days", 172_800, 86_400), ("h", 7200, 3600), ("min", 120, 60), ("s", 0.1, 1))
    name, size = next(((n, s) for n, least, s in units if seconds >= least), ("ms", 1e-3))
    return f"{rounded(seconds / size)} {name}"
