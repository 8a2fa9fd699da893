"""A session as the player reads it, with what is worth remembering between two paints."""

import json
from functools import cache, cached_property, lru_cache

import numpy as np
from rich.cells import cell_len

from edatui.core.arrays import Array, Ints, Strings
from edatui.core.errors import InputError
from edatui.core.picture import Picture
from edatui.core.space.domains import Texts
from edatui.core.text import format_string
from edatui.session.reader import Session
from edatui.session.records import NO_TRIAL, Frame, Header
from edatui.ui.analyst import Analyst
from edatui.ui.trial_list import TrialList

#: How many probabilities are kept in memory for the heat map.
HISTORY_CELLS = 8_000_000
#: A run is slow if the median of its first trials takes this long, or it waits so long for any.
_SLOW_SECONDS, _TIMED_TRIALS, _SLOW_START_SECONDS = 0.02, 51, 0.5
_REMEMBERED_TEXTS = 256
_LATEST_PRINTERS = 50
_NO_FRAME = Frame(0, 0, 0.0, None, None, None, None, Picture(np.zeros((0, 2))))


class Track:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.trials = TrialList(session)
        self.analyst = Analyst(session, self.trials)
        self.has_trials = self.has_output = False
        self._look_for_trials()
        self.space = self.header.space
        #: A name for each position, if the problem has them.
        self.labels = self.space.labels if self.space else self.header.labels
        self.value_width = cache(self._value_width)
        self.symbols = int(self.header.alphabet.max())
        self._frame = lru_cache(2)(session.frame_at)
        #: The most frames whose probabilities can be remembered.
        self.memory = min(max(HISTORY_CELLS // (self.header.n * self.symbols), 2), 400)
        self._essence = lru_cache(self.memory)(self._read_essence)
        self._texts = lru_cache(_REMEMBERED_TEXTS)(self._read_texts)

    @property
    def header(self) -> Header:
        return self.session.header

    def refresh(self) -> bool:
        """True if anything has changed."""
        was_live = self.session.live
        # A file that was opened as one that cannot change is opened anew if it does.
        if self.session.store.frozen or not self.session.refresh():
            return False
        # Asking replaces the last frame with one of the newer model, and resuming may too.
        if self.session.progress.state == "open" or not was_live:
            self._frame.cache_clear()
            self._essence.cache_clear()
        self._look_for_trials()
        return True

    def _look_for_trials(self) -> None:
        session = self.session
        expected = self.header.keeps_trials or session.progress.state == "open"
        self.has_trials = self.has_trials or expected or session.has_trials
        self.has_output = self.has_output or (self.has_trials and bool(session.latest_printers(1)))

    @property
    def pace_is_known(self) -> bool:
        """Whether enough trials have been read for `costly` to stay as it is."""
        return len(self.trials) - self.trials.finished_by(0) >= _TIMED_TRIALS

    @property
    def costly(self) -> bool:
        """Whether it is a named or a slow run, whose single trials are worth looking at."""
        progress = self.session.progress
        if not self.has_trials or self.space or progress.state == "open":
            return self.has_trials
        seconds = self.trials.rows["seconds"]
        # Earlier measurements have no times, and nor have the trials of format 1.
        seconds = seconds[self.trials.finished_by(0) :][:_TIMED_TRIALS]
        if not len(seconds):
            return progress.seconds > _SLOW_START_SECONDS
        usual, mean = np.median(seconds), progress.seconds / max(progress.evaluations, 1)
        return (mean if np.isnan(usual) else float(usual)) >= _SLOW_SECONDS

    @property
    def counts(self) -> Ints:
        """The evaluation count of each frame."""
        return self.session.timeline["evaluations"]

    @property
    def end(self) -> int:
        return max(self.session.progress.evaluations, int(self.counts.max(initial=0)))

    def index_at(self, evaluations: Array | int) -> Ints:
        """Of the last frame up to each count, or else of the first."""
        return np.maximum(np.searchsorted(self.counts, evaluations, side="right") - 1, 0)

    def frame_at(self, cursor: int) -> Frame:
        """While there are no frames, an empty one."""
        frame = None
        if len(self.counts):
            count = int(self.counts[self.index_at(cursor)])
            frame = self._frame(count)
            # A live run has dropped that frame since the last refresh, for a newer one.
            if frame and frame.evaluations != count:
                self._frame.cache_clear()
                self.session.refresh()
                frame = self._frame(int(self.counts[np.searchsorted(self.counts[:-1], count)]))
        return frame or _NO_FRAME

    def _read_essence(self, count: int) -> tuple[Array, Strings | None]:
        frame = self.session.frame_at(count) or _NO_FRAME
        if frame.evaluations != count:
            frame = self.frame_at(count)
        # Copies, since a frame's arrays keep its whole record in memory.
        string = None if frame.string is None else frame.string.copy()
        return frame.probabilities.astype(np.float32), string

    def probabilities(self, count: int) -> Array:
        """Of the frame at that count, from a larger memory than whole frames have."""
        return self._essence(count)[0]

    def best_string(self, count: int) -> Strings | None:
        return self._essence(count)[1]

    def best_at(self, cursor: int) -> float | None:
        curve = self.session.curve
        index = np.searchsorted(curve["evaluations"], cursor, side="right")
        return float(curve["value"][index - 1]) if index else None

    def leader_at(self, cursor: int) -> tuple[Strings | None, float | None]:
        """The frame's best string, and its value if feasible; at the end, the newest one."""
        standing = self.session.standing
        if cursor >= self.end and standing.values:
            return standing.strings[0], standing.values[0] if standing.feasible[0] else None
        frame = self.frame_at(cursor)
        return frame.string, frame.best

    def name_of(self, position: int) -> str:
        return self.labels[position] if self.labels else str(position)

    def names_of(self, positions: list[int]) -> list[str]:
        """With a space, a variable that has several of the positions is named once."""
        return self.space.variables_of(positions) if self.space else [*map(self.name_of, positions)]

    def symbol_name(self, position: int, symbol: int) -> str:
        return self.space.symbol_name(position, symbol) if self.space else str(symbol)

    @cached_property
    def wide(self) -> dict[int, range]:
        """For the first position of each variable that takes several, all of them."""
        numbers = self.space.labels.wide_numbers() if self.space and self.has_variables else []
        return {digits.start: digits for digits in numbers}

    def variable_at(self, position: int) -> str:
        """Like `name_of`, but the first position of a wide variable stands for all of it."""
        if self.space and position in self.wide:
            return self.space.labels.number_name(position)
        return self.name_of(position)

    def _value_width(self, position: int) -> int:
        """The cells that the position's longest symbol name takes."""
        symbols = range(self.header.alphabet[position])
        return max(cell_len(self.symbol_name(position, symbol)) for symbol in symbols)

    @cached_property
    def letters(self) -> str | None:
        """Each symbol's letter, where a string is one text that can be drawn a letter to a cell."""
        domain, *others = self.space.domains.values() if self.space else [None]
        if others or not isinstance(domain, Texts) or len(domain.letters) != self.symbols:
            return None
        narrow = all(letter.isprintable() and cell_len(letter) == 1 for letter in domain.letters)
        return domain.letters if narrow and domain.block.factors == self.header.n else None

    @property
    def has_variables(self) -> bool:
        """Whether a string reads better as names and values than as a row of symbols."""
        return self.space is not None and self.letters is None

    def texts_of(self, string: Strings) -> dict[str, str]:
        """Each active variable's value. A plain string is one text with no name."""
        return self._texts(string.tobytes())

    def _read_texts(self, symbols: bytes) -> dict[str, str]:
        string = np.frombuffer(symbols, np.int8)
        return self.space.texts(string) if self.space else {"": format_string(string, self.symbols)}

    def output_of(self, id: int) -> str:
        try:
            return self.session.output(id)
        except InputError as error:
            return str(error)

    def latest_output(self) -> str:
        """Of the trials that printed last, each below its id."""
        texts = {id: self.output_of(id) for id in self.session.latest_printers(_LATEST_PRINTERS)}
        return "\n".join(
            f"── {'the run' if id == NO_TRIAL else f'trial {id}'} ──\n{text.rstrip()}"
            for id, text in texts.items()
            if text
        )

    def text_to_copy(self, string: Strings) -> str:
        if self.space is None:
            return format_string(string, self.symbols)
        return json.dumps(self.space.stored(self.space.decode(string)), ensure_ascii=False)

    @cached_property
    def parts(self) -> list[frozenset[int]]:
        """The problem's distinct true parts that join two positions or more."""
        return [part for part in dict.fromkeys(map(frozenset, self.header.parts)) if len(part) > 1]

    @cached_property
    def parts_of(self) -> dict[int, set[int]]:
        """For each position, the indices of the true parts that hold it."""
        holders: dict[int, set[int]] = {}
        for index, part in enumerate(self.parts):
            for position in part:
                holders.setdefault(position, set()).add(index)
        return holders

    @cached_property
    def separable(self) -> bool:
        """Whether there are true parts, and no two of them overlap."""
        return bool(self.parts) and sum(map(len, self.parts)) == len(self.parts_of)

    def share_a_part(self, first: int, second: int) -> bool:
        return not self.parts_of.get(first, set()).isdisjoint(self.parts_of.get(second, ()))

    @cached_property
    def part_order(self) -> Ints:
        """All positions, with those of one true part together."""
        listed = [position for part in self.parts for position in sorted(part)]
        return np.array(list(dict.fromkeys([*listed, *range(self.header.n)])))

    def order(self, by_part: bool) -> Ints:
        """The positions that panels show and keys inspect: of a wide variable, only the first."""
        order = self.part_order if by_part else np.arange(self.header.n)
        return order[self._is_leading[order]] if self.wide else order

    @cached_property
    def _is_leading(self) -> Array:
        leading = np.ones(self.header.n, bool)
        leading[[digit for digits in self.wide.values() for digit in digits[1:]]] = False
        return leading
