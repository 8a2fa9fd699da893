"""One search, from its plan to its result."""

import json
import threading
import time
from collections.abc import Callable
from types import FrameType

from edatui.core.door import Status
from edatui.core.errors import EdatuiError, InputError, ObjectiveError, explain
from edatui.core.picture import Picture, plain
from edatui.core.result import Result, Stop
from edatui.core.search import Search
from edatui.engine import failures
from edatui.engine.camera import Camera
from edatui.engine.clock import Clock
from edatui.engine.driver import Driver
from edatui.engine.journal import Journal
from edatui.engine.ledger import Ledger
from edatui.engine.pace import Pace
from edatui.engine.payer import Payer
from edatui.engine.plan import Plan
from edatui.engine.recorder import Recorder
from edatui.engine.resume import Inheritance, inherit
from edatui.engine.watchdog import watchdog
from edatui.evaluator.evaluator import Evaluator
from edatui.evaluator.function_handle import CompiledHandle
from edatui.jit.compile_errors import COMPILE_ERRORS, compile_failure
from edatui.session.outcome import result_of
from edatui.session.reader import Session
from edatui.session.records import Standing, State
from edatui.session.writer import Writer
from edatui.workers.command import Command

_STOPS: dict[Status, Stop] = {
    Status.TARGET: "target",
    Status.BUDGET: "budget",
    Status.TIME: "time",
    Status.CONVERGED: "converged",
    Status.EXHAUSTED: "exhausted",
    Status.INTERRUPTED: "interrupted",
}
#: How long an interrupted search gets to end by itself.
_GRACE_SECONDS = 1.5


class Run:
    """Making one checks the plan and opens its session. Then `execute` it, or `start` it."""

    def __init__(self, plan: Plan, traced: bool = False) -> None:
        """A `traced` run logs its improvements even with no session."""
        self.plan, objective = plan, plan.objective
        self._header = plan.header()
        self._clock = Clock()
        self._pace = Pace(self._clock)
        self._evaluator = Evaluator(
            objective.sizes, objective.sign, not objective.compiled, plan.recorded or traced
        )
        door, parts = self._evaluator.door, plan.parts_for_algorithm()
        search = Search(
            door, objective.sizes.copy(), plan.seed, plan.selection, plan.initial, parts
        )
        plan.algorithm.check(search)
        self._past = inherit(plan, plan.earlier) if plan.earlier else Inheritance()
        self.ledger = Ledger(self._evaluator, self._clock, self._past)
        journalled = plan.recorded and not objective.compiled
        self._journal = Journal(objective.n, self._past.journal.count) if journalled else None
        self._recorder = self._start_recorder() if plan.recorded else None
        album = self._recorder.album if self._recorder else None
        self._camera = Camera(self.ledger, self._clock, objective.sizes, album)
        self._driver = Driver(plan, search, self.ledger, self._camera, self._pace)
        self._payer: Payer | None = None
        self._searching = False
        self._ending = threading.Lock()
        self._thread: threading.Thread | None = None
        self._interrupted_at: float | None = None
        self._on_stuck: Callable[[Result], None] | None = None
        #: Set once it has ended. If it failed, `error` says why.
        self.result: Result | None = None
        self.error: EdatuiError | None = None
        #: The signal that interrupted it, if one did.
        self.signal: int | None = None

    def _start_recorder(self) -> Recorder:
        plan = self.plan
        if plan.earlier:
            self._header = self._header.model_copy(update={"started": plan.earlier.header.started})
            writer = Writer.take_over(plan.earlier.store, self._header)
        else:
            writer = Writer.create(self._header, plan.session_path(), not plan.options.session)
        recorder = Recorder(
            writer, self.ledger, self._journal, lambda: self.state, plan.options.watched
        )
        self._pace.on_breath = recorder.catch_up
        return recorder

    @property
    def session(self) -> Session | None:
        """Its session, if it is recorded; `refresh` shows what is new."""
        return self._recorder.session if self._recorder else None

    @property
    def state(self) -> State:
        if self._pace.paused:
            return "paused"
        return "compiling" if self._clock.compiling else "running"

    @property
    def paused(self) -> bool:
        return self._pace.paused

    @paused.setter
    def paused(self, wanted: bool) -> None:
        self._pace.paused = wanted and self._interrupted_at is None

    def interrupt(self, signal: int | None = None) -> None:
        """Ask it to end, from any thread."""
        self.signal = self.signal or signal
        self._interrupted_at = self._interrupted_at or time.monotonic()
        if self._payer and signal:
            self._payer.signalled = True
        self._evaluator.end(Status.INTERRUPTED)
        self._pace.paused = False
        if isinstance(self.plan.objective.function, Command):
            self.plan.objective.function.cancel()

    def start(self) -> None:
        """Execute it in a background thread."""
        self._thread = threading.Thread(target=self.execute, name="edatui-search", daemon=True)
        self._thread.start()

    def stop(self) -> Result:
        """End a started run, leaving its thread behind if that is stuck in the objective."""
        self.interrupt()
        if self._thread:
            self._thread.join(_GRACE_SECONDS)
        return self._finish()

    def execute(self, on_stuck: Callable[[Result], None] | None = None) -> Result:
        """Search in this thread. A failure is left in `error`, not raised.

        If an interrupt cannot end it, `on_stuck` gets the result, in another thread.
        """
        self._on_stuck = on_stuck
        with watchdog(self._check_time, self.interrupt, self._may_raise):
            try:
                try:
                    self._searching = True
                    self._driver.set_limits(self._past)
                    self._connect()
                    with self._clock.running():
                        self._driver.drive(lambda: self._interrupted_at is not None)
                finally:
                    self._searching = False
            except KeyboardInterrupt:
                self.interrupt()
            except (Exception, SystemExit) as error:
                self.error = failures.algorithm_failure(self.plan, error)
                self._evaluator.end(Status.ERROR)
            # Callbacks tie a run into cycles, which Python may not collect for many runs.
            self._evaluator.forget()
            self._camera.forget()
            self._past.journal.forget()
            return self._finish()

    def _may_raise(self, frame: FrameType | None) -> bool:
        return self._searching and not (self._payer and self._payer.is_bookkeeping(frame))

    def _check_time(self) -> float:
        if (
            self._interrupted_at
            and self._on_stuck
            and self._searching
            and time.monotonic() > self._interrupted_at + _GRACE_SECONDS
        ):
            self._on_stuck(self._finish())
        return self._driver.check_time()

    def _connect(self) -> None:
        objective, evaluator = self.plan.objective, self._evaluator
        evaluator.compile()
        if self.plan.uses_workers or not objective.compiled:
            self._payer = Payer(self.plan, evaluator, self._pace, self._journal, self._past.journal)
            self._payer.start_batches()
            return
        try:
            constraint = CompiledHandle.of_constraint(objective)
            evaluator.connect(CompiledHandle.of_function(objective), constraint)
        except COMPILE_ERRORS as error:
            reason = compile_failure(error, objective.function)
            raise ObjectiveError(f"the objective failed: {reason}") from error

    def _finish(self) -> Result:
        with self._ending:
            if self.result is None:
                self._wind_down()
                self.error = self.error or self._evaluation_failure()
                self.result = self._conclude()
                if self.error:
                    self.error.result = self.result
            return self.result

    def _wind_down(self) -> None:
        payer, ledger = self._payer, self.ledger
        if payer and payer.batches:
            orderly = self._evaluator.status < Status.INTERRUPTED
            try:
                payer.batches.wind_down(lambda: orderly and not self._interrupted_at)
            except EdatuiError as error:
                self.error = self.error or error
            ledger.take_unclaimed(payer.batches.unclaimed(), payer.batches.ready.count)
            ledger.lost_calls += payer.batches.retried_calls
            if self._evaluator.evaluations > 10:
                payer.warn_if_sequential()

    def _evaluation_failure(self) -> EdatuiError | None:
        evaluator = self._evaluator
        if self._payer and self._payer.failure:
            what, error = self._payer.failure
            self.ledger.lost_calls += what == "objective"
            return failures.objective_failure(what, evaluator.culprit, error)
        if evaluator.status == Status.RAISED:
            self.ledger.lost_calls += 2
            return failures.compiled_failure(self.plan, evaluator.culprit)
        return failures.invalid_string(self.plan) if evaluator.status == Status.INVALID else None

    def _conclude(self) -> Result:
        model = self._best_model()
        standing = self._described(self.ledger.standing())
        stop = "error" if self.error else _STOPS[self._evaluator.status]
        ending = {"stop": stop, "error": self.error and str(self.error)}
        progress = self.ledger.progress("finished").model_copy(update=ending)
        if self._recorder:
            self._recorder.close(progress, standing, self._camera.best)
            if isinstance(self.error, InputError) and not (
                progress.evaluations or self.plan.earlier
            ):
                self._recorder.writer.discard()
        if (session := self.session) and (self.plan.earlier or model is None):
            session.refresh()
            model = frame.picture if (frame := session.best_frame) else model
        return result_of(self._header, progress, standing, model, session.path if session else None)

    def _best_model(self) -> Picture | None:
        try:
            if frame := self._camera.best:
                frame.picture.check(self.plan.objective.sizes)
                return frame.picture
        except ValueError as error:
            fault = failures.malformed_view(error)
            self.error = self.error or failures.algorithm_failure(self.plan, fault)
        return None

    def _described(self, standing: Standing) -> Standing:
        describe = self.plan.objective.describe
        if describe is None or standing.feasible[:1] != [True]:
            return standing
        try:
            facts = dict(describe(standing.strings[0].astype(int)))
            details = json.loads(json.dumps(facts, default=plain, allow_nan=False))
        except Exception as error:
            self.error = self.error or ObjectiveError(
                f"describing the best failed: {explain(error)}"
            )
            return standing
        return standing.model_copy(update={"details": details})
