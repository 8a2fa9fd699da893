"""The best strings so far, which the parts of `auto` share."""

from collections import deque

from edatui.core.arrays import Strings

_KEPT, _KEPT_SYMBOLS = 16, 2**18


class Incumbent:
    def __init__(self, string: Strings, score: float) -> None:
        #: The latest strings that were each the best when found.
        self.strings = deque([string.copy()], min(_KEPT, _KEPT_SYMBOLS // string.size + 1))
        self.score = score

    @property
    def best(self) -> Strings:
        return self.strings[-1]

    def offer(self, string: Strings, score: float) -> bool:
        """Keep a copy of the string if it is better than all before, and say whether it is."""
        if score <= self.score:
            return False
        self.strings.append(string.copy())
        self.score = score
        return True
