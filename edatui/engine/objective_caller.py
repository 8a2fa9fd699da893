"""Each call of the objective that a kernel does not make: from the table, or in this thread."""

import math
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Floats, Strings
from edatui.core.door import Status
from edatui.core.errors import ObjectiveError
from edatui.core.trial_table import REPEAT, UNCOUNTED, TrialTable
from edatui.engine.callback import ReportingTable
from edatui.engine.calls import EXACT_INTEGERS, Outcome, as_measurement, inexact_integer
from edatui.engine.failed_start import FIRST_TRIALS, FailedStart
from edatui.engine.failures import describe, objective_failure
from edatui.engine.pace import Pace
from edatui.engine.plan import Plan
from edatui.engine.replay import Diverged, Replay
from edatui.engine.signals import raised_by_handler
from edatui.engine.trial_output import TrialOutput
from edatui.evaluator.evaluator import Evaluator, Unanswered
from edatui.evaluator.top_strings import Scored
from edatui.session.records import NO_TRIAL

_PLAIN_NUMBERS = {float, int, np.float64, np.int64}
_EXACT = float(EXACT_INTEGERS)
_INT64 = np.dtype(np.int64)
#: Noting a call takes some microseconds. So many are noted at the start, and then at this rate.
_FREE_NOTES, _NOTES_A_SECOND = 1000, 200


class Running(NamedTuple):
    """A trial that is under way."""

    id: int
    string: Strings
    method: int
    #: In seconds since 1970.
    started: float


class ObjectiveCaller:
    """Turns the evaluator's questions into trials. Each call that it makes becomes a row."""

    _replay: Replay
    _tell: Callable[[int], None]

    def __init__(
        self,
        plan: Plan,
        evaluator: Evaluator,
        table: TrialTable,
        pace: Pace,
        output: TrialOutput | None,
    ) -> None:
        """With `output`, it also notes which trials are under way."""
        self._plan, self._evaluator, self._table, self._pace = plan, evaluator, table, pace
        self._call = plan.calls[0]
        self._string, self._answer = evaluator.string, evaluator.answer
        self._turn = 0
        self._search_method = table.method_index(plan.algorithm_name)
        self._penalty: float | None = None
        self._failed_start = FailedStart(table)
        self._rows: TrialTable | ReportingTable = table
        if (callback := plan.options.callback) is not None:
            self._rows = ReportingTable(
                table, plan.objective, callback, pace, self._stop_for_callback, evaluator.fail
            )
        self._output = output
        #: The call in this thread, and how many had finished when it began.
        self._current: tuple[list[Running], int] = [], 0
        self._noting = output is not None
        self._notes, self._began = 0, perf_counter()
        #: Calls that gave no trial: those that were lost with a worker.
        self.lost_calls = 0

    @property
    def width(self) -> int:
        """How many calls can be under way at once."""
        return 1

    def running(self) -> list[list[Running]]:
        """The trials of each call that is under way. For any thread."""
        trials, calls = self._current
        return [trials] if trials and calls == self._table.calls else []

    def _note(self, trials: list[Running]) -> None:
        """A call begins in this thread. If calls come too quickly, the next ones go unnoted."""
        assert self._output
        self._noting = self._notes < _FREE_NOTES + _NOTES_A_SECOND * (perf_counter() - self._began)
        self._notes += self._noting
        trials = trials if self._noting else []
        self._output.turn_to(trials[0].id if len(trials) == 1 else NO_TRIAL)
        self._current = trials, self._table.calls

    def connect(self) -> None:
        self._evaluator.listen("on_objective", self._answer_search)

    def begin(self, replay: Replay, tell: Callable[[int], None]) -> None:
        """For a search from its start. `tell` is given the row of each value that it gets."""
        self._replay, self._tell, self._turn = replay, tell, 0

    def set_method(self, name: str) -> None:
        """Name the method that proposes the search's next strings."""
        self._search_method = self._table.method_index(name)

    def repeat(self, strings: Strings, method: str = REPEAT) -> Floats:
        """Measure strings again, past the cache. The calls count as evaluations."""
        values = np.empty(len(strings))
        for index, string in enumerate(strings):
            stored = self._replay.repeat(string) if method == REPEAT else None
            row, values[index] = stored or self._measure(
                string, 0, self._table.method_index(method)
            )
            self._tell(row)
            self._evaluator.count_repeat(values[index])
        self._evaluator.forget_partials()
        return values

    def wind_down(self, patient: Callable[[], bool]) -> list[Scored]:
        """End any calls under way, and give those that the search never took."""
        return []

    def _stop_for_callback(self) -> None:
        self._evaluator.end(Status.CALLBACK)

    def _answer_search(self) -> None:
        self._turn = turn = self._turn + 1
        stored = self._stored(turn, self._string) if turn <= self._replay.last_turn else None
        row, self._answer[0] = stored or self._measure(self._string, turn, self._search_method)
        if row >= 0:
            self._tell(row)

    def _stored(self, turn: int, string: Strings) -> tuple[int, float] | None:
        self._pace.check_in()
        try:
            return self._replay.turn(turn, string)
        except Diverged:
            self._evaluator.end(Status.DIVERGED)
            raise Unanswered from None

    def _measure(self, string: Strings, turn: int, method: int) -> tuple[int, float]:
        """Call the objective, and give the trial's row and value."""
        call, pace, table = self._call, self._pace, self._table
        if (started := perf_counter()) > pace.due:
            pace.check_in()
            started, self._noting = perf_counter(), self._output is not None
        table.last_id = id = table.last_id + 1
        if self._noting:
            self._note([Running(id, string.copy(), method, table.epoch + started)])
        measured = None
        try:
            # `pace.call` and `call.one` are written out, since a call costs so little else.
            pace.calling = True
            argument = call.decode(string) if call.decode else string.astype(_INT64)
            value = call.function(argument, *call.data) if call.data else call.function(argument)
            pace.calling = False
            if type(value) in _PLAIN_NUMBERS and abs(near := float(value)) < _EXACT:
                value = near
            else:
                value, measured = as_measurement(value)
        except (Exception, SystemExit) as error:
            pace.calling = False
            if pace.interrupted or raised_by_handler(error):
                raise KeyboardInterrupt if pace.interrupted else error from None
            outcome = Outcome(
                math.nan, table.epoch + started, perf_counter() - started, describe(error)
            )
            return self._take(string, *self._add(id, turn, string, method, outcome), error)
        if pace.signalled:
            raise KeyboardInterrupt
        seconds, started = perf_counter() - started, table.epoch + started
        if type(value) is not float:
            outcome = Outcome(value, started, seconds, None, measured)
            return self._take(string, *self._add(id, turn, string, method, outcome))
        return self._rows.add(
            id, turn, string.tobytes(), value, started, seconds, method, None, measured
        ), value

    def _add(
        self, id: int, turn: int, string: Strings, method: int, outcome: Outcome, fatal: bool = True
    ) -> tuple[int, float, str | None]:
        """Add a trial. Gives its row, its value and, if the run cannot go on, the reason."""
        value, started, seconds, error, measured = outcome
        reason = error if fatal and not self._plan.options.keep_going else None
        if type(value) is not float and (reason := self._refusal(value)):
            value, error = math.nan, reason
        turn = UNCOUNTED if reason else turn
        row = self._rows.add(
            id, turn, string.tobytes(), float(value), started, seconds, method, error, measured
        )
        if error and not reason and self._failed_start.is_completed_by(id):
            last = objective_failure(
                "objective", self._plan.objective, string, ObjectiveError(error)
            )
            self._evaluator.fail(
                ObjectiveError(f"the first {FIRST_TRIALS} trials all failed; {last}")
            )
        return row, float(value), reason

    def _take(
        self,
        string: Strings,
        row: int,
        value: float,
        reason: str | None,
        cause: BaseException | None = None,
    ) -> tuple[int, float]:
        if reason:
            cause = cause or ObjectiveError(reason)
            raise objective_failure("objective", self._plan.objective, string, cause)
        return row, value

    def _refusal(self, whole: float) -> str | None:
        """For an int that no float equals. One may serve as a penalty, such as sys.maxsize."""
        if -(2**1023) < whole * int(self._evaluator.sign) < 0 and self._penalty in (None, whole):
            self._penalty = whole
            return None
        return inexact_integer(int(whole))
