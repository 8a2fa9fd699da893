"""What a run takes over from its session and from earlier measurements."""

from dataclasses import dataclass, field

import numpy as np

from edatui.core.door import Status
from edatui.core.trial_table import Chunk, TrialTable
from edatui.engine.estimate import Estimate
from edatui.engine.plan import Plan
from edatui.engine.same_objective import check_same_run
from edatui.engine.same_values import ValueCheck
from edatui.engine.standings import best_in
from edatui.evaluator.top_strings import Scored
from edatui.session.reader import Session
from edatui.session.records import Progress, Start


@dataclass
class ResumeState:
    """For a new run, all of it is empty but for any earlier measurements in the table."""

    table: TrialTable
    #: Where the search begins from the table, and the count up to which later rows answer it.
    start: Start
    replay_until: int = 0
    progress: Progress = field(default_factory=Progress)
    best: list[Scored] = field(default_factory=list)
    #: Under noise, the best string with its draws.
    mean: tuple[Scored, Estimate] | None = None
    #: The rows of the table that the session holds.
    saved_rows: int = 0
    #: Calls made to check that the objective is unchanged.
    checks: int = 0
    #: Set if the session has spent the budget: how the run is to end, with no search.
    ending: Status | None = None

    @property
    def final_draws(self) -> int:
        return self.progress.final_draws

    def start_from_all(self, noisy: bool) -> Start:
        """A start from every trial there is, for a search that cannot repeat the earlier one."""
        progress, start = self.progress, self.start
        paid = progress.evaluations - progress.final_draws
        if progress.searched is None:
            paid = max(paid, self.table.calls)
        else:
            # After a kill, the table may be a few calls ahead of the stored count.
            paid += int((self.table.chunk(progress.rows).rows["turn"] > 0).sum())
        return Start(
            rows=len(self.table),
            evaluations=paid,
            noisy=noisy,
            retry_rows=start.retry_rows,
            stale_rows=start.stale_rows,
            void_rows=start.outdated_rows,
        )


def resume_state(plan: Plan) -> ResumeState:
    """Raises InputError, with the session untouched, unless `plan` can continue it."""
    if plan.earlier:
        return _continued(plan, plan.earlier)
    table = TrialTable(plan.objective.n, keeps_rows=plan.costly)
    _add_known(plan, table)
    return ResumeState(table, Start(rows=len(table), noisy=plan.noisy))


def _continued(plan: Plan, session: Session) -> ResumeState:
    check_same_run(plan, session)
    progress, standing, changed = session.progress, session.standing, plan.options.changed
    table = session.trial_table() if plan.costly else TrialTable(plan.objective.n, False)
    state = ResumeState(table, progress.start, progress=progress, saved_rows=len(table))
    noisy = plan.noisy or progress.noisy
    if not changed:
        state.best = best_in(standing, plan.objective.sign)
        if progress.noisy and state.best and state.best[0].feasible:
            draws = Estimate.with_error(standing.samples, state.best[0].score, standing.value_error)
            state.mean = state.best[0], draws
        check = ValueCheck(plan, session.path, progress)
        check.check_trials(table, state.best, state.mean[1] if state.mean else None)
        state.checks, noisy = check.calls, noisy or check.found_noise
    # With a longer timeout, the strings that got no value deserve another try.
    retry = changed or (plan.options.timeout or np.inf) > (session.header.timeout or np.inf)
    retry = retry and (changed or progress.failed_evaluations > 0)
    newly_noisy = noisy and not progress.noisy
    unnumbered = progress.searched is None and len(table) > 0
    if plan.costly and (_add_known(plan, table) or retry or newly_noisy or unnumbered):
        state.start = state.start_from_all(noisy)
        rows = {"retry_rows": state.saved_rows} if retry else {}
        rows |= {"stale_rows": state.saved_rows} if changed else {}
        state.start = state.start.model_copy(update=rows)
        # The draws that measured the old objective's result give way to those of the new one.
        recounted = {"failed_evaluations": 0} | ({"final_draws": 0} if changed else {})
        state.progress = progress.model_copy(update=recounted)
    else:
        state.start = state.start.model_copy(update={"noisy": state.start.noisy or plan.noisy})
        state.replay_until = (
            progress.evaluations if progress.searched is None else progress.searched
        )
        if not changed and progress.evaluations >= (plan.budget or np.inf):
            same_end = progress.stop == "target" and plan.target == session.header.target
            state.ending = Status.TARGET if same_end else Status.BUDGET
    return state


def _add_known(plan: Plan, table: TrialTable) -> bool:
    """Add the earlier measurements that the table lacks. True if there were any."""
    if plan.known is None:
        return False
    strings, values, measured = plan.known
    held = table.chunk()
    have = set(zip(map(bytes, held.strings), map(repr, held.rows["value"].tolist()), strict=True))
    keys = zip(map(bytes, strings), map(repr, values.tolist()), strict=True)
    new = [row for row, key in enumerate(keys) if key not in have]
    extras = [measured[row] for row in new]
    table.extend(Chunk.of_known(strings[new], values[new], extras, table.last_id + 1))
    return bool(new)
