"""Numbers in the few characters that a screen has for them."""

import datetime
import math

from edatui.core.text import format_value


def brief(number: float) -> str:
    """About three digits: 950, 12.3k, 4M."""
    for unit in ("", "k", "M", "G"):
        if abs(number) < 999.5:
            return f"{number:.3g}{unit}"
        number /= 1000
    return f"{number:.3g}T"


def figure(value: float | None) -> str:
    """A value of the objective: whole numbers in full, others to six digits."""
    if value is None:
        return "–"
    return format_value(value, 6)


def duration(seconds: float) -> str:
    if 0 < seconds < 0.001:
        return "<1 ms"
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def clock(seconds: float) -> str:
    """Whole seconds, rounded up: 03:20, or 1:03:20."""
    return str(datetime.timedelta(seconds=max(math.ceil(seconds), 0))).removeprefix("0:")


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def round_ticks(low: float, high: float, most: int, finest: float = 0.0) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten: about `most` of them, `finest` or more apart."""
    least = max((high - low) / max(most, 1), finest, 1e-300)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * 0.999)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
