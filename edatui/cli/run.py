"""`edatui run`, and the launcher."""

import contextlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

from cyclopts import Parameter

from edatui.cli import INTERRUPTED
from edatui.cli.options import (
    GROUPS,
    OutputFlags,
    Plugins,
    ProblemFlags,
    RunFlags,
)
from edatui.cli.output import (
    discard,
    has_terminal,
    require_terminal,
    reserve_stdout,
    say,
)
from edatui.cli.resuming import say_how_to_resume, words_to_repeat
from edatui.core.errors import InputError

if TYPE_CHECKING:
    from edatui.core.result import Result
    from edatui.engine.run import Run


def run(
    problem: str | None = None,
    /,
    *,
    source: ProblemFlags | None = None,
    flags: RunFlags | None = None,
    no_session: Annotated[bool, Parameter(group=GROUPS["Session"])] = False,
    output: OutputFlags | None = None,
    plugins: Plugins = None,
) -> int:
    """Optimise a problem, and watch what the algorithm learns.

    Args:
        problem: A spec such as trap:n=100,k=5, a file, or objective.py:function.
        no_session: Record nothing to disk.
    """
    source, output = source or ProblemFlags(), output or OutputFlags()
    settings = vars(flags or RunFlags())
    if no_session and (settings["session"] or settings["resume"]):
        raise InputError("--no-session cannot go with --session or --resume")
    watched = has_terminal() and not (output.headless or output.json)
    stdout = sys.stdout if watched else reserve_stdout()

    from edatui.cli.problem import problem_of, sense_of
    from edatui.engine.options import Options
    from edatui.engine.plan import make_plan
    from edatui.engine.run import Run
    from edatui.registry.catalog import Registry
    from edatui.registry.spec import build_options

    settings |= {"session_folder": None if no_session else Path("sessions"), "watched": watched}
    options = build_options(Options, "run", settings | {"sense": sense_of(source)})
    registry, folder = Registry(plugins or ()), Path.cwd()
    plan = make_plan(registry, problem_of(problem, source, registry, options.resume), options)
    if plan.earlier:
        made = plan.earlier.progress.evaluations
        checked = "measuring the best again" if options.changed else "checking a few of them first"
        say(f"Resuming after {made:,} evaluations, {checked}.")
        if plan.budget is not None and plan.budget <= made and not options.changed:
            say(f"The budget of {plan.budget:,} is the total, and it is spent: give a larger one.")
    job = Run(plan)

    def report(result: "Result") -> int:
        if job.stopped_from_outside:
            say("The run was stopped from another terminal.")
        status = _report(job, result, stdout, output.json)
        words = words_to_repeat(problem, source, settings, plugins)
        say_how_to_resume(result, words, folder, plan.objective.optimum)
        return status

    if watched:
        from edatui.ui import watch

        return report(watch(job, registry))
    return _run_headless(job, report)


def _run_headless(job: "Run", report: Callable[["Result"], int]) -> int:
    from edatui.cli.progress import showing_progress

    def abandon(result: "Result") -> None:
        progress.close()
        os._exit(report(result))

    if job.plan.budget_is_default:
        say(f"No limit was given, so the budget is {job.plan.budget:,} evaluations.")
    with contextlib.ExitStack() as progress:
        progress.enter_context(showing_progress(job))
        result = job.execute(on_stuck=abandon)
    return report(result)


def _report(job: "Run", result: "Result", stdout: TextIO, as_json: bool) -> int:
    from edatui.cli.summary import summary

    text = result.to_json() if as_json else summary(result)
    try:
        print(text, file=stdout, flush=True)
    except OSError as error:
        discard(stdout)
        if not isinstance(error, BrokenPipeError):
            say(f"{text}\nerror: cannot write to standard output: {error.strerror}")
            return INTERRUPTED if job.signal else 1
    if job.error:
        say(f"error: {job.error}")
        return job.error.exit_status
    if job.signal:
        return INTERRUPTED
    if result.value is None and result.failed_evaluations:
        first = next((trial["error"] for trial in result.trials if trial["error"]), None)
        say("error: no string got a value" + (f"; the first failure: {first}" if first else ""))
        return 1
    return 0


def launch(*, plugins: Plugins = None) -> int:
    """Open the launcher."""
    require_terminal("the launcher", "try edatui run trap, or edatui --help")

    from edatui import ui
    from edatui.cli.summary import summary
    from edatui.registry.catalog import Registry

    try:
        result, status = ui.launch(Registry(plugins or ())), 0
    except KeyboardInterrupt as interruption:
        result, status = next(iter(interruption.args), None), INTERRUPTED
    if result:
        with contextlib.suppress(OSError):
            print(summary(result), flush=True)
        words = words_to_repeat(result.problem, ProblemFlags(), {}, plugins)
        say_how_to_resume(result, words, Path.cwd())
    return status or int(result is not None and result.stop == "error")
