"""Names for the positions and symbols of a space's strings."""

import bisect
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from edatui.core.space.coding import Members, Numbers
from edatui.core.space.domains import Domain, Scalar, Subsets
from edatui.core.space.layout import Layout


class _Place(NamedTuple):
    """What one position codes: a digit of a factor's level, or of the number in a slot."""

    variable: str
    numbers: Numbers
    digit: int
    #: Which letter, name or slot of the variable it is.
    part: int
    slots: Members | None


class Labels(Sequence[str]):
    """A label for each position, made when asked for, since there may be millions."""

    def __init__(self, domains: Mapping[str, Domain], layout: Layout) -> None:
        self._domains, self._names, self._alphabet = domains, list(domains), layout.alphabet
        counts = (domain.block.factors for domain in domains.values())
        self._firsts = list(itertools.accumulate(counts, initial=0))
        assert layout.placement
        self._numbers = [row for row in layout.placement.numbers if row.repeats and row.width]
        self._slots = [row for row in layout.placement.subsets if row.slots]

    def __len__(self) -> int:
        return self._alphabet.size

    def __getitem__(self, index: Any) -> Any:
        position = range(len(self))[index]
        if isinstance(position, range):
            return [self[at] for at in position]
        if not self._numbers:
            return self.owner(position)
        place, name = self._place(position), self.number_name(position)
        return f"{name}.{place.digit + 1}" if place.numbers.width > 1 else name

    def number_name(self, position: int) -> str:
        """The label that all the digits of one number share."""
        if self._numbers and (place := self._place(position)).slots:
            return f"{place.variable}#{place.part + 1}"
        return self.owner(position)

    def wide_numbers(self) -> list[range]:
        """The positions of each number that takes several, most significant first."""
        return [
            range(first, first + row.width)
            for row in self._numbers
            if row.width > 1
            for first in range(row.position, row.position + row.repeats * row.width, row.width)
        ]

    def owner(self, position: int) -> str:
        """The variable, or the letter or name of one, that the position helps to code."""
        if not self._numbers:
            return self._names[0]
        place = self._place(position)
        domain = self._domains[place.variable]
        if place.slots or isinstance(domain, Scalar):
            return place.variable
        part = domain.names.text(place.part) if isinstance(domain, Subsets) else place.part
        return f"{place.variable}[{part}]"

    def symbol_name(self, position: int, symbol: int) -> str:
        """The value that a symbol stands for, or the range of values for a leading digit.

        A later digit means nothing alone, and is named by its number.
        """
        if not self._numbers or self._place(position).digit:
            return str(symbol)
        return self.values_name(position, [symbol])

    def values_name(self, position: int, digits: Sequence[int]) -> str:
        """The value, or range of values, of the number that starts here with these digits."""
        place = self._place(position)
        *_, width, _, surplus, period = place.numbers
        bases, start = self._alphabet[position : position + width].tolist(), 0
        for base, digit in zip(bases, digits, strict=False):
            start = start * base + digit
        codes = math.prod(bases[len(digits) :])
        ends = (start * codes, (start + 1) * codes - 1)
        names = (self._name(place, code - min((code + 1) // period, surplus)) for code in ends)
        return "..".join(dict.fromkeys(names))

    def _name(self, place: _Place, number: int) -> str:
        domain, slots = self._domains[place.variable], place.slots
        if not isinstance(domain, Subsets):
            return domain.text([number])
        if slots is None:
            return "in" if number else "out"
        part, offset = divmod(number, slots.window + (place.part >= slots.required))
        if offset == slots.window:
            return "none"
        name = (part * slots.window + offset + place.part * slots.stagger) % slots.names
        return domain.names.text(name) if slots.listed else f"not {domain.names.text(name)}"

    def _place(self, position: int) -> _Place:
        row = bisect.bisect_right(self._numbers, position, key=lambda row: row.position) - 1
        numbers = self._numbers[row]
        repeat, digit = divmod(int(position) - numbers.position, numbers.width)
        target = numbers.target + repeat
        row = bisect.bisect_right(self._slots, target, key=lambda row: row.first_slot) - 1
        slots = self._slots[row] if row >= 0 else None
        variable = bisect.bisect_right(self._firsts, slots.first if slots else target) - 1
        part = target - (slots.first_slot if slots else self._firsts[variable])
        return _Place(self._names[variable], numbers, digit, part, slots)
